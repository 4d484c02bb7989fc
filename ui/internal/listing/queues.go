package listing

import (
	"fmt"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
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
		text := pick.If(limit.Minimum, "min ", "max ") + limit.Resource.Amount(limit.Value)
		if limit.User != "" {
			text += " for " + limit.User
		} else if limit.Per != model.PerJob {
			text += " " + string(limit.Per)
		}
		texts = append(texts, text)
	}
	if q.QOS != "" {
		texts = append(texts, "QOS "+q.QOS)
	}
	return texts
}

// QueueLoads adds up one cluster's queues. A job that may run in several is counted in each.
func QueueLoads(queues []model.Queue, nodes []model.Node, jobs []*model.Job, now model.Time) []*QueueLoad {
	loads, byName := make([]*QueueLoad, len(queues)), map[string]*QueueLoad{}
	for i, queue := range queues {
		loads[i] = &QueueLoad{Queue: queue}
		for _, node := range model.NodesOf(queue.Name, nodes) {
			if !queue.Routes {
				loads[i].Add(node, queue.Name)
			}
		}
		if byName[queue.Name] = loads[i]; queue.State != model.QueueUp {
			loads[i].Free = model.Resources{}
		}
	}
	for _, job := range jobs {
		for name := range strings.SplitSeq(job.Queue, ",") {
			if name, _, _ = strings.Cut(name, "@"); byName[name] != nil {
				byName[name].add(job, now)
			}
		}
		if job.Queue == "" && job.State.Waiting() {
			for _, load := range loads {
				if load.State == model.QueueUp {
					load.add(job, now)
				}
			}
		}
	}
	return loads
}

// QueueColumns are the columns of queues.
func (s TableContext) QueueColumns() []Column[*QueueLoad] {
	tones := map[model.QueueState]model.State{model.QueueUp: model.Running, model.QueueDisabled: model.Pending, model.QueueError: model.Errored}
	freeOf := func(free, total int) string {
		if total == 0 {
			return ""
		}
		return fmt.Sprintf("%d/%d", free, total)
	}
	return []Column[*QueueLoad]{
		{Title: "QUEUE", Text: func(q *QueueLoad) string { return q.Name }},
		ClusterColumn(s, func(q *QueueLoad) string { return q.Cluster }),
		{Title: "STATE", Text: func(q *QueueLoad) string { return theme.Glyph(tones[q.State]) + " " + q.State.String() }, State: func(q *QueueLoad) model.State { return tones[q.State] }},
		{Title: "NODES UP", Drop: 5, Right: true, Text: func(q *QueueLoad) string { return freeOf(q.Nodes-q.NodesDown, q.Nodes) }},
		{Title: "FREE CPU", Right: true, Text: func(q *QueueLoad) string { return freeOf(q.Free.CPUs, q.Total.CPUs) }},
		{Title: "FREE GPU", Drop: 1, Right: true, Text: func(q *QueueLoad) string { return freeOf(q.Free.GPUs, q.Total.GPUs) }},
		{Title: "RUN", Right: true, Text: func(q *QueueLoad) string { return countText(q.Counts[model.Running]) }},
		{Title: "WAIT", Right: true, Text: func(q *QueueLoad) string { return countText(q.Waiting()) }},
		{Title: "OLDEST WAIT", Drop: 6, Right: true, Text: func(q *QueueLoad) string { return spanText(q.OldestWait) }},
		{Title: "LIMITS", Drop: 3, Min: 8, Text: func(q *QueueLoad) string { return strings.Join(q.LimitTexts(), ", ") }},
	}
}
