package listing

import (
	"fmt"
	"strings"

	"hpcq/parse/model"
)

// QueueLoad is a queue with its nodes and jobs added up.
type QueueLoad struct {
	model.Queue
	Capacity
	Work
}

// LimitTexts describes the queue's limits briefly.
func (q *QueueLoad) LimitTexts() []string {
	var texts []string
	for _, limit := range q.Limits {
		texts = append(texts, limitText(limit))
	}
	if q.QOS != "" {
		texts = append(texts, "QOS "+q.QOS)
	}
	return texts
}

func limitText(limit model.Limit) string {
	bound := "max "
	if limit.Minimum {
		bound = "min "
	}
	text := bound + limit.Resource.Amount(limit.Value)
	switch {
	case limit.User != "":
		return text + " for " + limit.User
	case limit.Per != model.PerJob:
		return text + " " + string(limit.Per)
	}
	return text
}

// QueueLoads adds up one cluster's queues. A job that may run in several is counted in each.
func QueueLoads(queues []model.Queue, nodes []model.Node, jobs []*model.Job, now model.Time) []*QueueLoad {
	loads := make([]*QueueLoad, len(queues))
	byName := map[string]*QueueLoad{}
	for i, queue := range queues {
		loads[i] = &QueueLoad{Queue: queue, Capacity: queueCapacity(queue, nodes)}
		byName[queue.Name] = loads[i]
	}
	for _, job := range jobs {
		for destination := range strings.SplitSeq(job.Queue, ",") {
			name, _, _ := strings.Cut(destination, "@") // it may name a host too
			if load := byName[name]; load != nil {
				load.AddJob(job, now)
			}
		}
		if waitsForAnyQueue := job.Queue == "" && job.State.Waiting(); !waitsForAnyQueue {
			continue
		}
		for _, load := range loads {
			if load.State == model.QueueUp {
				load.AddJob(job, now)
			}
		}
	}
	return loads
}

func queueCapacity(queue model.Queue, nodes []model.Node) Capacity {
	var capacity Capacity
	if queue.Routes {
		return capacity
	}
	for _, node := range model.NodesOf(queue.Name, nodes) {
		capacity.Add(node, queue.Name)
	}
	if queue.State != model.QueueUp {
		capacity.Free = model.Resources{}
	}
	return capacity
}

var queueTones = map[model.QueueState]model.State{
	model.QueueUp:       model.Running,
	model.QueueDisabled: model.Pending,
	model.QueueError:    model.Errored,
}

// QueueColumns are the columns of queues.
func (tc TableContext) QueueColumns() []Column[*QueueLoad] {
	return []Column[*QueueLoad]{
		{Title: "QUEUE", Text: func(q *QueueLoad) string { return q.Name }},
		ClusterColumn(tc, func(q *QueueLoad) string { return q.Cluster }),
		{
			Title: "STATE",
			Text:  func(q *QueueLoad) string { return withGlyph(queueTones[q.State], q.State.String()) },
			State: func(q *QueueLoad) model.State { return queueTones[q.State] },
		},
		{
			Title: "NODES UP", Drop: 5, Right: true,
			Text: func(q *QueueLoad) string { return outOf(q.Nodes-q.NodesDown, q.Nodes) },
		},
		{
			Title: "FREE CPU", Right: true,
			Text: func(q *QueueLoad) string { return outOf(q.Free.CPUs, q.Total.CPUs) },
		},
		{
			Title: "FREE GPU", Drop: 1, Right: true,
			Text: func(q *QueueLoad) string { return outOf(q.Free.GPUs, q.Total.GPUs) },
		},
		{Title: "RUN", Right: true, Text: func(q *QueueLoad) string { return countText(q.Counts[model.Running]) }},
		{Title: "WAIT", Right: true, Text: func(q *QueueLoad) string { return countText(q.Waiting()) }},
		{Title: "OLDEST WAIT", Drop: 6, Right: true, Text: func(q *QueueLoad) string { return spanText(q.OldestWait) }},
		{
			Title: "LIMITS", Drop: 3, Min: 8,
			Text: func(q *QueueLoad) string { return strings.Join(q.LimitTexts(), ", ") },
		},
	}
}

func outOf(some, total int) string {
	if total == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", some, total)
}
