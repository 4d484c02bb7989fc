package gridengine

import (
	"strings"
	"testing"
	"time"

	"hpcq/parse/internal/parsetest"
	"hpcq/parse/model"
)

var row = parsetest.Maps

const (
	paused  = "paused by a person or by its queue"
	waiting = "waits to be scheduled"
)

// listed reads state letters, which more elements of qstat -xml may follow.
func listed(t *testing.T, input string) *model.Job {
	t.Helper()
	letters, more, _ := strings.Cut(input, " ")
	job := "<JB_job_number>1</JB_job_number><state>" + letters + "</state>" + more
	var out model.Listing
	err := ReadQueueXML(strings.NewReader("<job_info><job_list>"+job+"</job_list></job_info>"), time.UTC, &out)
	return parsetest.OnlyJob(t, &out, err)
}

func TestStateLetters(t *testing.T) {
	const after4 = " <predecessor_jobs>4</predecessor_jobs>"
	parsetest.CheckMappings(t, listed,
		row("qw", model.Pending, model.NoCause, waiting),
		row("w", model.Pending, model.NoCause, waiting),
		row("Rq", model.Pending, model.NoCause, waiting),
		row("dqw", model.Pending, model.NoCause, waiting),
		row("qw"+after4, model.Pending, model.NoCause, waiting),
		row("hqw", model.Held, model.UserHold, "on hold"),
		row("hRwq", model.Held, model.UserHold, "on hold"),
		row("hqw"+after4, model.Held, model.WaitsForJob, "waits for 4"),
		row("Eqw", model.Errored, model.ErrorState, "in an error state"),
		row("Ehqw", model.Errored, model.ErrorState, "in an error state"),
		row("r", model.Running, model.NoCause, ""),
		row("t", model.Running, model.NoCause, ""),
		row("x", model.Running, model.NoCause, ""),
		row("m", model.Running, model.NoCause, ""),
		row("hr", model.Running, model.NoCause, ""),
		row("Rr", model.Running, model.NoCause, ""),
		row("dr", model.Running, model.Leaving, "being deleted"),
		row("dS", model.Running, model.Leaving, "being deleted"),
		row("s", model.Suspended, model.NoCause, paused),
		row("S", model.Suspended, model.NoCause, paused),
		row("T", model.Suspended, model.NoCause, paused),
		row("P", model.Suspended, model.NoCause, paused),
		row("N", model.Suspended, model.NoCause, paused),
		row("ts", model.Suspended, model.NoCause, paused),
		row("zqw", model.Unknown, model.NoCause, ""),
		row("R", model.Unknown, model.NoCause, ""),
		row("running", model.Unknown, model.NoCause, ""),
	)
}

// detailed reads lines of qstat -j.
func detailed(t *testing.T, lines string) *model.Job {
	t.Helper()
	var out model.Listing
	err := ReadDetails(strings.NewReader("job_number: 1\nscript_file: a.sh\n"+lines+"\n"), time.UTC, &out)
	return parsetest.OnlyJob(t, &out, err)
}

func TestTheStateOfADetailIsInferred(t *testing.T) {
	const failure = "error reason 1: 03/04/2024 10:15:30 [1:2]: error: "
	parsetest.CheckMappings(t, detailed,
		row("", model.Unknown, model.NoCause, ""),
		row("job_state 1: s", model.Suspended, model.NoCause, paused),
		row("usage 1: cpu=00:00:01", model.Running, model.NoCause, ""),
		row("jid_predecessor_list: 4,5", model.Held, model.WaitsForJob, "waits for 4, 5"),
		row("scheduling info: job is in hold state", model.Held, model.UserHold, "on hold"),
		row("scheduling info: dropped because of job dependencies", model.Held, model.UserHold, "on hold"),
		row("scheduling info: Job is in error state", model.Errored, model.ErrorState, "in an error state"),
		row("scheduling info: (Collecting of information is turned off)",
			model.Pending, model.NoCause, "has not started, and may be on hold"),
		row("job_state 1: r\njob_state 2: Eqw\nerror_reason 2: no shell", model.Errored, model.ErrorState, "no shell"),
		row("job_state 1: s\njob_state 2: r", model.Running, model.NoCause, ""),
		row(failure+"can't get password entry", model.Errored, model.NodeFailed,
			"its node could not start it: can't get password entry"),
		row(failure+"can't chdir to /w: Stale file handle", model.Errored, model.NodeFailed,
			"its node could not start it: can't chdir to /w: Stale file handle"),
		row(failure+"no shell\n"+failure+"can't chdir to /w", model.Errored, model.ErrorState, "no shell"),
		row(failure+"can't chdir to /w: No such file", model.Errored, model.BadWorkDir, "can't chdir to /w"),
		row(failure+`can't open output file "/o": Denied`, model.Errored, model.BadOutput, "can't write to /o"),
		row("job-array tasks: 1-9:1\nusage 1: cpu=0\nscheduling info: task concurrency",
			model.Running, model.Throttled, "runs only a few tasks at a time"),
		row("job-array tasks: 1-9:1\nmaximum concurrency: 1\nscheduling info: due to 'max_aj_instances'\n"+
			`  queue instance "a.q@n1" dropped because it is full`,
			model.Pending, model.NoRoom, "waits for a free slot"),
	)
}

func TestSchedulingInfo(t *testing.T) {
	const (
		dropped  = `queue instance "a.q@n1" dropped because it is `
		all      = "\n  All queues dropped because of overload or disabled"
		disabled = "the queues it could use are disabled"
	)
	told := func(t *testing.T, info string) *model.Job { return detailed(t, "scheduling info: "+info) }
	parsetest.CheckMappings(t, told,
		row("something new", model.Pending, model.NoCause, waiting),
		row("max_aj_instances", model.Pending, model.Throttled, "runs only a few tasks at a time"),
		row("execution time not reached", model.Pending, model.StartsLater, "set to start later"),
		row("it exceeds limit in rule 1", model.Pending, model.UsageLimit, "at a resource quota"),
		row("user limitations", model.Pending, model.UsageLimit, "at the limit on running jobs per user"),
		row("it offers only hc:gpu=0", model.Pending, model.NoRoom, "no host has what it asks for free"),
		row("it only offers 2 slots", model.Pending, model.NoRoom, "waits for free slots"),
		row("has no permission", model.Pending, model.NotAllowed, "may not use the queues that are free"),
		row(`does not request 'forced' resource "big" of host n1`,
			model.Pending, model.NeverFits, "it must ask for the forced resource big, with -l big"),
		row(`does not request 'forced' resource "big" of host n1`+"\n  "+dropped+"full",
			model.Pending, model.NoRoom, "waits for a free slot"),
		row(`cannot run in queue "a.q" because PE "mpi" is not in pe list`,
			model.Pending, model.NeverFits, "parallel environment mpi is not in the pe_list of queue a.q"),
		row(dropped+"full\n  (Scheduler job information not available for every job)",
			model.Pending, model.NoCause, "has not started, and may be on hold"),
		row(dropped+"full", model.Pending, model.NoRoom, "waits for a free slot"),
		row(dropped+"overloaded", model.Pending, model.NoRoom, "the hosts are overloaded"),
		row(dropped+"full\n  user limitations",
			model.Pending, model.UsageLimit, "at the limit on running jobs per user"),
		row(dropped+"disabled", model.Pending, model.NoCause, waiting),
		row(dropped+"disabled"+all, model.Pending, model.QueueStopped, disabled),
		row(dropped+"temporarily not available"+all, model.Pending, model.NodesDown, "the hosts are not available"),
		row(dropped+"disabled\nhard_queue_list: b.q,a.q", model.Pending, model.QueueStopped, disabled),
		row(dropped+"disabled\nhard_queue_list: a.q@n1", model.Pending, model.QueueStopped, disabled),
		row(dropped+"full\nhard_queue_list: b.q", model.Pending, model.NoCause, waiting),
		row(dropped+"full\nhard_queue_list: b*", model.Pending, model.NoRoom, "waits for a free slot"),
	)
}

// accounted reads "failed|exit_status", which more lines of qacct may follow, each after a "|".
// The job asked for a minute and a gigabyte.
func accounted(t *testing.T, input string) *model.Job {
	t.Helper()
	cells := strings.Split(input, "|")
	lines := append([]string{
		"qname all.q", "jobnumber 1", "start_time Mon Mar  4 10:15:30 2024", "ru_wallclock 59", "maxvmem 1M",
		"category -l h_rt=60,h_vmem=1G", "failed " + cells[0], "exit_status " + cells[1],
	}, cells[2:]...)
	var out model.Listing
	err := ReadAccounting(strings.NewReader(strings.Join(lines, "\n")+"\n"), time.UTC, false, &out)
	return parsetest.OnlyJob(t, &out, err)
}

func TestOutcomes(t *testing.T) {
	const atLimit = "killed at a limit on time or memory"
	parsetest.CheckMappings(t, accounted,
		row("0|0", model.Completed, model.NoCause, ""),
		row("0|3", model.Failed, model.BadExit, "exit 3"),
		row("0|137|ru_wallclock 60", model.Failed, model.BadExit, "exit 137 (killed)"),
		row("37|137", model.Failed, model.OverLimit, atLimit),
		row("37|137|ru_wallclock 60", model.Failed, model.OutOfTime, "ran out of time"),
		row("37|137|maxvmem 1G", model.Failed, model.OutOfMemory, "ran out of memory"),
		row("37|137|category -q a", model.Failed, model.OverLimit, atLimit),
		row("44|137", model.Failed, model.OutOfTime, "ran out of time"),
		row("46|137", model.Failed, model.OutOfMemory, "ran out of memory"),
		row("100|137", model.Cancelled, model.NoCause, "killed, as by qdel"),
		row("100|137|ru_wallclock 60", model.Failed, model.OutOfTime, "ran out of time"),
		row("100|139|maxvmem 1G", model.Failed, model.Signalled, "segmentation fault (signal 11)"),
		row("100|137|maxvmem 1023M", model.Failed, model.OutOfMemory, "ran out of memory"),
		row("100|140|maxvmem 1G", model.Failed, model.OutOfMemory, "ran out of memory"),
		row("100|137|maxvmem 9G|category -l mem_free=1G", model.Cancelled, model.NoCause, "killed, as by qdel"),
		row("100|137|maxvmem 1G|deleted_by bob", model.Cancelled, model.NoCause, "deleted by bob"),
		row("100|137|maxvmem 1G|deleted_by execd@n1", model.Failed, model.OutOfMemory, "ran out of memory"),
		row("100|137|deleted_by qmaster@head", model.Failed, model.OverLimit, atLimit),
		row("0|0|ru_wallclock 60|deleted_by execd@n1", model.Failed, model.OutOfTime, "ran out of time"),
		row("100|138|category -l s_rt=59,h_rt=99",
			model.Failed, model.OutOfSoftTime, "ran out of time at its soft limit, s_rt"),
		row("100|137|cpu 1.86s|category -l h_cpu=2",
			model.Failed, model.OverLimit, "used more CPU time than it asked for"),
		row("100|137|arid 3", model.Cancelled, model.NoCause, "killed, as by qdel or at the end of its reservation"),
		row("25|99", model.Unknown, model.Vanished, "rescheduled by exit 99; no later run is recorded"),
		row("27|0|start_time -/-", model.Failed, model.BadShell, "could not find its shell"),
		row("100 : after job|128", model.Failed, model.NoCause, "after job"),
		row("26|0", model.Failed, model.BadOutput, "could not open its output file"),
		row("28|0", model.Failed, model.BadWorkDir, "could not enter its working directory"),
		row("8 : in prolog|0|start_time -/-", model.Failed, model.LaunchFailed, "could not start: in prolog"),
		row("0|3|deleted_by bob@login", model.Cancelled, model.NoCause, "deleted by bob@login"),
		row("0|3|deleted_by NONE", model.Failed, model.BadExit, "exit 3"),
		row("37|137|deleted_by execd@n1", model.Failed, model.OverLimit, atLimit),
		row("44|137|deleted_by bob", model.Failed, model.OutOfTime, "ran out of time"),
		row("46|137|deleted_by bob", model.Failed, model.OutOfMemory, "ran out of memory"),
	)
}

func TestADetailExplainsOnlyARowInItsOwnState(t *testing.T) {
	errored := &model.Job{State: model.Errored, Cause: model.BadOutput, Why: "told"}
	pending := &model.Job{State: model.Pending, Cause: model.NoRoom, Why: "told"}
	for _, c := range []struct {
		described *model.Job
		row       model.State
		want      string
	}{
		{errored, model.Errored, "told"},
		{errored, model.Pending, "own"},
		{pending, model.Pending, "told"},
		{pending, model.Errored, "own"},
		{pending, model.Running, "own"},
		{&model.Job{State: model.Pending, Why: "told"}, model.Pending, "own"},
	} {
		got := ForTask(model.Detail{Job: c.described}, &model.Job{State: c.row, Why: "own"}).Job.Why
		if got != c.want {
			t.Errorf("a %s detail and a %s row: got %q, want %q", c.described.State, c.row, got, c.want)
		}
	}
}

func TestNodeStates(t *testing.T) {
	for instances, want := range map[string]model.NodeState{
		" a BP 0/0/4":                model.NodeIdle,
		" a BP 0/1/4":                model.NodeMixed,
		" a BP 0/4/4":                model.NodeFull,
		" a BP 0/1/4 a":              model.NodeFull,
		" a BP 0/0/4 d":              model.NodeDraining,
		" a BP 0/0/4 au":             model.NodeDown,
		" a BP 0/0/4 E\n b BP 0/0/4": model.NodeIdle,
		"":                           model.NodeUnknown,
	} {
		var out model.Listing
		err := ReadHosts(strings.NewReader("HOSTNAME ARCH LOAD\nn1 lx 0.1\n"+instances+"\n"), &out)
		if err != nil || len(out.Nodes) != 1 || out.Nodes[0].State != want {
			t.Errorf("%q: got %+v, %v; want %s", instances, out.Nodes, err, want)
		}
	}
}

func TestIDs(t *testing.T) {
	parsetest.CheckIDs(t, SplitID, map[string]parsetest.Split{
		"5":        {ID: "5", Base: "5", Shape: model.Single, Tasks: "1"},
		"5.7":      {ID: "5.7", Base: "5", Task: "7", Shape: model.Task, Tasks: "1"},
		"5.7-11:2": {ID: "5.7-11:2", Base: "5", Task: "7-11:2", Shape: model.Unstarted, Tasks: "3"},
		"5.1,4":    {ID: "5.1,4", Base: "5", Task: "1,4", Shape: model.Unstarted, Tasks: "2"},
	}, "", "a", "-5", "5_1", "5.srv", "a.1", "5.9-1")
}
