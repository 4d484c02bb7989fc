package pbs

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/internal/pick"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// family is whose mail a sentence shows it to be.
type family uint8

const (
	eitherFamily family = iota
	pbsFamily
	torqueFamily
)

// mailSentence is something that a server writes in a mail about a job.
type mailSentence struct {
	pattern *lazy.Regexp
	family  family
	// attribute, unless it is empty, is the name in qstat -f of what the pattern captures.
	attribute string
	// means is its zero value for a sentence that does not tell what became of the job.
	means meaning
}

func mailPattern(pattern string) *lazy.Regexp { return lazy.Compile(`^(?:` + pattern + `)(?: |$)`) }

func states(pattern, attribute string, f family) mailSentence {
	return mailSentence{pattern: mailPattern(pattern), family: f, attribute: attribute}
}

func tells(pattern string, means meaning, f family) mailSentence {
	return mailSentence{pattern: mailPattern(pattern), family: f, means: means}
}

// The names for what only a mail tells.
const (
	mailedID    = "Job_Id"
	copyError   = "copy_error"
	leftInSpool = "left_in_spool"
)

var (
	notLaunched = meaning{model.Failed, model.LaunchFailed, "could not be started"}
	aborted     = meaning{model.Cancelled, model.NoCause, "aborted by the server"}
	deleted     = meaning{model.Cancelled, model.NoCause, "deleted"}
	undelivered = meaning{model.Failed, model.BadOutput, "ran, but its output could not be delivered"}
	notTidied   = meaning{model.Unknown, model.Vanished, "finished; its output was copied, but its node kept a copy"}
)

// What cp or scp printed stands between these. The marks of PBS may have been taken for quoting.
const (
	copyErrorStart = `(?:\*\*\* |>>> )?error from copy`
	copyErrorEnd   = `(?:\*\*\* |>>> )?end error output`
)

// mailSentences has the more telling sentence first, where one mail may hold two.
var mailSentences = []mailSentence{
	states(`PBS Job Id: ?(\S+)`, mailedID, eitherFamily),
	states(`Job Name: ?(\S+)`, "Job_Name", eitherFamily),
	states(`Exec host: ?(\S+)`, "exec_host", torqueFamily),
	states(`Exit_status ?= ?(-?\d+)`, "Exit_status", eitherFamily),
	states(`resources_used\.cput=(\S+)`, "resources_used.cput", eitherFamily),
	states(`resources_used\.mem=(\S+)`, "resources_used.mem", eitherFamily),
	states(`resources_used\.vmem=(\S+)`, "resources_used.vmem", eitherFamily),
	states(`resources_used\.walltime=(\S+)`, "resources_used.walltime", eitherFamily),
	states(`resources_used\.(?:cpupercent|ncpus)=\S+`, "", pbsFamily),
	states(`resources_used\.\w+=\S*`, "", eitherFamily),
	states(`Error_Path: (\S+)`, "Error_Path", torqueFamily),
	states(`Output_Path: (\S+)`, "Output_Path", torqueFamily),
	states(`Unable to copy file \S+ to (\S+?),?(?: error \d+)?`, "Output_Path", eitherFamily),
	states(copyErrorStart+` (.*?) ?`+copyErrorEnd, copyError, eitherFamily),
	states(`Output retained on that host in: (\S+)`, "retained_in", eitherFamily),
	states(`Unlink of stage out file (\S+) failed`, leftInSpool, eitherFamily),
	states(`See Administrator for help|See job standard error file`, "", eitherFamily),
	states(`Job will be retried later, please investigate and correct problem\.`, "", eitherFamily),
	states(`An error has occurred processing your job, see below\.`, "", torqueFamily),

	tells(`Job exceeded resource walltime`, outOfTime, pbsFamily),
	tells(`Job exceeded resource v?mem`, outOfMemory, pbsFamily),
	tells(`Job exceeded resource (?:cput|ncpus \((?:burst|sum)\))`, outOfCPU, pbsFamily),
	tells(`Job exceeded its walltime limit\. Job was aborted`, outOfTime, torqueFamily),
	tells(`Job exceeded its cpu time limit\. Job was aborted`, outOfCPU, torqueFamily),
	tells(`Job exceeded a memory resource limit \([^)]*\)\. Job was aborted`, outOfMemory, torqueFamily),
	tells(`Job exceeded some resource limit \([^)]*\)\. Job was aborted`,
		meaning{model.Failed, model.OverLimit, "went over its time, memory or another limit"}, torqueFamily),
	// Moab and Maui enforce limits by deleting the job, and add their reason to Torque's mail.
	tells(`(?:MOAB_INFO: )?job exceeded wallclock limit`, outOfTime, torqueFamily),
	tells(`job \S+ exceeded (?:MEM|SWAP) usage \w+ limit \([^)]*\)`, outOfMemory, torqueFamily),
	tells(`job \S+ exceeded PROC usage \w+ limit \([^)]*\)`, outOfCPU, torqueFamily),
	tells(`job preempted \(node failure\)`, meaning{model.Failed, model.NodeFailed, "its node failed"}, torqueFamily),
	tells(`Job cannot be executed|Bad UID for job execution`, notLaunched, eitherFamily),
	tells(`Job deleted as result of dependency on job \S+`,
		meaning{model.Cancelled, model.NoCause, "deleted, since its dependency could not be met"}, eitherFamily),
	tells(`Job rejected by all possible destinations|Route queue lifetime exceeded`,
		meaning{model.Failed, model.Rejected, "no queue would take it"}, eitherFamily),
	tells(`Job aborted on PBS Server initialization`,
		meaning{model.Failed, model.NodeFailed, "aborted when the server or its node restarted"}, eitherFamily),
	tells(`Post job file processing error(?:; job \S+ on host \S+)?`, undelivered, eitherFamily),
	tells(`request to copy stageout files failed on node \S+ for job \S+`, undelivered, torqueFamily),
	tells(`File stage in failed, see below\.`,
		meaning{model.Errored, model.BadInput, "its stage-in failed"}, eitherFamily),
	{
		pattern:   mailPattern(`Job (?:to be )?deleted at request of (\S+)(?: at [\w.-]+$)?`),
		attribute: "deleted_by", means: deleted,
	},
	tells(`job deleted`, deleted, torqueFamily),
	tells(`Aborted by PBS Server`, aborted, eitherFamily),
	tells(`Execution terminated`, endedSomehow, eitherFamily),
	tells(`Begun execution`,
		meaning{model.Running, model.NoCause, "it had begun when the mail was sent"}, eitherFamily),
}

var endedSomehow = meaning{model.Unknown, model.Vanished, "finished; this part of the mail does not say how"}

// mail is what the server wrote of one job.
type mail struct {
	record
	family    family
	sentences int
	// verdict is the place in mailSentences of the most telling one, and zero if none tells.
	verdict int
	words   string // of that sentence
}

// with adds a line that is all sentences of a server's. A web page may have run several together.
func (m mail) with(line string) (mail, bool) {
	m.fields = slices.Clip(m.fields)
	for rest := line; rest != ""; {
		at := slices.IndexFunc(mailSentences, func(s mailSentence) bool { return s.pattern.MatchString(rest) })
		if at < 0 || m.sentences == maxMailSentences {
			return m, false
		}
		known := mailSentences[at]
		found := known.pattern.FindStringSubmatch(rest)
		if known.attribute == mailedID && m.sentences > 0 {
			return m, false
		}
		if known.attribute != "" {
			m.fields = append(m.fields, model.Field{Name: known.attribute, Value: found[1]})
		}
		if known.means != (meaning{}) && (m.verdict == 0 || at < m.verdict) {
			m.verdict = at
			m.words = strings.TrimSpace(found[0])
		}
		m.family = cmp.Or(m.family, known.family)
		m.sentences++
		rest = rest[len(found[0]):]
	}
	return m, line != ""
}

const maxMailSentences = 60

// mailStart rules out nearly every line before the sentences are tried.
var mailStart = lazy.Compile(`^(PBS Job Id:|Job Name:|Exec host:|Aborted by PBS|Execution terminated|Exit_status=|` +
	`Job exceeded |Job cannot be executed|Post job file)`)

// findMail takes a mail of the server's about a job, or a part of one that tells what became of it.
func findMail(p saved.Passage) (saved.Block, bool) {
	if !mailStart.MatchString(lineAt(p.Lines, 0)) {
		return saved.Block{}, false
	}
	var m mail
	var sentences strings.Builder
	end := 0
	for taken := true; taken; {
		taken = false
		line := ""
		start := pastGap(p.Lines, end)
		limit := start + linesOfSentence(lineAt(p.Lines, start))
		for at := start; !taken && at < limit && lineAt(p.Lines, at) != ""; at++ {
			line = text.Collapsed(line + " " + p.Lines[at])
			longer, ok := m.with(line)
			if ok {
				m, end, taken = longer, at+1, true
				sentences.WriteString(line + "\n")
			}
		}
	}
	tellsEnd := m.verdict != 0 || m.has("Exit_status")
	isTelling := tellsEnd && (m.sentences > 1 || strings.HasPrefix(m.words, "Job exceeded"))
	if !m.has(mailedID) && !isTelling {
		return saved.Block{}, false
	}
	block := saved.Block{Lines: end, Name: "a mail from the PBS server", Text: sentences.String(), Read: readMail}
	block.Whole = pick.If(m.family == torqueFamily, wholeJob, wholeEndedJob)
	return block, true
}

// linesOfSentence is how many lines a sentence with that first one may have.
func linesOfSentence(first string) int {
	const ofCopyError = 12
	return pick.If(strings.HasSuffix(first, "error from copy"), ofCopyError, maxWrappedLines)
}

func readMail(r io.Reader, zone *time.Location, out *model.Listing) error {
	var m mail
	lines := text.NewLines(r)
	for lines.Next() {
		m, _ = m.with(lines.Text)
	}
	m.id = idOrUnknown(m.get(mailedID))
	m.partial = true
	if m.family == torqueFamily {
		out.Scheduler = model.Torque
	}
	job, _ := buildJob(&m.record, zone)
	m.setOutcome(&job)
	return cmp.Or(lines.Err(), out.AddDetail(buildDetail(&job, &m.record)))
}

func (m *mail) setOutcome(job *model.Job) {
	means := mailSentences[m.verdict].means
	// A file is unlinked only once it has been copied.
	if means == undelivered && m.has(leftInSpool) && !m.has("Output_Path") {
		means = notTidied
	}
	exit, exited := text.Int(m.get("Exit_status")).Get()
	_, differsByFamily := torqueExits[exit]
	// Only Torque puts the status in a mail about an abort.
	isTorque := m.family == torqueFamily || m.family == eitherFamily && exited && means == aborted
	saysLittle := means == meaning{} || means == endedSomehow || means == aborted
	job.ExitCode, job.Signal = model.Opt[int]{}, model.Opt[int]{}
	switch {
	case !exited && means == meaning{}:
		meaning{model.Unknown, model.NoCause, "this part of the mail does not say what became of it"}.apply(job)
	case !exited || !saysLittle:
		means.apply(job)
	case differsByFamily && !isTorque && m.family == eitherFamily:
		why := fmt.Sprintf("ended with status %d, which PBS and Torque use for different things", exit)
		meaning{model.Unknown, model.NoCause, why}.apply(job)
	case job.Shape == model.Whole && exit != 0:
		meaning{model.Failed, model.NoCause, "some of its tasks failed or were deleted"}.apply(job)
	default:
		setExitStatus(job, &m.record, exit, isTorque)
	}
	switch {
	case means == deleted && m.has("deleted_by"):
		job.Why = "deleted by " + m.get("deleted_by")
	case means == notLaunched && exited:
		job.Why += fmt.Sprintf(" (code %d)", exit)
	case means == undelivered:
		job.Path = localPath(m.get("Output_Path"))
	case strings.HasSuffix(m.words, " vmem"):
		job.Overrun = memoryUse(&m.record, "vmem")
		job.OverrunIsApart = true
	case job.Cause == model.OutOfMemory && isTorque && !strings.Contains(m.words, " MEM "):
		// Torque has one sentence for all its limits on memory, so no figure in the mail says what to ask for.
		job.Overrun = model.Overrun{Resource: "mem or vmem"}
	}
	job.Reason = m.words
	if printed := m.get(copyError); printed != "" {
		job.Reason += ": " + printed
	}
	job.CPUTime = text.Duration(m.get("resources_used.cput"))
	job.PeakMemory = size(m.get("resources_used.mem"))
}
