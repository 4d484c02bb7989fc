package gridengine

import (
	"cmp"
	"io"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// ReadAccounting reads qacct -j. Of the records of one job's attempts it keeps the last.
// With details, it also keeps each job's fields.
func ReadAccounting(r io.Reader, zone *time.Location, details bool, out *model.Listing) error {
	a := accountingReader{zone: zone, details: details, out: out, index: map[string]int{}}
	lines := text.NewLines(r)
	for lines.NextContent() && !isSummary(lines.Text) {
		if lines.Unterminated && endsInFigure(lines.Text) {
			switch strings.Fields(lines.Text)[0] {
			case "maxvmem": // it has lost its unit
				return text.ErrCutOff
			case "category":
				out.Warning = "the text ends within the job's requests, so the last figure may be cut short"
			}
		}
		if err := a.read(lines.Text); err != nil {
			return err
		}
	}
	return cmp.Or(lines.Err(), a.closeRecord(true))
}

var endsInFigure = lazy.Compile(`[\d.:]$`).MatchString

// isSummary reports whether the line starts the totals that follow the records.
func isSummary(line string) bool {
	// With -o there is no title, only a header.
	isHeader := strings.Contains(line, "WALLCLOCK  ") && strings.Contains(line, " UTIME  ")
	return isHeader || strings.HasPrefix(line, "Total System Usage")
}

type accountingReader struct {
	zone    *time.Location
	details bool
	out     *model.Listing
	pool    text.Pool
	index   map[string]int // into out.Jobs, by id
	fields  []model.Field  // of the open record
	// Of the command that submitted its job, only the requests are kept.
	inCommand     bool
	submittedWith string
}

const maxAccountingFields = 1000

// The command may hold newlines, so nothing after it is read until a field that hpcq knows.
var afterAccountedCommand = lazy.Compile(`^(qname|\w+_time|granted_pe|slots|failed|exit_status|deleted_by|` +
	`ru_\w+|wallclock|cpu|maxvmem|cwd|submit_host|category)$`)

// requestsIn joins the arguments of -l in a command, or in a record's category.
func requestsIn(command string) string {
	var lists []string
	words := strings.Fields(command)
	for i, word := range words {
		if word == "-l" && i+1 < len(words) {
			lists = append(lists, strings.Trim(words[i+1], `"'`))
		}
	}
	return strings.Join(lists, ",")
}

func (a *accountingReader) read(line string) error {
	line = strings.TrimSpace(strings.Replace(line, "\t", " ", 1))
	name, value, _ := strings.Cut(line, " ")
	name = strings.ToLower(name)
	startsRecord := name == "qname"
	if startsRecord || len(a.fields) > maxAccountingFields {
		if err := a.closeRecord(false); err != nil {
			return err
		}
	}
	inRecord := startsRecord || len(a.fields) > 0
	isRule := name[0] == '='
	if isSubmitCommand(name) {
		a.submittedWith = requestsIn(value)
	}
	a.inCommand = isSubmitCommand(name) || a.inCommand && !afterAccountedCommand.MatchString(name)
	if inRecord && !isRule && !a.inCommand {
		a.fields = append(a.fields, model.Field{Name: name, Value: strings.TrimSpace(value)})
	}
	return nil
}

func (a *accountingReader) closeRecord(last bool) error {
	fields, submittedWith := a.fields, a.submittedWith
	a.fields = nil
	a.submittedWith = ""
	if len(fields) == 0 {
		return nil
	}
	record := accountingRecord{}
	for _, field := range fields {
		record[field.Name] = field.Value
	}
	job, ok := record.job(a.zone, submittedWith)
	switch {
	case last && (!ok || record["maxvmem"] == ""):
		return text.ErrCutOff
	case !ok:
		return a.out.Skip("jobnumber " + record["jobnumber"])
	case record["pe_taskid"] != "" && record["pe_taskid"] != "NONE":
		return nil // one process of a parallel job, which has a record of its own
	}
	a.pool.Detach(&job)
	return a.store(model.Detail{Job: &job, Fields: fields})
}

// store adds a job, or puts it in the place of its earlier attempt.
func (a *accountingReader) store(detail model.Detail) error {
	job, out := detail.Job, a.out
	at, seen := a.index[job.ID]
	if !seen || !isLaterAttempt(job, out.Jobs[at]) {
		a.index[job.ID] = len(out.Jobs)
		if a.details {
			return out.AddDetail(detail)
		}
		return out.Add(job)
	}
	job.Cluster = out.Cluster
	job.Scheduler = out.Scheduler
	earlier := out.Jobs[at]
	job.Submitted = earlier.Submitted
	out.Jobs[at] = job
	if a.details {
		detail.Earlier = out.Details[at].Earlier
		detail.Earlier = append(detail.Earlier, asEarlierRun(*earlier))
		detail.Restarts = len(detail.Earlier)
		out.Details[at] = detail
	}
	return nil
}

// isLaterAttempt tells a job that was tried again from another with the same number.
// Rescheduling submits a job anew, so the time of submission is no sure guide.
func isLaterAttempt(job, earlier *model.Job) bool {
	endedByItself := earlier.State == model.Completed || earlier.Cause == model.BadExit
	return job.Submitted == earlier.Submitted || !endedByItself && job.Name == earlier.Name && job.MayFollow(earlier)
}

// accountingRecord is one attempt of a job, by the names of qacct's fields.
type accountingRecord map[string]string

// known is a field's value, or empty if that is one of the words for none.
func (r accountingRecord) known(name string) string {
	if value := r[name]; value != "NONE" && value != "undefined" && value != "UNKNOWN" {
		return value
	}
	return ""
}

func (r accountingRecord) job(zone *time.Location, submittedWith string) (model.Job, bool) {
	job := r.facts(zone)
	failed, exit := r.codes()
	sound := failed.Known() && exit.Known() && !strings.ContainsAny(string(job.Hosts), "[]")
	if !sound || !setID(&job, r["jobnumber"], r.known("taskid")) {
		return job, false
	}
	r.ending(&job, job.Started.Known(), submittedWith).setOutcome()
	return job, true
}

// facts is who ran the job, where and when.
func (r accountingRecord) facts(zone *time.Location) model.Job {
	return model.Job{
		Name:      r["jobname"],
		User:      r["owner"],
		Account:   r.known("project"),
		Queue:     r.known("qname"),
		WorkDir:   r.known("cwd"),
		Hosts:     model.HostList(strings.Trim(r.known("hostname"), "[],")),
		CPUs:      text.Int(r["slots"]),
		Submitted: text.Time(r["qsub_time"], zone),
		Started:   text.Time(r["start_time"], zone),
		Ended:     text.Time(r["end_time"], zone),
	}
}

// codes gives "failed" and "exit_status" without the words after them.
func (r accountingRecord) codes() (failed, exit model.Opt[int]) {
	code, _, _ := strings.Cut(r["failed"], ":")
	status, _, _ := strings.Cut(r["exit_status"], " ")
	return text.Int(strings.TrimSpace(code)), text.Int(status)
}

// ending fills in what the job used and asked for, and gives what its outcome is drawn from.
func (r accountingRecord) ending(job *model.Job, ran bool, submittedWith string) ending {
	if ran {
		job.Elapsed = duration(r["ru_wallclock"])
		job.CPUTime = duration(r["cpu"])
		job.PeakMemory = memory(r["maxvmem"])
	}
	requests := submittedWith
	if category, recorded := r["category"]; recorded {
		requests = requestsIn(category)
	}
	requestAll(job, requests)
	failed, exit := r.codes()
	if failed.Known() {
		job.RawState = "failed:" + failed.String()
	}
	_, words, _ := strings.Cut(r["failed"], ":")
	job.Reason = strings.TrimSpace(words)
	return ending{
		use:           r.use(job, requests),
		ran:           ran,
		failed:        failed.Or(0),
		exit:          exit.Or(0),
		deletedBy:     r.known("deleted_by"),
		inReservation: text.Int(cmp.Or(r["arid"], r["ar_id"])).Or(0) > 0,
	}
}
