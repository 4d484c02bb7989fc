package gridengine

import (
	"cmp"
	"io"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// Nodes send their jobs' figures with each load report, which is this often unless a site says otherwise.
const loadReportEvery = 40 * time.Second

// readingOf takes a count of CPU seconds. It is left out until the node's first report.
func readingOf(cpuSeconds string) model.Reading {
	reading := model.Reading{Lag: loadReportEvery, EndedCPUTime: model.Some(time.Duration(0))}
	const mostSeconds = 1e9
	if seconds, ok := text.Float(cpuSeconds); ok && seconds >= 0 && seconds < mostSeconds {
		reading.CPUTime = model.Some(time.Duration(seconds * float64(time.Second)))
	}
	return reading
}

// ReadUseXML reads qstat -xml -j for the use of each running task. It gives them by job number and task, which is
// "1" for a job that is no array.
func ReadUseXML(r io.Reader) (map[model.Key]model.Reading, error) {
	readings := map[model.Key]model.Reading{}
	root, err := text.ReadXML(r, func(e *text.Element) (bool, error) {
		if e.Child("JB_job_number") == nil {
			return e.Name == "JB_env_list", nil
		}
		for _, number := range e.Child("JB_ja_tasks").Find("JAT_task_number") {
			readings[model.Key{Base: e.Get("JB_job_number"), Task: number.Text}] = taskReading(number.Parent)
		}
		return true, nil
	})
	if root != nil && root.Name == "unknown_jobs" {
		return nil, nil
	}
	return readings, cmp.Or(err, expectRoot(root, "detailed_job_info"))
}

// taskReading adds up the task's script, and the processes that a parallel job has started through the scheduler.
func taskReading(task *text.Element) model.Reading {
	sum := readingOf("")
	sum.MemoryKind = model.VirtualMemory
	for _, list := range append(task.Find("JAT_scaled_usage_list"), task.Find("PET_scaled_usage")...) {
		for _, name := range list.Find("UA_name") {
			value := name.Parent.Get("UA_value")
			switch name.Text {
			case "cpu":
				sum.CPUTime = sum.CPUTime.Plus(readingOf(value).CPUTime)
			case "vmem":
				if size := memory(value); size.Or(0) > 0 {
					sum.Memory = sum.Memory.Plus(size)
				}
			}
		}
	}
	return sum
}
