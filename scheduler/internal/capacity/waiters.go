package capacity

import (
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/judge"
)

// Waiter is a job that more nodes could start, with what each of its tasks asks for.
type Waiter struct {
	Job *model.Job
	Ask rules.Ask
}

// MayWantRoom reports whether the scheduler's word on a job leaves open that more nodes could start it.
func MayWantRoom(job *model.Job) bool {
	if job.State == model.Errored {
		return job.Cause == model.NeverFits
	}
	return job.State == model.Pending && waitsForRoom(job)
}

func waitsForRoom(job *model.Job) bool {
	switch job.Cause {
	case model.NoRoom, model.OthersAhead, model.NodesDown:
		return true
	case model.NoCause:
		return job.Reason == ""
	}
	return false
}

// Waiters picks the jobs that only want room. One that a rule, a time or another job holds back would still wait.
func Waiters(jobs []*model.Job, by *judge.Judge) []Waiter {
	var waiters []Waiter
	for _, job := range jobs {
		if !MayWantRoom(job) {
			continue
		}
		ruling := by.Job(job)
		_, tooBig := judge.Find[judge.NoFit](ruling)
		_, nodesOut := judge.Find[judge.NodesOut](ruling)
		unexplainedError := job.State == model.Errored && !tooBig && !nodesOut
		ask := askOf(job, ruling, by)
		if !unexplainedError && !isConfined(ask) && !slices.ContainsFunc(ruling.Obstacles, outlastsNewNodes) {
			waiters = append(waiters, Waiter{Job: job, Ask: ask})
		}
	}
	return waiters
}

// isConfined reports whether the job could make no use of a new node: it names all its own, or a reservation.
func isConfined(ask rules.Ask) bool { return len(ask.On) >= ask.MostNodes() || ask.Reservation != "" }

func outlastsNewNodes(obstacle judge.Obstacle) bool {
	switch o := obstacle.(type) {
	case judge.Refused, judge.OverLimit, judge.AtLimit, judge.Later, judge.Behind, judge.Circle:
		return true
	case judge.NoFit:
		return o.Cap != nil
	}
	return false
}

// askOf is the fullest account of a job's request that there is.
func askOf(job *model.Job, ruling judge.Ruling, by *judge.Judge) rules.Ask {
	// The ruling on a component may be that on another of its job.
	if ruling.Queue != "" && job.Shape != model.Component {
		return ruling.Ask
	}
	if ask := by.AskOf(job); ask != nil {
		return *ask
	}
	return rules.AskFor(job.Request())
}

// lot is so many equal things that each need room on one node.
type lot struct {
	each   model.Resources
	count  int
	spread bool // no two of them share a node
}

// lots is what all the job's tasks need. Those that may share nodes are one lot.
func (w Waiter) lots() []lot {
	tasks := w.Job.Tasks.Or(1)
	var all []lot
	for _, one := range w.lotsOfOneTask() {
		if one.spread {
			all = append(all, slices.Repeat([]lot{one}, tasks)...)
			continue
		}
		one.count *= tasks
		all = append(all, one)
	}
	return all
}

func (w Waiter) lotsOfOneTask() []lot {
	ask := w.Ask
	onePerNode := ask.PiecesPerNode == 1
	asksByNode := len(ask.PerNode) > 0 || ask.MinNodes > 1 || ask.MaxNodes > 0 || ask.PiecesPerNode > 0
	if len(ask.Pieces) == 0 || len(ask.Spread) > 0 || asksByNode && !onePerNode {
		return []lot{w.evenlyOverNodes()}
	}
	var lots []lot
	for _, piece := range ask.Pieces {
		each := resourcesOf(func(resource model.Resource) int64 {
			return piece.Needs[resource] + ask.PerNode[resource]
		})
		lots = append(lots, lot{each: each, count: piece.Count, spread: onePerNode && ask.PieceCount() > 1})
	}
	return lots
}

// evenlyOverNodes shares a request among the fewest nodes that it, or the scheduler, names.
func (w Waiter) evenlyOverNodes() lot {
	ask := w.Ask
	ask.MinNodes = max(ask.FewestNodes(), w.Job.Nodes.Or(1))
	nodes := int64(ask.MinNodes)
	each := resourcesOf(func(resource model.Resource) int64 { return (ask.Total(resource) + nodes - 1) / nodes })
	return lot{each: each, count: ask.MinNodes, spread: nodes > 1}
}

func resourcesOf(amount func(model.Resource) int64) model.Resources {
	return model.Resources{
		CPUs:   max(1, int(amount(model.CPUs))),
		GPUs:   int(amount(model.GPUs)),
		Memory: model.Bytes(amount(model.Memory)),
	}
}
