package pbs

import (
	"io"
	"slices"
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
	"procct":   model.CPUs, // Torque's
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
	for _, limit := range slices.Concat(sizeLimits(r), runLimits(r)) {
		if isBuiltIn(limit.Resource) || limit.Resource == model.RunningJobs {
			limit.Owner = "queue " + queue.Name
			limit.Queue = queue.Name
			queue.Limits = append(queue.Limits, limit)
		}
	}
	if reservationQueue.MatchString(queue.Name) {
		queue.Allotment = &model.Allotment{
			Size: resourcesUnder(r, "resources_available"), Used: resourcesUnder(r, "resources_assigned"),
		}
	}
	return queue
}

func resourcesUnder(r *record, attribute string) model.Resources {
	return model.Resources{
		CPUs:   text.Int(r.get(attribute + ".ncpus")).Or(0),
		GPUs:   text.Int(r.get(attribute + ".ngpus")).Or(0),
		Memory: size(r.get(attribute + ".mem")).Or(0),
	}
}

func sizeLimits(r *record) []model.Limit {
	var limits []model.Limit
	for _, field := range r.fields {
		kind, name, _ := strings.Cut(field.Name, ".")
		resource, value, isAmount := measure(name, field.Value)
		if isAmount && value > 0 && (kind == "resources_max" || kind == "resources_min") {
			isMinimum := kind == "resources_min"
			limits = append(limits, model.Limit{
				Resource: resource, Per: model.PerJob, Minimum: isMinimum, Value: value,
			})
		}
	}
	return limits
}

// runLimits leaves out those on groups and projects.
func runLimits(r *record) []model.Limit {
	var limits []model.Limit
	for _, limit := range entityLimits(r) {
		if limit.stage == onRunning && (limit.entity == userEntity || limit.entity == allEntity) {
			per := perEntity[limit.entity]
			limits = append(limits, model.Limit{
				Resource: limit.resource, Per: per, Value: limit.value, User: limit.name,
			})
		}
	}
	return limits
}
