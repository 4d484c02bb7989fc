package pbs

import (
	"io"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

var resources = map[string]model.Resource{
	"walltime": model.WallTime,
	"ncpus":    model.CPUs,
	"ngpus":    model.GPUs,
	"mem":      model.Memory,
	"nodect":   model.Nodes,
}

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
	err := readRecords(r, idAfter("Queue:"), func(rec *record, _ ending) error {
		queues = append(queues, buildQueue(rec))
		return nil
	})
	return queues, err
}

func buildQueue(r *record) model.Queue {
	queue := model.Queue{Name: r.id, Routes: text.HasPrefixFold(r.get("queue_type"), "r")}
	switch {
	case !strings.EqualFold(r.get("started"), "true"):
		queue.State = model.QueueDisabled
		queue.RawState = "stopped"
	case !strings.EqualFold(r.get("enabled"), "true"):
		queue.State = model.QueueDisabled
		queue.RawState = "closed to new jobs"
	}
	for _, field := range r.fields {
		for _, limit := range limitsIn(field) {
			if limit.Resource == "" || limit.Value <= 0 {
				continue
			}
			limit.Owner = "queue " + queue.Name
			limit.Queue = queue.Name
			queue.Limits = append(queue.Limits, limit)
		}
	}
	return queue
}

func newLimit(resource model.Resource, per model.Per, value string) model.Limit {
	return model.Limit{Resource: resource, Per: per, Value: amount(resource, value)}
}

func limitsIn(field model.Field) []model.Limit {
	kind, name, _ := strings.Cut(field.Name, ".")
	switch kind {
	case "resources_max", "resources_min":
		limit := newLimit(resources[name], model.PerJob, field.Value)
		limit.Minimum = kind == "resources_min"
		return []model.Limit{limit}
	case "max_user_run":
		return []model.Limit{newLimit(model.RunningJobs, model.PerUser, field.Value)}
	case "max_running":
		return []model.Limit{newLimit(model.RunningJobs, model.InTotal, field.Value)}
	case "max_run":
		return listedLimits(model.RunningJobs, field.Value)
	case "max_run_res":
		return listedLimits(resources[name], field.Value)
	}
	return nil
}

// listedLimits reads "[u:PBS_GENERIC=1],[o:PBS_ALL=40]". Those on groups and projects are left out.
func listedLimits(resource model.Resource, list string) []model.Limit {
	var limits []model.Limit
	for entry := range strings.SplitSeq(list, ",") {
		who, value, _ := strings.Cut(strings.Trim(entry, "[] "), "=")
		if user, ok := strings.CutPrefix(who, "u:"); ok {
			limit := newLimit(resource, model.PerUser, value)
			limit.User = strings.TrimPrefix(user, "PBS_GENERIC")
			limits = append(limits, limit)
		} else if who == "o:PBS_ALL" {
			limits = append(limits, newLimit(resource, model.InTotal, value))
		}
	}
	return limits
}
