package diagnose

import (
	"slices"
	"testing"
	"time"

	"hpcq/parse/model"
)

func TestAMemoryKillOutweighsTheLog(t *testing.T) {
	job := newJob("1", model.Failed, model.OutOfMemory)
	job.Memory = model.Some(100 * model.MiB)
	job.PeakMemory = model.Some(400 * model.MiB)
	diagnosis := Explain(&Case{Job: job, Stderr: "ModuleNotFoundError: No module named 'x'\n"})
	if want := []string{"Submit it again with more memory, such as --mem=800M."}; !slices.Equal(diagnosis.Next, want) {
		t.Errorf("got %q", diagnosis.Next)
	}
}

func TestAdviceRaisesTheLimitThatWasBroken(t *testing.T) {
	job := newJob("1", model.Failed, model.OutOfMemory)
	job.Scheduler = model.Torque
	job.Nodes = model.Some(2)
	job.Memory = model.Some(40 * model.GiB)
	job.Overrun = model.Overrun{Resource: "vmem", Limit: model.Some(2 * model.GiB)}
	wantSaid(t, Case{Job: job}, "It asked for 2G of vmem.", "-l vmem=4GB")
}

func TestADoubtfulExitIsSaidToBe(t *testing.T) {
	job := newJob("1", model.Failed, model.BadExit)
	job.ExitCode = model.Some(46)
	job.ExitMayBeHigher = true
	wantSaid(t, Case{Job: job}, "exit 174 as 46")
}

func TestTheQueuesExitCodeBeatsTheRecords(t *testing.T) {
	listed := newJob("1", model.Failed, model.BadExit)
	listed.SetExit(137)
	record := newJob("1", model.Failed, model.BadExit)
	record.ExitCode = model.Some(9)
	record.ExitMayBeHigher = true
	if got := withUsage(listed, record); *got != *listed {
		t.Errorf("got %+v", got)
	}
}

func TestEarlierRunsAreTold(t *testing.T) {
	run := newJob("1", model.Failed, model.NodeFailed)
	run.Started = 100
	run.Elapsed = model.Some(5 * time.Minute)
	run.Hosts = "c[1-2]"
	detail := model.Detail{Earlier: []model.Run{{Job: run, FailedNode: "c2"}}}
	job := newJob("1", model.Failed, model.BadExit)
	wantSaid(t, Case{Job: job, Detail: detail}, "for 5m on c[1-2]: node c2 failed.")
}

func TestADroppedDependentSaysWhatItNeeded(t *testing.T) {
	job := newJob("47", model.Cancelled, model.NoCause)
	job.Depends = "afternotok:46"
	if got := Explain(&Case{Job: job}).Evidence; !slices.Equal(got, []string{"It was to run only if job 46 failed."}) {
		t.Errorf("got %q", got)
	}
}

func TestASoftTimeLimitIsRaisedWithTheHardOne(t *testing.T) {
	wantSaid(t, Case{Job: newJob("1", model.Failed, model.OutOfSoftTime)}, "both its soft and its hard time limit")
}

func TestASignalIsNotCalledTheProgramsOwnStop(t *testing.T) {
	for code, want := range map[int]string{
		137: "killed from outside", 139: "program crashed", 143: "a signal ended it",
		3: "program itself stopped", 255: "program itself stopped",
	} {
		job := newJob("1", model.Failed, model.BadExit)
		job.SetExit(code)
		wantSaid(t, Case{Job: job}, want)
	}
	job := newJob("1", model.Failed, model.Signalled)
	job.Signal = model.Some(9)
	wantSaid(t, Case{Job: job}, "killed from outside")
}

func TestAPastReasonIsNotQuoted(t *testing.T) {
	job := newJob("1", model.Failed, model.BadExit)
	job.RawState, job.Reason, job.ReasonIsPast = "FAILED", "JobArrayTaskLimit", true
	if got := Explain(&Case{Job: job}).Source; got != "Slurm: FAILED" {
		t.Errorf("got %q", got)
	}
}
