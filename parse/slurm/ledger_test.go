package slurm

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"hpcq/parse/internal/parsetest"
	"hpcq/parse/model"
)

// fromTable reads sacct -P. The rows have spaces between them, so a cell has "_" for its own.
func fromTable(t *testing.T, header, rows string) *model.Job {
	t.Helper()
	table := strings.NewReplacer(" ", "\n", "_by_", " by ", "None_", "None ").Replace(header+" "+rows) + "\n"
	var out model.Listing
	return parsetest.OnlyJob(t, &out, ReadTable(strings.NewReader(table), time.UTC, &out))
}

func TestExitCodesOfSacct(t *testing.T) {
	exited := func(t *testing.T, rows string) *model.Job { return fromTable(t, "JobID|State|ExitCode", rows) }
	parsetest.CheckMappings(t, exited,
		row("1|FAILED|1:0", model.Failed, model.BadExit, "exit 1"),
		row("1|FAILED|3:0", model.Failed, model.BadExit, "exit 3"),
		row("1|FAILED|4:0", model.Failed, model.BadExit, "exit 4 or 132 (illegal instruction)"),
		row("1|FAILED|9:0", model.Failed, model.BadExit, "exit 9 or 137 (killed)"),
		row("1|FAILED|127:0", model.Failed, model.BadExit, "exit 127 (command not found) or 255"),
		row("1|FAILED|137:0", model.Failed, model.BadExit, "exit 137 (killed)"),
		row("1|FAILED|0:9", model.Failed, model.Signalled, "killed (signal 9)"),
		row("1|FAILED|11:0 1.0|CANCELLED|0:11", model.Failed, model.BadExit, "exit 139 (segmentation fault)"),
		row("1|FAILED|11:0 1.0|CANCELLED|0:9", model.Failed, model.BadExit, "exit 11 or 139 (segmentation fault)"),
		row("1|FAILED|0:0 1.batch|FAILED|0:0", model.Failed, model.BadExit, "exit 128"),
	)
	if job := polled(t, record{fieldID: "1", fieldState: "FAILED", fieldExit: "9:0"}); job.ExitMayBeHigher {
		t.Errorf("the queue's code is doubted: %s", job.Why)
	}
}

func TestRunningOutOfMemory(t *testing.T) {
	const noMemory = "ran out of memory"
	used := func(t *testing.T, rows string) *model.Job {
		return fromTable(t, "JobID|State|ExitCode|ReqMem|MaxRSS", rows)
	}
	parsetest.CheckMappings(t, used,
		row("1|FAILED|1:0|1G| 1.0|OUT_OF_MEMORY|0:125||1M", model.Failed, model.OutOfMemory, noMemory),
		row("1|FAILED|0:9|100M| 1.batch|CANCELLED|0:9||411M", model.Failed, model.OutOfMemory, noMemory),
		row("1|FAILED|9:0|100M| 1.batch|FAILED|9:0||411M", model.Failed, model.OutOfMemory, noMemory),
		row("1|FAILED|1:0|100M| 1.0|CANCELLED_by_0|0:9||411M", model.Failed, model.OutOfMemory, noMemory),
		row("1|CANCELLED_by_0|0:0|100M| 1.batch|CANCELLED_by_0|0:9||411M", model.Failed, model.OutOfMemory, noMemory),
		row("1|COMPLETED|0:0|100M| 1.0|CANCELLED_by_0|0:9||411M",
			model.Completed, model.NoCause, "one of its steps ran out of memory"),

		row("1|FAILED|0:9|100M| 1.batch|CANCELLED|0:9||99M", model.Failed, model.Signalled, "killed (signal 9)"),
		row("1|FAILED|1:0|100M| 1.batch|FAILED|1:0||411M", model.Failed, model.BadExit, "exit 1"),
		row("1|COMPLETED|0:0|100M| 1.batch|COMPLETED|0:0||411M", model.Completed, model.NoCause, ""),
		row("1|CANCELLED_by_7|0:9|100M| 1.batch|CANCELLED|0:9||411M", model.Cancelled, model.NoCause, ""),
		row("1|TIMEOUT|0:9|100M| 1.batch|CANCELLED|0:9||411M", model.Failed, model.OutOfTime, "ran out of time"),
		row("1|NODE_FAIL|1:0|1G| 1.0|OUT_OF_MEMORY|0:125||1M", model.Failed, model.NodeFailed, "its node failed"),
	)
}

func TestThePeakIsTheSumOfWhatRanTogether(t *testing.T) {
	const (
		totals = "JobID|State|Start|End|MaxRSS|TRESUsageInTot"
		job    = "1|COMPLETED|100|200|| 1.batch|COMPLETED|100|200|10M|cpu=00:00:01,mem=10M,vmem=9G "
	)
	for _, c := range []struct{ header, rows, want string }{
		{totals, job + "1.0|COMPLETED|100|150|100M|mem=400M", "410M false"},
		{totals, job + "1.0|COMPLETED|100|150|1M|mem=400M 1.1|COMPLETED|150|200|1M|mem=200M", "410M false"},
		{totals, job + "1.0|COMPLETED|100|151|1M|mem=400M 1.1|COMPLETED|150|200|1M|mem=200M", "610M false"},
		{totals, job + "1.0|COMPLETED|100|100|1M|mem=400M 1.1|COMPLETED|100|200|1M|mem=200M", "410M false"},
		{"JobID|NTasks|AveRSS|MaxRSS", "1||| 1.0|4|100M|150M", "400M false"},
		{"JobID|NTasks|MaxRSS", "1|| 1.0|1|150M", "150M false"},
		{"JobID|NTasks|MaxRSS", "1|| 1.0|4|150M", "150M true"},
		{"JobID|AllocCPUS|MaxRSS", "1|4| 1.0|4|150M", "150M true"},
		{"JobID|AllocCPUS|MaxRSS", "1|4| 1.batch|4|150M", "150M false"},
	} {
		job := fromTable(t, c.header, c.rows)
		if got := fmt.Sprint(job.PeakMemory.Or(0), job.PeakIsOfOneTask); got != c.want {
			t.Errorf("%s: got %s, want %s", c.rows, got, c.want)
		}
	}
}

func TestEndsThatHaveAnothersState(t *testing.T) {
	ended := func(t *testing.T, cells string) *model.Job {
		return fromTable(t, "JobID|State|ExitCode|NodeList|Submit|End|Elapsed|Timelimit|ReservationId", "1|"+cells)
	}
	parsetest.CheckMappings(t, ended,
		row("FAILED|1:0|None_assigned|100|100|0:00|10:00|", model.Failed, model.Rejected, rejected.why),
		row("FAILED|1:0|c1|100|100|0:00|10:00|", model.Failed, model.BadExit, "exit 1"),
		row("TIMEOUT|0:0|c1|100|200|1:16|10:00|43", model.Failed, model.ReservationEnded, reservationEnded.why),
		row("TIMEOUT|0:0|c1|100|200|1:16|10:00|", model.Failed, model.OverLimit, stoppedEarly.why),
		row("TIMEOUT|0:0|c1|100|800|10:04|10:00|43", model.Failed, model.OutOfTime, "ran out of time"),
	)
	listed := polled(t, record{
		fieldID: "1", fieldState: "FAILED", fieldReason: "BadConstraints", fieldExit: "0:1",
		fieldSubmit: "100", fieldStart: "100", fieldEnd: "100",
	})
	if listed.Why != rejected.why+": no node has what it asks for" || listed.Signal.Known() || listed.Started.Known() {
		t.Errorf("got %+v", listed)
	}
}

func TestRealExits(t *testing.T) {
	const printed = `{"jobs": [
		{"job_id": 1, "array": {"job_id": 0, "task_id": {"set": false, "number": 0}}, "time": {"end": 200},
			"exit_code": {"return_code": {"set": true, "infinite": false, "number": 137}}},
		{"job_id": 9, "array": {"job_id": 2, "task_id": {"set": true, "number": 0}}, "time": {"end": 200},
			"exit_code": {"return_code": {"set": true, "number": 9}}},
		{"job_id": 3, "array": {"job_id": 0, "task_id": null}, "time": {"end": 200}, "exit_code": {"return_code": 0}},
		{"job_id": 4, "time": {"end": 100}, "exit_code": {"return_code": 137}},
		{"job_id": 6, "het": {"job_id": 5, "job_offset": 1}, "time": {"end": 200}, "exit_code": {"return_code": 137}}]}`
	const either = "exit 9 or 137 (killed)"
	for id, want := range map[string]string{
		"1": "exit 137 (killed)", "2_0": "exit 9", "3": either, "4": either, "5+1": "exit 137 (killed)", "7": either,
	} {
		job := fromTable(t, "JobID|State|ExitCode|End", id+"|FAILED|9:0|200")
		err := ReadRealExits(strings.NewReader(printed), []*model.Job{job})
		if err != nil || job.Why != want || job.ExitMayBeHigher != (want == either) {
			t.Errorf("%s: got %q, %v; want %q", id, job.Why, err, want)
		}
	}
}

func TestEarlierRuns(t *testing.T) {
	printed := strings.Repeat("H"+string(sep), len(runColumns(true))) + "\n"
	for _, run := range [][5]string{
		{"7", "bob", "FAILED", "100"},
		{"7", "alice", "NODE_FAIL", "200", "c2"},
		{"7", "alice", "REQUEUED", "300"},
		{"7", "alice", "PREEMPTED", "400"},
		{"7", "alice", "COMPLETED", "500"},
		{"8_1", "alice", "FAILED", "100"},
		{"8_2", "alice", "REQUEUED", "100"},
		{"8_2", "alice", "PENDING", "150"},
		{"9", "alice", "FAILED", "100"},
		{"9", "alice", "FAILED", "90000000"},
	} {
		rec := record{
			fieldID: run[0], fieldUser: run[1], fieldState: run[2], fieldFailedNode: run[4], fieldHosts: "c[1-2]",
			fieldSubmit: run[3], fieldStart: run[3], fieldEnd: run[3], fieldElapsed: "00:00:36",
		}
		for _, column := range runColumns(true) {
			printed += rec[column.field] + string(sep)
		}
		printed += "\n"
	}
	runs, err := ReadEarlierRuns(strings.NewReader(printed), sep, true)
	var got []string
	for _, run := range runs {
		got = append(got, strings.TrimSpace(run.Job.ID+" "+run.Job.Why+" "+run.FailedNode))
		if endsAtRequeue := run.Job.RawState == "REQUEUED"; run.Job.Elapsed.Known() == endsAtRequeue {
			t.Errorf("a run that is %s took %q", run.Job.RawState, run.Job.Elapsed)
		}
	}
	const want = "8_2 requeued; 7 its node failed c2; 7 requeued; 7 gave way to a job of higher priority"
	if err != nil || strings.Join(got, "; ") != want {
		t.Errorf("got %q, %v", got, err)
	}
}
