package slurm

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"hpcq/parse/internal/parsetest"
	"hpcq/parse/model"
)

func TestJoinedReasonsNeverSpeakForAllTheTasks(t *testing.T) {
	const (
		held      = "some tasks of the array are held; others: "
		errored   = "some tasks of the array will not start; others: "
		throttled = "runs only a few tasks at a time"
		down      = "the nodes it needs are down or reserved"
		sentence  = "Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority partitions"
		barred    = "Job's QOS not permitted to use this partition (narrow allows normal,high not long)"
	)
	parsetest.CheckMappings(t, waitingFor,
		row("JobArrayTaskLimit,JobHeldUser", model.Pending, model.Mixed, held+throttled),
		row("JobHeldAdmin,None,JobArrayTaskLimit", model.Pending, model.Mixed, held+throttled),
		row("None,JobHeldUser", model.Pending, model.Mixed, held+"pending"),
		row("JobHeldUser,None", model.Pending, model.Mixed, held+"pending"),
		row("JobHeldUser,SomeLaterCode", model.Pending, model.Mixed, held+"pending"),
		row("ReqNodeNotAvail, May be reserved for other job,JobHeldUser", model.Pending, model.Mixed, held+down),
		row("ReqNodeNotAvail, UnavailableNodes:a[1,3],b,JobHeldUser", model.Pending, model.Mixed, held+down),
		row(sentence+",JobHeldUser", model.Pending, model.Mixed, held+down),
		row("JobHeldUser,"+sentence, model.Pending, model.Mixed, held+down),
		row(barred+",JobHeldUser", model.Held, model.Mixed,
			"some tasks of the array are held, and some will not start"),
		row("launch failed requeued held,JobArrayTaskLimit", model.Pending, model.Mixed, errored+throttled),
		row("Dependency,DependencyNeverSatisfied", model.Pending, model.Mixed, errored+"waits for another job"),
		row("JobArrayTaskLimit,Jo", model.Pending, model.Mixed,
			"some tasks of the array may be held; others: "+throttled),
		row("PartitionTimeLimit,JobHeldUser", model.Held, model.Mixed,
			"some tasks of the array are held, and some will not start"),
		row("JobHeldUser,JobHeldAdmin", model.Held, model.Mixed,
			"its tasks have different reasons; for some: held by its owner"),

		row("None,JobArrayTaskLimit", model.Pending, model.Throttled, throttled),
		row("JobArrayTaskLimit,Priority,None", model.Pending, model.Throttled, throttled),
		row("ReqNodeNotAvail, UnavailableNodes:a,b", model.Pending, model.NodesDown, down),
		row(barred, model.Errored, model.NotAllowed, "its QOS may not use this queue"),
	)
	parsetest.CheckMappings(t, described,
		row("REQUEUE_HOLD|job requeued in held state,Priority", model.Pending, model.Mixed,
			held+"other jobs are ahead of it"),
	)
}

func taskLine(id, state, reason string) string {
	return strings.Join([]string{id, state, reason, "(null)", recordEnd + "\n"}, string(sep))
}

func TestTasksAreGroupedByArrayStateAndReason(t *testing.T) {
	input := taskLine("JOBID", "STATE", "REASON")
	for _, task := range []string{
		"7_1 RUNNING None", "7_9 PENDING JobHeldUser", "7_5 PENDING JobHeldUser", "7_4 PENDING JobHeldUser",
		"7_2 PENDING JobArrayTaskLimit", "7_3 PENDING JobArrayTaskLimit", "7_6 PENDING JobArrayTaskLimit",
		"8_0 PENDING JobHeldUser", "8_1 PENDING launch failed requeued held", "8_x PENDING None",
	} {
		cells := strings.SplitN(task, " ", 3)
		input += taskLine(cells[0], cells[1], cells[2])
	}
	var out model.Listing
	err := ReadTasks(strings.NewReader(input), sep, &out)
	got := idsAndStates(&out)
	const want = "7_1 running; 7_[4-5,9] held; 7_[2-3,6] pending; 8_0 held; 8_1 errored"
	if got != want || err != nil || out.Unreadable != 1 {
		t.Errorf("got %q, %v, with %d unreadable", got, err, out.Unreadable)
	}
}

func manyTasks(count int) *strings.Reader {
	var text strings.Builder
	text.WriteString(taskLine("JOBID", "STATE", "REASON") + taskLine("7_0", "PENDING", "JobHeldUser"))
	for task := 1; task < count; task++ {
		text.WriteString(taskLine(fmt.Sprint("7_", task), "PENDING", "JobArrayTaskLimit"))
	}
	return strings.NewReader(text.String())
}

func readAgain(t testing.TB, input *strings.Reader) {
	_, _ = input.Seek(0, io.SeekStart)
	var out model.Listing
	if err := ReadTasks(input, sep, &out); err != nil || len(out.Jobs) != 2 {
		t.Fatalf("got %d jobs, %v", len(out.Jobs), err)
	}
}

func TestReadingTasksAllocatesByRangesAndNotByTasks(t *testing.T) {
	input := manyTasks(50_000)
	if allocations := testing.AllocsPerRun(1, func() { readAgain(t, input) }); allocations > 200 {
		t.Errorf("got %v allocations", allocations)
	}
}

func BenchmarkAMillionTasks(b *testing.B) {
	input := manyTasks(1_000_000)
	b.ReportAllocs()
	for b.Loop() {
		readAgain(b, input)
	}
}
