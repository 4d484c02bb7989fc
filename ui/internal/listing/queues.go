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
		loads[i] = &QueueLoad{Queue: queue}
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
	for _, load := range loads {
		load.Capacity = load.capacityAmong(nodes)
	}
	return loads
}

func (q *QueueLoad) capacityAmong(nodes []model.Node) Capacity {
	var capacity Capacity
	switch {
	case q.Routes:
	case q.Allotment != nil:
		capacity = q.allottedAmong(nodes)
	default:
		for _, node := range model.NodesOf(q.Name, nodes) {
			capacity.Add(node, q.Name)
		}
	}
	if q.State != model.QueueUp {
		capacity.Free = model.Resources{}
	}
	return capacity
}

// allottedAmong is the capacity of a reservation's queue. It is free only to those who are known to be let in, and
// while all of its nodes are in service, since nothing tells which of them has the room.
func (q *QueueLoad) allottedAmong(nodes []model.Node) Capacity {
	// The queue's own count may be older than the jobs, and those may lack other users'.
	size, used := q.Allotment.Size, q.Allotment.Used
	used.CPUs, used.GPUs = max(used.CPUs, q.CPUs), max(used.GPUs, q.GPUs)
	capacity := Capacity{Total: size, Used: used}
	isUsable := false
	for i := range nodes {
		if claim, found := nodes[i].ClaimFor(q.Name); found {
			isUsable = claim.Usable == model.Yes
			capacity.count(&nodes[i])
		}
	}
	if isUsable && capacity.NodesDown == 0 {
		capacity.Free = size.Less(used)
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
			Text: func(q *QueueLoad) string { return freeText(q.Free.CPUs, q.Open().CPUs, q.Total.CPUs) },
		},
		{
			Title: "FREE GPU", Drop: 1, Right: true,
			Text: func(q *QueueLoad) string { return freeText(q.Free.GPUs, q.Open().GPUs, q.Total.GPUs) },
		},
		{Title: "RUN", Right: true, Text: func(q *QueueLoad) string { return countText(q.Counts[model.Running]) }},
		{Title: "WAIT", Right: true, Text: func(q *QueueLoad) string { return countText(q.Waiting()) }},
		{Title: "OLDEST WAIT", Drop: 6, Right: true, Text: func(q *QueueLoad) string { return spanText(q.OldestWait) }},
		{Title: leftOutTitle, Drop: 7, Text: func(q *QueueLoad) string { return q.leftOutText() }},
		{
			Title: "LIMITS", Drop: 3, Min: 8,
			Text: func(q *QueueLoad) string { return strings.Join(q.LimitTexts(), ", ") },
		},
	}
}

const leftOutTitle = "CPU LEFT OUT"

// freeText is "0/0" where all is down or reserved, and empty only where there is none.
func freeText(free, open, total int) string {
	if total == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", free, open)
}

func outOf(some, total int) string {
	if total == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", some, total)
}
