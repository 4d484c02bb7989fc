package pbs

import (
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// Torque's server works the walltime out when it is asked, but hears of the rest only this often.
const torqueReportEvery = 45 * time.Second

// readingOf is what the job's node last reported. Its memory is the most that the job has held.
func readingOf(r *record, scheduler model.Scheduler) model.Reading {
	peak := size(r.get("resources_used.mem"))
	if peak.Or(0) == 0 {
		return model.Reading{} // until the first report, all figures are 0
	}
	reading := model.Reading{
		CPUTime: text.Duration(r.get("resources_used.cput")), EndedCPUTime: model.Some(time.Duration(0)),
		Memory: peak, MemoryKind: model.PeakResident,
	}
	if scheduler == model.Torque {
		reading.Lag = torqueReportEvery
	} else {
		reading.Ran = text.Duration(r.get("resources_used.walltime"))
	}
	return reading
}
