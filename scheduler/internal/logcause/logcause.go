// Package logcause finds why a job failed in the end of its output. It does no I/O.
//
// A log is full of errors that did not end the job, so a signature counts only at the log's end (ending.go),
// or where it is known to lead to the one that is there (roots.go, steps.go). The signatures are in signatures.toml.
package logcause

import (
	"cmp"
	"slices"

	"hpcq/internal/pick"
	"hpcq/parse/model"
)

// Finding is what a log gives as the cause of a failure.
type Finding struct {
	// Cause is a few words that are the same for runs that failed alike: "no module named x", "no file y".
	Cause string
	// Lines are those to quote. Like Cause they hold the log's own text, and have yet to be made printable.
	Lines []string
	// Passed is the cause of an earlier error that did not end the job. It is set only where Cause is not.
	Passed string

	root, last, suspect *hit
	mayBeLast           bool // the job may have got over root
}

// Advice says what seems to have happened, and the next step. It is empty where there is no Cause.
func (f Finding) Advice(flags Flags) string {
	if f.root == nil {
		return ""
	}
	advice := "It looks as if " + f.root.advice(flags) + "."
	switch {
	case f.mayBeLast:
		advice += " If the program got over that error, the cause is the later one: " + f.last.cause() + "."
	case f.last != f.root && f.last.Topic != ofTheShell:
		advice += " That would explain the later error: " + f.last.cause() + "."
	}
	if f.suspect != nil {
		advice += " An earlier error may have led to it: " + f.suspect.cause() + "."
	}
	return advice
}

// WantsMemory reports whether the next step is just to ask for more memory.
func (f Finding) WantsMemory() bool { return f.root != nil && f.root.WantsMemory }

// Find reads the ends of a failed job's two outputs, either of which may be empty. Where it knows no cause,
// the finding still has Lines, which are the last ones.
func Find(stderr, stdout string) (Finding, bool) {
	return find(stderr, stdout, func(*hit) bool { return true })
}

// FindFor is Find for a job of which the scheduler has a record. The log gives no cause that is at odds with that:
// none for a job that the scheduler stopped, and none that would have left another exit code.
func FindFor(job *model.Job, stderr, stdout string) (Finding, bool) {
	return find(stderr, stdout, func(last *hit) bool { return agrees(job, last) })
}

// MayExplain reports whether the job ended by itself. Of any other ending, a log shows only the consequences.
func MayExplain(job *model.Job) bool {
	return slices.Contains([]model.Cause{model.NoCause, model.BadExit, model.Signalled}, job.Cause)
}

func agrees(job *model.Job, last *hit) bool {
	if last.Topic == ofABudget {
		return job.Cause == model.OverLimit // the record says only that it was stopped early
	}
	if !MayExplain(job) {
		return false
	}
	if last.Topic == ofTheWholeJob && job.Scheduler == model.Slurm {
		return false // the record would say so too, so this is from an earlier run
	}
	// A script that checks its commands usually exits with 1, whatever they gave.
	// Slurm's accounting drops the bit that marks a signal.
	const signalBase = 128
	status, known := job.ExitCode.Get()
	if !known || last.Status == 0 {
		return true
	}
	if job.Cause == model.Signalled {
		return last.Status > signalBase
	}
	return status == 1 || status%signalBase == last.Status%signalBase
}

func find(stderr, stdout string, isCredible func(last *hit) bool) (Finding, bool) {
	if stdout == stderr {
		stdout = ""
	}
	errs, outs := readEnding(stderr), readEnding(stdout)
	telling, other := &errs, &outs
	if outs.weight() > errs.weight() || len(errs.lines) == 0 {
		telling, other = other, telling
	}
	last := telling.last
	switch {
	case last == nil && telling.trouble == nil && other.trouble != nil:
		return other.unrecognised(other.passed), false
	case last == nil:
		return telling.unrecognised(telling.passed), false
	case other.castsDoubtOn(last, telling == &outs):
		return other.unrecognised(last), false
	case !isCredible(last):
		return Finding{Lines: telling.tail()}, false
	}
	step := telling.failedStep()
	if step.trouble != nil {
		quoted := append([]string{shortened(step.trouble.shown)}, last.quote()...)
		return Finding{Lines: quoted, Passed: last.cause()}, false
	}
	return explain(telling, other, step), true
}

func explain(telling, other *ending, step failedStep) Finding {
	last := telling.ofWholeJob(telling.last)
	earlier := slices.Concat(telling.earlier(last.at, last), other.earlier(len(other.lines), last))
	root := rootOf(last, earlier)
	suspect := suspectOf(root, earlier)
	mayBeLast := false
	switch {
	case root != last || step.failure == nil:
	case step.blame != isSuspect:
		mayBeLast = step.blame == isEither
		root = rootOf(telling.unwrapped(step.failure), telling.earlier(step.failure.at, step.failure))
		suspect = nil
	case suspect == nil:
		suspect = step.failure
	}
	found := Finding{Cause: root.cause(), root: root, last: last, suspect: suspect, mayBeLast: mayBeLast}
	if mayBeLast {
		found.Cause += pick.If(last.Topic == ofAFile, ", then a missing file", ", then damaged input")
	}
	if found.suspect != nil {
		found.Lines = found.suspect.quote()
	}
	if root != last {
		found.Lines = append(found.Lines, root.quote()...)
	}
	reason := cmp.Or(telling.trouble, other.trouble, telling.words)
	if reason != nil && last.isConsequence() {
		found.Lines = append(found.Lines, shortened(reason.shown))
	}
	found.Lines = slices.Concat(found.Lines, telling.place(last), last.quote())
	return found
}

// unrecognised quotes the end, under the last error that is known but cannot be called the cause.
func (e *ending) unrecognised(passed *hit) Finding {
	found := Finding{Lines: e.tail()}
	if passed == nil || passed.Role == verdict {
		return found
	}
	found.Passed = passed.cause()
	above := slices.DeleteFunc(passed.quote(), func(quoted string) bool { return slices.Contains(found.Lines, quoted) })
	found.Lines = append(above, found.Lines...)
	return found
}
