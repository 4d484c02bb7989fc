package gridengine

import (
	"cmp"
	"io"
	"strconv"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

var (
	// The job's id, its name, and what became of it.
	mailTitle = lazy.Compile(`^Job(?:-array task)? (\d+(?:\.\d+)?) (?:\((\S+)\)\s+)?(Aborted|Complete|Migrates|` +
		`Set in error state|Rescheduled(?: due to application error)?|was killed by \S+|caused action: .+)$`)
	mailField = lazy.Compile(`^(Exit Status|Signal|User|Queue|Host|(?:Start|End|User|System|Wallclock) Time|CPU|` +
		`Max (?:vmem|rss|pss))\s+=\s*(.*)$`)
	mailFailure = lazy.Compile(`^failed ([a-zA-Z][\w/, ]*?)(?: because)?:\s*(.*)$`)
	// What follows the failure: advice to the user, or the shepherd's files for the admin.
	mailEnding = lazy.Compile(`^(Use "qmod -cj? .*|once the problem is fixed\.|Shepherd (trace|error|pe_hostfile):|` +
		`\d\d/\d\d/\d{4} [\d:.]+ \[\d+:\d+\]: .*|\S+ \d+ \S+@\S+ \S+)$`)
)

// mailFields gives qacct's name for each field of a mail.
var mailFields = map[string]string{
	"Exit Status": "exit_status", "User": "owner", "Host": "hostname", "Start Time": "start_time",
	"End Time": "end_time", "Wallclock Time": "ru_wallclock", "CPU": "cpu", "Max vmem": "maxvmem",
}

// findMail finds the mail that Grid Engine sends when a job ends or fails, to its owner or to the admin.
func findMail(passage saved.Passage) (saved.Block, bool) {
	lines := pasted(passage.Lines)
	var mail []string
	end := 0
	if strings.HasPrefix(lines.at(0), "Job") {
		end = lines.shortest(0, mailTitle.MatchString)
	}
	titled := end > 0
	if titled {
		mail = append(mail, lines.joined(0, end))
	}
	const mostFields = 14
	for len(mail) < mostFields {
		next := lines.pastBlank(end)
		if !mailField.MatchString(lines.at(next)) {
			break
		}
		mail = append(mail, lines.at(next))
		end = next + 1
	}
	next := lines.pastBlank(end)
	failure, after := lines.failure(next)
	if after > next {
		mail = append(mail, failure)
		for end = after; mailEnding.MatchString(lines.at(lines.pastBlank(end))); {
			end = lines.pastBlank(end) + 1
		}
	}
	block := saved.Block{Lines: end, Name: "Grid Engine's mail", Text: text.OfLines(mail), Read: readMail}
	hasOwnFields := strings.Contains(block.Text, "Exit Status") && strings.Contains(block.Text, "Max vmem")
	if !titled || len(mail) == 1 && !strings.Contains(mail[0], "killed by") {
		block.Name = "part of " + block.Name
		block.Whole = "qacct -j ID"
	}
	return block, titled || failure != "" || hasOwnFields
}

// pastBlank passes over one blank line below the first.
func (p pasted) pastBlank(at int) int {
	if at > 0 && p.at(at) == "" {
		return at + 1
	}
	return at
}

// failure puts together "failed WHERE because: WHY". Its end is at if that is not there.
func (p pasted) failure(at int) (failure string, end int) {
	if !strings.HasPrefix(p.at(at), "failed ") {
		return "", at
	}
	end = p.shortest(at, mailFailure.MatchString)
	parts := mailFailure.FindStringSubmatch(p.joined(at, end))
	if parts == nil {
		return "", at
	}
	where, why := parts[1], parts[2]
	underFields := at > 0 && strings.Contains(p.joined(at, end), " because:")
	if failureCodes[where] == 0 && !underFields {
		return "", at
	}
	if next := p.at(end); why == "" && next != "" && (at > 0 || errorStamp.MatchString(next)) {
		why = next
		end++
	}
	why, end = p.errorReason(why, end)
	return "failed " + where + " because: " + why, end
}

// jobMail is a mail, in the terms of qacct.
type jobMail struct {
	excerpt
	action, why string
}

func readMail(r io.Reader, zone *time.Location, out *model.Listing) error {
	m := jobMail{excerpt: excerpt{record: accountingRecord{"jobnumber": model.UnknownID}}}
	lines := text.NewLines(r)
	for lines.Next() {
		m.read(lines.Text)
	}
	return cmp.Or(lines.Err(), out.AddDetail(m.detail(zone)))
}

func (m *jobMail) read(line string) {
	if parts := mailTitle.FindStringSubmatch(line); parts != nil {
		m.record["jobnumber"], m.record["taskid"], _ = strings.Cut(parts[1], ".")
		m.record["jobname"] = parts[2]
		m.action = parts[3]
		return
	}
	if parts := mailFailure.FindStringSubmatch(line); parts != nil {
		const unlisted = 999
		m.record["failed"] = strconv.Itoa(cmp.Or(failureCodes[parts[1]], unlisted)) + " : " + parts[1]
		m.why = parts[2]
		m.fields = append(m.fields, model.Field{Name: "failed", Value: parts[1]})
		return
	}
	parts := mailField.FindStringSubmatch(line)
	name, value := parts[1], parts[2]
	m.fields = append(m.fields, model.Field{Name: name, Value: value})
	switch {
	case name == "Queue":
		queue, host, _ := strings.Cut(value, "@")
		m.record["qname"] = queue
		m.record["hostname"] = host
	case name == "Start Time" && value == "<unknown>":
		m.record["start_time"] = "-/-"
	case mailFields[name] != "" && value != "-1" && value != "<unknown>":
		m.record[mailFields[name]] = value
	}
}

func (m *jobMail) detail(zone *time.Location) model.Detail {
	if m.action == "Complete" {
		m.record["failed"] = strconv.Itoa(notFailed)
	}
	job := m.job(zone)
	job.RawState = ""
	if job.Started.Known() && job.Ended >= job.Started {
		job.Elapsed = cmp.Or(job.Elapsed, model.Some(time.Duration(job.Ended-job.Started)*time.Second))
	}
	killer, wasKilled := strings.CutPrefix(m.action, "was killed by ")
	switch {
	case m.action == "Set in error state", strings.HasPrefix(m.action, "caused action: Job"):
		setState(job, erroredLetters)
		job.RawState = ""
		job.ExitCode = model.Opt[int]{}
		job.Started, job.Ended = 0, 0 // it is back in the queue
	case wasKilled:
		meaning{model.Cancelled, model.NoCause, "deleted by " + killer}.apply(job)
	case strings.HasPrefix(m.action, "Rescheduled"), m.action == "Migrates":
		ending{}.rescheduled().apply(job)
	case m.action == "Aborted" && job.State == model.Unknown:
		meaning{model.Failed, model.NoCause, "aborted"}.apply(job)
	}
	detail := model.Detail{Job: job, Fields: m.fields}
	addError(&detail, m.why)
	if job.State == model.Failed && len(detail.Errors) > 0 && failsBeforeRun(failureCodes[job.Reason]) {
		explainFailedStart(job, detail.Errors[0])
	}
	return detail
}

// explainFailedStart takes the cause from the message where that tells more than the value of "failed" does.
func explainFailedStart(job *model.Job, message string) {
	explained := *job
	explainError(&explained, message)
	if explained.Cause != model.ErrorState {
		*job = explained
	}
}
