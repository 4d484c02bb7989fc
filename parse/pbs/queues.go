package pbs

import (
	"io"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

var resources = map[string]model.Resource{"walltime": model.WallTime, "ncpus": model.CPUs, "ngpus": model.GPUs, "mem": model.Memory, "nodect": model.Nodes}

func amount(resource model.Resource, value string) int64 {
	switch resource {
	case model.WallTime:
		return int64(text.Duration(value).Or(0) / time.Second)
	case model.Memory:
		return int64(size(value).Or(0))
	}
	return int64(text.Int(value).Or(0))
}

// ReadQueues reads qstat -Q -f.
func ReadQueues(r io.Reader) ([]model.Queue, error) {
	var queues []model.Queue
	err := readRecords(r, after("Queue:"), func(rec *record, _ ending) error {
		queue := model.Queue{Name: rec.id, Routes: strings.HasPrefix(strings.ToLower(rec.get("queue_type")), "r")}
		if !strings.EqualFold(rec.get("started"), "true") {
			queue.State, queue.RawState = model.QueueDisabled, "stopped"
		} else if !strings.EqualFold(rec.get("enabled"), "true") {
			queue.State, queue.RawState = model.QueueDisabled, "closed to new jobs"
		}
		for _, field := range rec.fields {
			for _, limit := range limitsIn(field) {
				if limit.Owner, limit.Queue = "queue "+queue.Name, queue.Name; limit.Resource != "" && limit.Value > 0 {
					queue.Limits = append(queue.Limits, limit)
				}
			}
		}
		queues = append(queues, queue)
		return nil
	})
	return queues, err
}

func limitsIn(field model.Field) []model.Limit {
	kind, name, _ := strings.Cut(field.Name, ".")
	resource := resources[name]
	switch kind {
	case "resources_max", "resources_min":
		return []model.Limit{{Resource: resource, Per: model.PerJob, Minimum: kind == "resources_min", Value: amount(resource, field.Value)}}
	case "max_user_run":
		return []model.Limit{{Resource: model.RunningJobs, Per: model.PerUser, Value: amount(model.RunningJobs, field.Value)}}
	case "max_running":
		return []model.Limit{{Resource: model.RunningJobs, Per: model.InTotal, Value: amount(model.RunningJobs, field.Value)}}
	case "max_run":
		resource = model.RunningJobs
	case "max_run_res":
	default:
		return nil
	}
	var limits []model.Limit
	for entry := range strings.SplitSeq(field.Value, ",") { // "[u:PBS_GENERIC=1],[o:PBS_ALL=40]"
		who, value, _ := strings.Cut(strings.Trim(entry, "[] "), "=")
		if user, ok := strings.CutPrefix(who, "u:"); ok {
			limits = append(limits, model.Limit{Resource: resource, Per: model.PerUser, User: strings.TrimPrefix(user, "PBS_GENERIC"), Value: amount(resource, value)})
		} else if who == "o:PBS_ALL" {
			limits = append(limits, model.Limit{Resource: resource, Per: model.InTotal, Value: amount(resource, value)})
		}
	}
	return limits
}
