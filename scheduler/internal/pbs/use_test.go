package pbs

import (
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
)

func TestThePollHasTheUseOfRunningJobsAlone(t *testing.T) {
	_, runner := bt.Answering(bt.Recording(t, "openpbs/qstat-f-w-t-u.txt"))
	out := model.Listing{Readings: map[model.Key]model.Reading{}}
	bt.Same(t, "error", New(runner, model.PBS).Jobs(t.Context(), backend.Query{}, &out), nil)
	var first model.Reading
	for _, job := range out.Jobs {
		reading, isRead := out.Readings[job.Key()]
		bt.Same(t, job.ID+" has a reading", isRead, job.State == model.Running && job.Shape != model.Whole)
		if isRead && !first.Memory.Known() {
			first = reading
		}
	}
	none := model.Some(time.Duration(0))
	bt.Same(t, "the first", first, model.Reading{
		CPUTime: none, EndedCPUTime: none, Ran: model.Some(148 * time.Second),
		Memory: model.Some(model.Bytes(6008 << 10)), MemoryKind: model.PeakResident,
	})
}
