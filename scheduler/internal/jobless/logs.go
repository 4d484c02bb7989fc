package jobless

import (
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/logcause"
)

// LogName is what a log is called where hpcq says what it read.
const LogName = "a job's log"

// Log is the end of a job's output, which shows an error.
type Log struct {
	Text string
	// Cause is empty if it is not known.
	Cause string
	// Jobs has the numbers of those that it names.
	Jobs []string
	// Task is the one in the name of its file, if that has one.
	Task string

	owner *model.Job
}

// isMessage errs towards a log, in which an error that the job got over must not pass for its end.
func isMessage(source Source) bool {
	message := source.Message
	switch {
	case len(message.Parts)+len(message.Jobless) > 0 || message.IsMail:
		return true
	case message.StoppedAt > 0 || len(message.Loose) == 0:
		return false
	}
	const mostAroundAQuotation = 3
	var plainLines, quotedLines int
	for _, run := range message.Loose {
		if run.IsFenced {
			return true
		}
		if run.IsQuoted {
			quotedLines += len(run.Lines)
		} else {
			plainLines += len(run.Lines)
		}
	}
	isQuotation := plainLines <= mostAroundAQuotation && quotedLines >= plainLines
	return isQuotation || message.Loose[0].Typed != "" || logcause.HasProse(message.Text)
}

// outputFile is the usual name of a job's output.
var outputFile = lazy.Compile(`slurm-(\d+)(?:_(\d+))?\.(?:out|err)|\.[oe](\d+)(?:[.-](\d+))?(?:\s|$)`)

// numberedFile is a name that the sender chose, in which a number may be the job's, as with --output=fit-%A_%a.out.
var numberedFile = lazy.Compile(`[-_./\s](\d+)(?:_(\d+))?\.(?:out|err|log)(?:\s|$)`)

// outputOf is the job and the task whose output a command names. Both may be empty.
func outputOf(typed string, listed []*model.Job) (job, task string) {
	if file := outputFile.FindStringSubmatch(typed); file != nil {
		return file[1] + file[3], file[2] + file[4]
	}
	if file := numberedFile.FindStringSubmatch(typed); file != nil && isListed(file[1], listed) {
		return file[1], file[2]
	}
	return "", ""
}

// printsFile is a command that shows the end of a file.
var printsFile = lazy.Compile(`^(?:cat|tail|less|more) [^|]*$`)

// ofSubmitting is in the error of a program whose job was refused, which adds nothing to the refusal.
var ofSubmitting = lazy.Compile(`sbatch|qsub|(?i:submi[st])`)

func (s *Sent) addLogs(loose []parse.Loose, listed []*model.Job) {
	// The work is bounded. What is passed over counts as not read.
	const mostOfARun, mostInAll = 2000, 4000
	left := mostInAll
	for _, run := range loose {
		skipped := max(0, len(run.Lines)-mostOfARun)
		run.Lines = run.Lines[skipped:]
		run.Numbers = run.Numbers[skipped:]
		left -= len(run.Lines)
		if left < 0 {
			return
		}
		job, task := outputOf(run.Typed, listed)
		if job != "" && printsFile.MatchString(run.Typed) {
			s.printed = append(s.printed, job)
		}
		stretch := logcause.Stretch{Lines: run.Lines, IsSetOff: run.IsFenced}
		for _, excerpt := range logcause.Excerpts(stretch) {
			if s.AnswerOn != "" && strings.Contains(excerpt.Text, "│ ") { // the few lines that the answer quotes
				continue
			}
			log := Log{Text: excerpt.Text, Cause: excerpt.Cause, Jobs: logcause.JobsNamed(excerpt.Text)}
			if job != "" && excerpt.First == 0 {
				log.Jobs = append(log.Jobs, job)
				log.Task = task
			}
			followsFromRefusal := len(s.Refusals) > 0 && ofSubmitting.MatchString(log.Text)
			if !followsFromRefusal && !s.addLog(log) {
				return
			}
			s.note(LogName, run.Numbers[excerpt.First], run.Numbers[excerpt.Last])
		}
	}
}

// addLog keeps the longer of two that say the same. It reports whether there was room.
func (s *Sent) addLog(log Log) bool {
	isSame := func(other Log) bool {
		ofSameJob := len(log.Jobs) == 0 || len(other.Jobs) == 0 ||
			slices.Equal(log.Jobs, other.Jobs) && log.Task == other.Task
		return other.Text == log.Text || log.Cause != "" && other.Cause == log.Cause && ofSameJob
	}
	at := slices.IndexFunc(s.Logs, isSame)
	switch {
	case at < 0 && len(s.Logs) == mostOfAKind:
		return false
	case at < 0:
		s.Logs = append(s.Logs, log)
	case len(log.Text) > len(s.Logs[at].Text):
		s.Logs[at] = log
	}
	return true
}

// nameOnlyJob gives a failed job with no id that of the one job which the logs name, if the message lists no other.
func (s *Sent) nameOnlyJob(jobs []*model.Job) {
	var named []string
	for _, log := range s.Logs {
		named = append(named, log.Jobs...)
	}
	named = slices.Compact(named)
	if len(jobs) == 1 && len(named) == 1 && jobs[0].ID == model.UnknownID && jobs[0].State == model.Failed {
		jobs[0].ID, jobs[0].Base = named[0], named[0]
		s.IDIsFromLog = true
	}
}

// ownerAmong is the job whose failure the log tells of: the one that it names or, if it names none, the only one.
// It is nil if that is in doubt, or if the job is not known to have failed.
func (l Log) ownerAmong(jobs []*model.Job) *model.Job {
	isOther := func(job *model.Job) bool {
		isOtherTask := l.Task != "" && job.Task != "" && job.Task != l.Task
		return len(l.Jobs) > 0 && !slices.Contains(l.Jobs, job.Base) || isOtherTask
	}
	jobs = slices.DeleteFunc(slices.Clone(jobs), isOther)
	if len(jobs) != 1 || jobs[0].State != model.Failed {
		return nil
	}
	return jobs[0]
}

// LogOf is the log that tells most of how a job failed. It is nil if it has none.
func (s Sent) LogOf(job *model.Job) *Log {
	var best *Log
	for i, log := range s.Logs {
		isOwn := log.owner != nil && log.owner.Key() == job.Key()
		if isOwn && (best == nil || best.Cause == "" || len(log.Jobs) > len(best.Jobs) && log.Cause != "") {
			best = &s.Logs[i]
		}
	}
	return best
}

// UnknownErrorOf is a log with no known cause that names the job or, if that is the only one, no job. It may be nil.
func (s Sent) UnknownErrorOf(job *model.Job, isOnlyJob bool) *Log {
	for i, log := range s.Logs {
		isNamed := slices.Contains(log.Jobs, job.Base) && log.Task == job.Task
		if log.Cause == "" && (isNamed || isOnlyJob && len(log.Jobs) == 0) {
			return &s.Logs[i]
		}
	}
	return nil
}

// Orphans lists the logs with a known cause that LogOf gives to no job.
func (s Sent) Orphans() []Log {
	var orphans []Log
	for i, log := range s.Logs {
		if log.Cause != "" && (log.owner == nil || s.LogOf(log.owner) != &s.Logs[i]) {
			orphans = append(orphans, log)
		}
	}
	return orphans
}

// Output is what a message holds that may be a job's output.
type Output uint8

// The kinds of Output.
const (
	NoOutput       Output = iota
	NamelessOutput        // a log that names no job
	OwnOutput             // a file that has the job's number in its name
)

// OutputOf is for a job to which LogOf gives no log.
func (s Sent) OutputOf(job *model.Job) Output {
	isNameless := func(log Log) bool { return len(log.Jobs) == 0 }
	switch {
	case job.Task == "" && slices.Contains(s.printed, job.Base):
		return OwnOutput
	case slices.ContainsFunc(s.Logs, isNameless):
		return NamelessOutput
	}
	return NoOutput
}
