package slurm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

const sigkill = 9

// killedBySlurm is the state of what the node killed for its memory, where no cgroup enforces that.
const killedBySlurm = "CANCELLED by 0"

// step is what sacct tells of one step of a job.
type step struct {
	name            string
	lastsThroughout bool // the script, or what holds the job's other processes
	state           string
	signal          int
	failedWithZero  bool
	start, end      model.Time
	peak            model.Opt[model.Bytes]
	peakIsOfOneTask bool
}

func readStep(name string, r *record, job *model.Job, zone *time.Location) step {
	isOwn := func(name string) bool { return name == "batch" || name == "extern" || name == "interactive" }
	_, signal := exitStatus(r[fieldExit])
	s := step{
		name: name,
		// A narrow column cuts the name off the id.
		lastsThroughout: isOwn(name) || !text.Digits(name) && isOwn(r[fieldName]),
		state:           r[fieldState],
		signal:          signal.Or(0),
		failedWithZero:  name == "batch" && r[fieldState] == "FAILED" && r[fieldExit] == "0:0",
		start:           text.Time(r[fieldStart], zone),
		end:             text.Time(r[fieldEnd], zone),
		peak:            totalPeak(r),
	}
	if !s.peak.Known() {
		s.peak = usedBytes(r[fieldPeakMemory])
		mostTasks := cmp.Or(text.Int(r[fieldTasks]), job.CPUs)
		s.peakIsOfOneTask = s.peak.Known() && !s.lastsThroughout && mostTasks != model.Some(1)
	}
	return s
}

// totalPeak is the sum of the peaks of a step's tasks.
func totalPeak(r *record) model.Opt[model.Bytes] {
	for entry := range strings.SplitSeq(r[fieldTotalUse], ",") {
		if amount, isMemory := strings.CutPrefix(entry, "mem="); isMemory {
			return usedBytes(amount)
		}
	}
	if tasks, known := text.Int(r[fieldTasks]).Get(); known {
		return usedBytes(r[fieldMeanPeak]).Times(tasks)
	}
	return model.Opt[model.Bytes]{}
}

func usedBytes(s string) model.Opt[model.Bytes] { return text.Scaled(s, 1024, 1) }

// foldSteps gives a job what only its steps tell: its use of memory, whether it ran out, and its real exit code.
func foldSteps(job *model.Job, steps []step) {
	if peak := peakOf(steps); peak > job.PeakMemory.Or(0) {
		job.PeakMemory = model.Some(peak)
		job.PeakIsOfOneTask = slices.ContainsFunc(steps, func(s step) bool { return s.peakIsOfOneTask })
	}
	restoreExit(job, steps)
	switch {
	case !ranOutOfMemory(job, steps):
		noteLostStep(job, steps)
	case job.State == model.Completed:
		job.Why = "one of its steps ran out of memory"
	case job.State == model.Failed && !hasOtherCause(job), job.RawState == killedBySlurm:
		job.State = model.Failed
		explanation{meaning: outOfMemory}.explain(job)
	}
}

// noteLostStep tells of a step whose death or failure the script passed over.
func noteLostStep(job *model.Job, steps []step) {
	if job.State != model.Completed {
		return
	}
	killed := slices.IndexFunc(steps, func(s step) bool { return text.Digits(s.name) && s.signal > 0 })
	failed := slices.IndexFunc(steps, func(s step) bool {
		return !s.lastsThroughout && readState(s.state).state == model.Failed
	})
	switch {
	case killed >= 0:
		job.Why = fmt.Sprintf("it ended with 0, but step %s died of signal %d",
			steps[killed].name, steps[killed].signal)
	case failed >= 0 && text.Digits(steps[failed].name):
		job.Why = fmt.Sprintf("it ended with 0, but step %s failed", steps[failed].name)
	case failed >= 0: // a narrow column has cut its number off
		job.Why = "it ended with 0, but one of its steps failed"
	}
}

// noteDerivedExit takes the highest status of a job's steps, which is all that tells of them where they are not listed.
func noteDerivedExit(job *model.Job, derived string) {
	if derived == "" || job.State != model.Completed || job.Why != "" {
		return
	}
	if code, signal := exitStatus(derived); code.Or(0) > 0 || signal.Or(0) > 0 {
		job.Why = "it ended with 0, but its DerivedExitCode is " + derived + ", as after a step that failed"
	}
}

// restoreExit gives back the 128 that sacct took off an exit code, where a step shows that it did.
func restoreExit(job *model.Job, steps []step) {
	// srun exits with 128 more than the signal that ended its step.
	code := job.ExitCode.Or(0)
	if job.ExitMayBeHigher && slices.ContainsFunc(steps, func(s step) bool { return s.signal == code }) {
		job.SetExit(code + model.SignalExit)
	}
	isUnexplained := job.State == model.Failed && job.Why == ""
	if isUnexplained && slices.ContainsFunc(steps, func(s step) bool { return s.failedWithZero }) {
		job.Cause = model.BadExit
		job.SetExit(model.SignalExit)
	}
}

// ranOutOfMemory goes by a step's state, or else by a kill with use above the request.
func ranOutOfMemory(job *model.Job, steps []step) bool {
	if slices.ContainsFunc(steps, func(s step) bool { return readState(s.state) == outOfMemory }) {
		return true
	}
	code := job.ExitCode.Or(0)
	scriptWasKilled := job.Signal.Or(0) == sigkill || code == model.SignalExit+sigkill ||
		code == sigkill && job.ExitMayBeHigher
	stepWasKilled := slices.ContainsFunc(steps, func(s step) bool {
		return s.state == killedBySlurm && s.signal == sigkill
	})
	usedMoreThanAsked := job.Memory.Or(0) > 0 && job.PeakMemory.Or(0) > job.Memory.Or(0)
	return usedMoreThanAsked && (scriptWasKilled || stepWasKilled) && !hasOtherCause(job)
}

// hasOtherCause reports whether Slurm names what ended a job, and not only how its script exited.
func hasOtherCause(job *model.Job) bool {
	return job.Cause != model.NoCause && job.Cause != model.BadExit && job.Cause != model.Signalled
}

// peakOf adds up the steps that ran at the same time. Those whose times are not known are taken to follow each other.
func peakOf(steps []step) model.Bytes {
	var throughout, most model.Bytes
	changeAt := map[model.Time]model.Bytes{}
	for _, s := range steps {
		peak := s.peak.Or(0)
		if s.lastsThroughout {
			throughout += peak
			continue
		}
		most = max(most, peak)
		if s.start.Known() && s.end > s.start {
			changeAt[s.start] += peak
			changeAt[s.end] -= peak
		}
	}
	var inUse model.Bytes
	for _, moment := range slices.Sorted(maps.Keys(changeAt)) {
		inUse += changeAt[moment]
		most = max(most, inUse)
	}
	return throughout + most
}
