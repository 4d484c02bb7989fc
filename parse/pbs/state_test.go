package pbs

import (
	"strings"
	"testing"
	"time"

	"hpcq/parse/internal/parsetest"
	"hpcq/parse/model"
)

var row = parsetest.Maps

const (
	waiting   = "waits to be scheduled"
	neverRan  = "deleted before it ran"
	noTime    = "ran out of time"
	noMemory  = "ran out of memory"
	overCPU   = "used more CPU than it asked for"
	noRoom    = "waits for free resources"
	overtaken = "other jobs are ahead of it"
)

// fromPBS reads "id state|name = value|…" as the text of qstat -f.
func fromPBS(t *testing.T, input string) *model.Job {
	t.Helper()
	id, attributes, _ := strings.Cut(input, " ")
	attributes = strings.ReplaceAll("|job_state = "+attributes+"|queue = q|mtime = 1700000000", "|", "\n    ")
	var out model.Listing
	err := ReadJobs(strings.NewReader("Job Id: "+id+attributes+"\n\n"), Options{Zone: time.UTC}, &out)
	return parsetest.OnlyJob(t, &out, err)
}

// fromTorque reads the same as the XML of qstat -x.
func fromTorque(t *testing.T, input string) *model.Job {
	t.Helper()
	id, attributes, _ := strings.Cut(input, " ")
	job := "<Job_Id>" + id + "</Job_Id>"
	for attribute := range strings.SplitSeq("job_state = "+attributes, "|") {
		name, value, _ := strings.Cut(attribute, " = ")
		job += "<" + name + ">" + value + "</" + name + ">"
	}
	var out model.Listing
	err := ReadXML(strings.NewReader("<Data><Job>"+job+"</Job></Data>"), Options{Zone: time.UTC}, &out)
	return parsetest.OnlyJob(t, &out, err)
}

func TestStatesOfBothFamilies(t *testing.T) {
	rows := []parsetest.Mapping{
		row("1 R", model.Running, model.NoCause, ""),
		row("1 r", model.Running, model.NoCause, ""),
		row("1 E", model.Running, model.Leaving, "finishing"),
		row("1[] B", model.Running, model.NoCause, "the array has begun"),
		row("1 S", model.Suspended, model.NoCause, "paused by an admin or for another job"),
		row("1 U", model.Suspended, model.NoCause, "paused while its workstation is in use"),
		row("1 W", model.Pending, model.StartsLater, "set to start later"),
		row("1 T", model.Pending, model.NoCause, "being moved to another queue"),
		row("1 Q", model.Pending, model.NoCause, waiting),
		row("1 M", model.Unknown, model.NoCause, "moved to another server"),
		row("1 Z", model.Unknown, model.NoCause, ""),

		row("1 H", model.Held, model.UserHold, "on hold"),
		row("1 H|Hold_Types = us|depend = afterok:4", model.Held, model.UserHold, "held by its owner"),
		row("1 H|Hold_Types = s|depend = afterok:4", model.Held, model.WaitsForJob, "waits for 4"),
		row("1 H|Hold_Types = s|substate = 22", model.Held, model.WaitsForJob, "waits for another job"),
		row("1 H|Hold_Types = s|depend = beforeok:4", model.Held, model.AdminHold, "held by an admin or the server"),
		row("1 H|Hold_Types = o", model.Held, model.AdminHold, "held by an admin or the server"),
		row("1 H|Hold_Types = u|comment = job held, too many failed attempts to run",
			model.Errored, model.LaunchFailed, "held after too many failed starts"),
	}
	parsetest.CheckMappings(t, fromPBS, rows...)
	parsetest.CheckMappings(t, fromTorque, rows...)
}

func commented(t *testing.T, comment string) *model.Job {
	t.Helper()
	return fromPBS(t, "1 Q|comment = "+comment)
}

func TestCommentsOfAWaitingJob(t *testing.T) {
	const short = "Insufficient amount of resource: "
	parsetest.CheckMappings(t, commented,
		row("Job run at Mon: over the limit", model.Pending, model.NoCause, waiting),
		row("Not Running: Something new.", model.Pending, model.UnknownReason, "Something new"),
		row("Not Running: Queue not started.", model.Pending, model.QueueStopped, "its queue is stopped"),
		row("Not Running: Running subjobs limit", model.Pending, model.Throttled, "runs only a few tasks at a time"),
		row("Not Running: User at job limit.", model.Pending, model.UsageLimit, "User at job limit"),
		row("Not Running: "+short+"host", model.Pending, model.NoRoom, noRoom),
		row("Not Running: Not enough free nodes", model.Pending, model.NoRoom, noRoom),
		row("Not Running: No available resources on nodes", model.Pending, model.NoRoom, noRoom),
		row("Not Running: Would conflict with top job", model.Pending, model.OthersAhead, overtaken),
		row("Not Running: Would break strict order", model.Pending, model.OthersAhead, overtaken),
		row("Not Running: Draining system", model.Pending, model.OthersAhead, overtaken),
		row("Not Running: Crosses dedicated time",
			model.Pending, model.NodesDown, "would run into a maintenance window"),
		row("Not Running: "+short+"ncpus (R: 8 A: 2 T: 16)", model.Pending, model.NoRoom, "needs 8 CPUs; 2 of 16 free"),
		row("Not Running: "+short+"fpga (R: 2 A: 0 T: 4)", model.Pending, model.NoRoom, "needs 2 fpga; 0 of 4 free"),
		row("Can Never Run: "+short+"ngpus (R: 8 A: 2 T: 4)",
			model.Errored, model.NeverFits, "needs 8 GPUs; only 4 exist"),
		row("Can Never Run: Over the limit.", model.Errored, model.NeverFits, "can never run: Over the limit"),
	)
}

func TestOnlyAUsageLimitIsABudget(t *testing.T) {
	for comment, want := range map[string]model.LimitKind{
		"Not Running: project at its budget limit":   model.BudgetLimit,
		"Not Running: user at job limit":             model.OtherLimit,
		"Can Never Run: project at its budget limit": model.OtherLimit,
	} {
		if got := commented(t, comment).LimitKind; got != want {
			t.Errorf("%s: got %d, want %d", comment, got, want)
		}
	}
}

func TestOutcomesOfPBS(t *testing.T) {
	const (
		exit       = "1 F|Exit_status = "
		hadMemory  = "|Resource_List.mem = 100mb|resources_used.mem = "
		reserved   = exit + "271|substate = 91|queue = R5|reserve_ID = R5.head|comment = run and terminated by "
		terminated = exit + "271|Resource_List.walltime = 60|resources_used.walltime = "
	)
	parsetest.CheckMappings(t, fromPBS,
		row(exit+"0", model.Completed, model.NoCause, ""),
		row(exit+"1", model.Failed, model.BadExit, "exit 1"),
		row(exit+"256", model.Failed, model.BadExit, "exit 256"),
		row(exit+"267", model.Failed, model.Signalled, "segmentation fault (signal 11)"),
		row(exit+"-1", model.Failed, model.LaunchFailed, "could not be started (code -1)"),
		row(exit+"-11", model.Failed, model.LaunchFailed, "could not be started (code -11)"),
		row(exit+"-20", model.Failed, model.NodeFailed, "its node failed"),
		row(exit+"-24", model.Failed, model.OverLimit, overCPU),
		row(exit+"-25", model.Failed, model.OverLimit, overCPU),
		row(exit+"-26", model.Failed, model.OutOfMemory, noMemory),
		row(exit+"-27", model.Failed, model.OutOfMemory, noMemory),
		row(exit+"-28", model.Failed, model.OverLimit, overCPU),
		row(exit+"-29|substate = 91", model.Failed, model.OutOfTime, noTime),
		row(terminated+"60", model.Failed, model.OutOfTime, noTime),
		row(terminated+"59", model.Failed, model.Signalled, "terminated (signal 15)"),
		row(exit+"1|comment = run and exceeded resource walltime", model.Failed, model.OutOfTime, noTime),
		row(exit+"271|substate = 91", model.Cancelled, model.NoCause, ""),
		row(exit+"271|comment = run and terminated", model.Cancelled, model.NoCause, ""),
		row(exit+"0|Stageout_status = 0", model.Failed, model.BadOutput, "ran, but its output could not be delivered"),
		row(exit+"1|substate = 93", model.Failed, model.BadExit, "exit 1"),

		row(exit+"137"+hadMemory+"411mb", model.Failed, model.OutOfMemory, noMemory),
		row(exit+"265"+hadMemory+"100mb", model.Failed, model.OutOfMemory, noMemory),
		row(exit+"137"+hadMemory+"50mb", model.Failed, model.BadExit, "exit 137 (killed)"),
		row(exit+"1"+hadMemory+"411mb", model.Failed, model.BadExit, "exit 1"),
		row(reserved+"root@head",
			model.Failed, model.ReservationEnded, "stopped by the server, as when its reservation R5 ends"),
		row(reserved+"alice@head", model.Cancelled, model.NoCause, ""),

		row("1 F|substate = 91", model.Cancelled, model.NoCause, neverRan),
		row("1 F|substate = 92",
			model.Cancelled, model.NoCause, "dropped by the server, as when no queue will take it"),
		row("1 F|substate = 92|depend = afterok:4",
			model.Cancelled, model.NoCause, "deleted, since its dependency could not be met"),
		row("1 F|substate = 92|stime = 1700000000", model.Unknown, model.Vanished, "finished, with no exit status"),
		row("1 F", model.Unknown, model.Vanished, "finished, with no exit status"),

		row("1[2] X|Exit_status = 0", model.Cancelled, model.NoCause, neverRan),
		row("1[2] X|Exit_status = 0|array_index = 2", model.Completed, model.NoCause, ""),
		row("1[2] X|Exit_status = 0|exec_host = n/0", model.Completed, model.NoCause, ""),
		row("1[] F|Exit_status = 1|substate = 93", model.Failed, model.NoCause, "some of its tasks failed"),
	)
}

func TestOutcomesOfTorque(t *testing.T) {
	const exit = "1 C|exit_status = "
	parsetest.CheckMappings(t, fromTorque,
		row(exit+"0", model.Completed, model.NoCause, ""),
		row(exit+"2", model.Failed, model.BadExit, "exit 2"),
		row(exit+"265", model.Failed, model.Signalled, "killed (signal 9)"),
		row(exit+"271", model.Cancelled, model.NoCause, ""),
		row(exit+"-10", model.Failed, model.OutOfMemory, noMemory),
		row(exit+"-11", model.Failed, model.OutOfTime, noTime),
		row(exit+"-12", model.Failed, model.OverLimit, overCPU),
		row(exit+"-29", model.Failed, model.LaunchFailed, "could not be started (code -29)"),
		row("1[2] C|exit_status = 0", model.Completed, model.NoCause, ""),
		row("1 C", model.Cancelled, model.NoCause, neverRan),
		row("1 C|start_time = 1700000000", model.Unknown, model.Vanished, "finished, with no exit status"),
		row("1 C|queue = q", model.Unknown, model.Vanished, "finished; this listing does not say how"),
	)
}

func TestNodeStates(t *testing.T) {
	for want, spellings := range map[model.NodeState]string{
		model.NodeIdle:     "free sleep time-shared",
		model.NodeFull:     "job-busy job-exclusive job-sharing resv-exclusive busy reserve",
		model.NodeDraining: "offline maintenance job-busy,offline offline,provisioning",
		model.NodeDown:     "down state-unknown unknown Stale unresolvable offline,down",
		model.NodeUnknown:  "dreaming initializing provisioning wait-provisioning",
	} {
		for raw := range strings.FieldsSeq(spellings) {
			var out model.Listing
			err := ReadNodes(strings.NewReader("n1\n     state = "+raw+"\n     np = 4\n\n"), time.UTC, &out)
			if err != nil || len(out.Nodes) != 1 || out.Nodes[0].State != want {
				t.Errorf("%s: got %+v, %v; want %s", raw, out.Nodes, err, want)
			}
		}
	}
}

func TestIDs(t *testing.T) {
	parsetest.CheckIDs(t, SplitID, map[string]parsetest.Split{
		"12":          {ID: "12", Base: "12", Shape: model.Single, Tasks: "1"},
		"12.srv.org":  {ID: "12.srv.org", Base: "12", Shape: model.Single, Tasks: "1"},
		"12[3].srv":   {ID: "12[3].srv", Base: "12", Task: "3", Shape: model.Task, Tasks: "1"},
		"12[3].head*": {ID: "12[3]", Base: "12", Task: "3", Shape: model.Task, Tasks: "1"},
		"12[4-6]":     {ID: "12[4-6]", Base: "12", Task: "4-6", Shape: model.Unstarted, Tasks: "3"},
		"12[].srv":    {ID: "12[].srv", Base: "12", Shape: model.Whole},
	}, "", "a", "-12", "12_3", "12.3", "12.", "12.1-9:2", "12[3", "12[a]", "12[6-4]")
}

func TestVnodesAreThoseThatTheHostsDoNotName(t *testing.T) {
	for placed, want := range map[string]model.HostList{
		"head/0|exec_vnode = (n1:ncpus=1+n2[0]:mem=1gb)+(n1:ncpus=1)": "n[1-2]",
		"n1.site/0|exec_vnode = (n1[0]:ncpus=1+n1[1]:ncpus=1)":        "",
		"head/0": "",
	} {
		if got := fromPBS(t, "1 R|exec_host = "+placed).Vnodes; got != want {
			t.Errorf("%s: got %q, want %q", placed, got, want)
		}
	}
}
