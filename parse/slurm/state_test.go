package slurm

import (
	"strings"
	"testing"
	"time"

	"hpcq/parse/internal/parsetest"
	"hpcq/parse/model"
)

var row = parsetest.Maps

func polled(t *testing.T, rec record) *model.Job {
	t.Helper()
	var out model.Listing
	err := ReadQueue(strings.NewReader(queueOutput(rec)), sep, &out)
	return parsetest.OnlyJob(t, &out, err)
}

// described reads "state|reason|exit code|dependency", of which the end may be left off.
func described(t *testing.T, input string) *model.Job {
	t.Helper()
	rec := record{fieldID: "1"}
	fields := []field{fieldState, fieldReason, fieldExit, fieldDependency}
	for i, cell := range strings.Split(input, "|") {
		rec[fields[i]] = cell
	}
	return polled(t, rec)
}

func waitingFor(t *testing.T, reason string) *model.Job {
	t.Helper()
	return described(t, "PENDING|"+reason)
}

func TestStatesByCodeAndByName(t *testing.T) {
	both := func(t *testing.T, input string) *model.Job {
		code, name, _ := strings.Cut(input, " ")
		short, long := described(t, code), described(t, name)
		if short.State != long.State || short.Cause != long.Cause || short.Why != long.Why {
			t.Errorf("%s and %s differ", code, name)
		}
		return long
	}
	parsetest.CheckMappings(t, both,
		row("PD PENDING", model.Pending, model.NoCause, ""),
		row("R RUNNING", model.Running, model.NoCause, ""),
		row("CD COMPLETED", model.Completed, model.NoCause, ""),
		row("CA CANCELLED", model.Cancelled, model.NoCause, ""),
		row("F FAILED", model.Failed, model.NoCause, ""),
		row("CG COMPLETING", model.Running, model.Leaving, "finishing"),
		row("CF CONFIGURING", model.Running, model.NoCause, "its nodes are starting"),
		row("RS RESIZING", model.Running, model.NoCause, "changing size"),
		row("SI SIGNALING", model.Running, model.NoCause, "being signalled"),
		row("SO STAGE_OUT", model.Running, model.NoCause, "copying its files out"),
		row("S SUSPENDED", model.Suspended, model.NoCause, "paused by an admin or for another job"),
		row("ST STOPPED", model.Suspended, model.NoCause, "stopped by a signal"),
		row("TO TIMEOUT", model.Failed, model.OutOfTime, "ran out of time"),
		row("OOM OUT_OF_MEMORY", model.Failed, model.OutOfMemory, "ran out of memory"),
		row("NF NODE_FAIL", model.Failed, model.NodeFailed, "its node failed"),
		row("BF BOOT_FAIL", model.Failed, model.NodeFailed, "its node did not boot"),
		row("PR PREEMPTED", model.Failed, model.Preempted, "gave way to a job of higher priority"),
		row("DL DEADLINE", model.Failed, model.NoCause, "could not meet its deadline"),
		row("RQ REQUEUED", model.Pending, model.NoCause, "going back into the queue"),
		row("RF REQUEUE_FED", model.Pending, model.NoCause, "going back into the queue"),
		row("EX EXPEDITING", model.Pending, model.NoCause, "going back to the front of the queue"),
		row("RH REQUEUE_HOLD", model.Held, model.UserHold, "requeued with a hold"),
		row("SE SPECIAL_EXIT", model.Held, model.UserHold, "requeued with a hold after its exit code"),
		row("RD RESV_DEL_HOLD", model.Errored, model.NotAllowed, "its reservation was deleted"),
		row("RV REVOKED", model.Unknown, model.NoCause, "moved to another cluster of the federation"),
	)
}

func TestStatesThatAreCutOrQualified(t *testing.T) {
	parsetest.CheckMappings(t, described,
		row("OUT_OF_ME+", model.Failed, model.OutOfMemory, "ran out of memory"),
		row("CANCELLED by 1001", model.Cancelled, model.NoCause, ""),
		row("runn", model.Running, model.NoCause, ""),
		row("RUN", model.Unknown, model.NoCause, ""),
		row("COMPLET", model.Unknown, model.NoCause, ""),
		row("RUNNING|JobHeldUser", model.Running, model.NoCause, ""),
		row("PENDING|None", model.Pending, model.NoCause, ""),
		row("REQUEUED|JobHeldAdmin", model.Held, model.AdminHold, "held by an admin"),
	)
}

func TestFailures(t *testing.T) {
	parsetest.CheckMappings(t, described,
		row("FAILED|NonZeroExitCode|3:0", model.Failed, model.BadExit, "exit 3"),
		row("FAILED||127:0", model.Failed, model.BadExit, "exit 127 (command not found)"),
		row("FAILED||1:9", model.Failed, model.Signalled, "killed (signal 9)"),
		row("FAILED||0:53", model.Failed, model.BadOutput, "could not open its output file"),
		row("FAILED|JobLaunchFailure|0:0", model.Failed, model.LaunchFailed, "could not be launched"),
		row("FAILED|NonZeroExitCode", model.Failed, model.BadExit, "exited with an error"),
		row("FAILED|RaisedSignal", model.Failed, model.Signalled, "was ended by a signal"),
		row("FAILED|TimeLimit", model.Failed, model.OutOfTime, "ran out of time"),
		row("FAILED|OutOfMemory", model.Failed, model.OutOfMemory, "ran out of memory"),
		row("TIMEOUT||0:15", model.Failed, model.OutOfTime, "ran out of time"),
		row("DEADLINE||1:0", model.Failed, model.NoCause, "could not meet its deadline"),
	)
}

func TestAnExitCodeIsKeptOnlyWhereOneWasRecorded(t *testing.T) {
	for input, want := range map[string]string{
		"COMPLETED||0:0": "0", "FAILED||2:0": "2", "CANCELLED||2:0": "2",
		"CANCELLED||0:0": "", "TIMEOUT||0:0": "", "FAILED||1:9": "", "RUNNING||2:0": "",
	} {
		if got := described(t, input).ExitCode.String(); got != want {
			t.Errorf("%s: got %q, want %q", input, got, want)
		}
	}
}

func TestReasons(t *testing.T) {
	const (
		nodesDown = "the nodes it needs are down or reserved"
		dead      = "needs a job that did not end as required"
	)
	parsetest.CheckMappings(t, waitingFor,
		row("Priority", model.Pending, model.OthersAhead, "other jobs are ahead of it"),
		row("Resources", model.Pending, model.NoRoom, "waits for free resources"),
		row("Licenses", model.Pending, model.NoCause, "waits for a software licence"),
		row("BeginTime", model.Pending, model.StartsLater, "set to start later"),
		row("JobArrayTaskLimit", model.Pending, model.Throttled, "runs only a few tasks at a time"),
		row("PartitionDown", model.Pending, model.QueueStopped, "its queue is down"),
		row("QOSJobLimit", model.Pending, model.UsageLimit, "at the QOS's limit on jobs"),
		row("JobHeldUser", model.Held, model.UserHold, "held by its owner"),
		row("JobHeldAdmin", model.Held, model.AdminHold, "held by an admin"),
		row("job_requeued_in_held_state", model.Held, model.UserHold, "requeued with a hold"),
		row("PartitionTimeLimit", model.Errored, model.RequestLimit, "asks for more time than its queue allows"),
		row("BadConstraints", model.Errored, model.NeverFits, "no node has what it asks for"),
		row("InvalidAccount", model.Errored, model.NotAllowed, "its account is not valid"),
		row("JobHoldMaxRequeue", model.Errored, model.LaunchFailed, "held after being requeued too often"),
		row("launch failed requeued held", model.Errored, model.LaunchFailed, "failed to launch, and was put on hold"),

		row("ReqNodeNotAvail, UnavailableNodes:cn01", model.Pending, model.NodesDown, nodesDown),
		row("Nodes_required_for_job_are_DOWN,_DRAINED", model.Pending, model.NodesDown, nodesDown),
		row("ReqNodeNotAvail, Reserved for maintenance",
			model.Pending, model.NodesDown, "would run into a maintenance window"),

		row("Dependency", model.Pending, model.WaitsForJob, "waits for another job"),
		row("Dependency||afterok:4(unfulfilled)", model.Pending, model.WaitsForJob, "waits for 4"),
		row("DependencyNeverSatisfied||afterok:4", model.Errored, model.DeadDependency, dead),
		row("DependencyNeverSatisfied||afterok:4(failed)",
			model.Errored, model.DeadDependency, "needs job 4, which failed or was cancelled"),

		row("DependencyNeverSa", model.Errored, model.DeadDependency, dead),
		row("Nodes required for", model.Pending, model.NodesDown, nodesDown),
		row("QOSMaxWallDuration", model.Pending, model.UsageLimit, "at the QOS's limit on time"),
		row("QOSMaxWallDurationPe", model.Errored, model.RequestLimit, "asks for more time than its QOS allows"),
		row("QOSMaxCpuPerU", model.Pending, model.UsageLimit, "at the limit on CPUs per user"),
		row("QOSMaxCpuPer", model.Pending, model.UnknownReason, "QOSMaxCpuPer"),
		row("Partition", model.Pending, model.UnknownReason, "Partition"),
		row("Priorit", model.Pending, model.UnknownReason, "Priorit"),
	)
}

func TestTheRarerReasons(t *testing.T) {
	for _, family := range []struct {
		state model.State
		cause model.Cause
		codes string
	}{
		{model.Pending, model.NoRoom, "Constraints"},
		{model.Pending, model.NodesDown, "NodeDown FrontEndDown"},
		{model.Pending, model.QueueStopped, "PartitionInactive"},
		{model.Pending, model.NoCause, "Reservation Prolog Cleaning SchedDefer FedJobLock SystemFailure InactiveLimit"},
		{model.Pending, model.NoCause, "BurstBufferResources BurstBufferStageIn MpiPortsBusy NvidiaImexChannels"},
		{model.Pending, model.NoCause, "MaxPoweredUpNodes PowerNotAvail PowerReserved"},
		{model.Pending, model.UsageLimit, "AssociationJobLimit AssociationResourceLimit AssociationTimeLimit"},
		{model.Pending, model.UsageLimit, "AccountingPolicy QOSResourceLimit QOSTimeLimit QOSUsageThreshold"},
		{model.Errored, model.RequestLimit, "MaxMemPerLimit PartitionNodeLimit"},
		{model.Errored, model.NeverFits, "PartitionConfig"},
		{model.Errored, model.NotAllowed, "InvalidQOS AccountNotAllowed QOSNotAllowed"},
		{model.Errored, model.NotAllowed, "ReservationDeleted ReservationInvalid"},
		{model.Errored, model.NoCause, "DeadLine BurstBufferOperation"},
	} {
		for code := range strings.FieldsSeq(family.codes) {
			job := waitingFor(t, code)
			if job.State != family.state || job.Cause != family.cause || job.Why == code {
				t.Errorf("%s: got %s, cause %d, %q", code, job.State, job.Cause, job.Why)
			}
		}
	}
}

func TestLimitFamilies(t *testing.T) {
	parsetest.CheckMappings(t, waitingFor,
		row("QOSMinCpuNotSatisfied", model.Errored, model.RequestLimit, "asks for too few CPUs"),
		row("QOSMinMemory", model.Errored, model.RequestLimit, "asks for too little memory"),
		row("AssocMaxNodePerJobLimit",
			model.Errored, model.RequestLimit, "asks for more nodes than its account allows"),
		row("QOSMaxGRESPerNode", model.Errored, model.RequestLimit, "asks for more GPUs per node than its QOS allows"),
		row("QOSMaxJobsPerUserLimit", model.Pending, model.UsageLimit, "at the limit on running jobs per user"),
		row("MaxCpuPerAccount", model.Pending, model.UsageLimit, "at the limit on CPUs per account"),
		row("AssocGrpCpuLimit", model.Pending, model.UsageLimit, "at the account's limit on CPUs"),
		row("QOSGrpCPURunMinutesLimit", model.Pending, model.UsageLimit, "at the QOS's limit on CPUs × time"),
		row("QOSGrpCPUMinutesLimit", model.Pending, model.UsageLimit, "the QOS's budget of CPUs × time is used up"),
		row("QOSGrpMoonLimit", model.Pending, model.UnknownReason, "QOSGrpMoonLimit"),
	)
}

func TestOnlySpentMinutesAreABudget(t *testing.T) {
	for reason, want := range map[string]model.LimitKind{
		"AssocGrpCPUMinutesLimit":     model.BudgetLimit,
		"QOSGrpBillingMinutes":        model.BudgetLimit,
		"AssocGrpCPURunMinutesLimit":  model.OtherLimit,
		"QOSMaxCpuMinutesPerJobLimit": model.OtherLimit,
		"AssocGrpCpuLimit":            model.OtherLimit,
	} {
		if got := waitingFor(t, reason).LimitKind; got != want {
			t.Errorf("%s: got %d, want %d", reason, got, want)
		}
	}
}

func TestARangeThatHasEndedIsNotUnstarted(t *testing.T) {
	for state, want := range map[string]model.Shape{"PENDING": model.Unstarted, "CANCELLED": model.Subrange} {
		if got := polled(t, record{fieldID: "7_[1-9]", fieldState: state}).Shape; got != want {
			t.Errorf("%s: got shape %d, want %d", state, got, want)
		}
	}
}

func TestNodeStates(t *testing.T) {
	for want, spellings := range map[model.NodeState]string{
		model.NodeIdle:     "idle idle~ IDLE+CLOUD IDLE+POWERED_DOWN plnd",
		model.NodeMixed:    "mix mixed- MIXED+COMPLETING",
		model.NodeFull:     "alloc allocated+ comp resv",
		model.NodeDraining: "drain drng maint idle$ mixed@ MIXED+DRAIN",
		model.NodeDown:     "down idle* mixed^ down$ DOWN+DRAIN IDLE+NOT_RESPONDING inval",
		model.NodeUnknown:  "unk",
	} {
		for raw := range strings.FieldsSeq(spellings) {
			if got := nodeState(raw); got != want {
				t.Errorf("%s: got %s, want %s", raw, got, want)
			}
		}
	}
}

func TestIDs(t *testing.T) {
	parsetest.CheckIDs(t, SplitID, map[string]parsetest.Split{
		"8":           {ID: "8", Base: "8", Shape: model.Single, Tasks: "1"},
		"8_7":         {ID: "8_7", Base: "8", Task: "7", Shape: model.Task, Tasks: "1"},
		"8+0":         {ID: "8+0", Base: "8", Task: "0", Shape: model.Component, Tasks: "1"},
		"8_[1-9:2,4]": {ID: "8_[1-9:2,4]", Base: "8", Task: "1-9:2,4", Shape: model.Unstarted, Tasks: "6"},
		"8_[1-9%2]":   {ID: "8_[1-9]", Base: "8", Task: "1-9", Shape: model.Unstarted, Tasks: "9"},
		"8_[1-9%":     {ID: "8_[1-9]", Base: "8", Task: "1-9", Shape: model.Unstarted, Tasks: "9"},
		"8_[1-9":      {ID: "8_[1-9", Base: "8", Task: "1-9", Shape: model.Unstarted},
		"8_[1-9+":     {ID: "8_[1-9+", Base: "8", Task: "1-9", Shape: model.Unstarted},
	}, "", "a", "-8", "8.1", "8_", "8_a", "a_1", "8+", "8_[a]", "a_[1]", "8+[1]")
}

func TestANodeWhoseJobsHoldNoCPUIsStillOccupied(t *testing.T) {
	for raw, want := range map[string]bool{
		"draining": true, "drng": true, "IDLE+COMPLETING+DRAIN": true, "MIXED+DRAIN": true,
		"drained": false, "drain": false, "IDLE+DRAIN": false,
	} {
		if got := (nodeRecord{state: raw}).node(1, time.UTC).SaysOccupied; got != want {
			t.Errorf("%s: got %t", raw, got)
		}
	}
}
