// Package rules holds what a request is judged by: what a job asks for, and the terms on which a site would run it.
// Each scheduler's parser settles its own precedence and arithmetic in a Book, so that one judge serves them all.
package rules

import (
	"maps"
	"slices"
	"time"

	"hpcq/parse/model"
)

// Amounts is so much of each resource. A resource that it lacks is zero.
// A resource is named as a singular noun, such as "a100 GPU" or "matlab licence".
type Amounts map[model.Resource]int64

// Ask is what one job, or one task of an array, asks for. What it leaves open is zero.
// An Ask may be shared between jobs, so change a Clone.
type Ask struct {
	User, Account, QOS string
	Queues             []string // any one will do
	Reservation        string

	Time      time.Duration
	MinTime   time.Duration // the scheduler may cut Time down to this
	Unlimited bool          // it asks for no time limit, as opposed to not saying
	Begin     model.Time

	Pieces  []Piece
	PerNode Amounts // on each node that it uses, beside its pieces
	Spread  Amounts // in all, with at least one on each node that it uses
	Shared  Amounts // of the whole cluster, such as licences

	MinNodes, MaxNodes int
	PiecesPerNode      int  // at most
	Exclusive          bool // it shares no node with another job
	On, NotOn          []string

	// Own holds what only its scheduler's Book understands, such as a parallel environment, by the scheduler's name.
	Own map[string]string
	// Restated names what an amendment has set. Its amount is then a total, however the job had asked for it.
	Restated []model.Resource
	// Unread names the parts of the request that are not judged, and that could keep it from starting.
	Unread []string
}

// Piece is so many equal things that each need room on one node: tasks, chunks or slots.
type Piece struct {
	Count int
	Needs Amounts
	Wants Constraint
}

// Entry is a job in the queue, with what it asks for if it waits, and what it holds if it has started.
type Entry struct {
	Job   *model.Job
	Ask   *Ask // jobs that ask for the same may share one, and are then judged once
	Holds Amounts
	// Reservation is the one that a job which has started runs in, if that is known.
	Reservation string
}

// AskFor spreads a request evenly over its nodes.
func AskFor(request model.Request) Ask {
	each := request.PerNode()
	nodes := max(1, request.Nodes)
	return Ask{
		Time:          request.Time,
		Pieces:        []Piece{{Count: nodes, Needs: Amounts{model.CPUs: int64(max(1, each.CPUs))}}},
		PerNode:       Amounts{model.GPUs: int64(each.GPUs), model.Memory: int64(each.Memory)}.nonZero(),
		MinNodes:      nodes,
		MaxNodes:      nodes,
		PiecesPerNode: 1,
	}
}

// EntryOf is all that a job's row tells. Unless the row names its nodes, they are left open.
func EntryOf(job *model.Job) Entry {
	request := job.Request()
	if !job.State.Waiting() {
		holds := Amounts{
			model.CPUs:   int64(request.CPUs),
			model.GPUs:   int64(request.GPUs),
			model.Memory: int64(request.Memory),
			model.Nodes:  int64(request.Nodes),
		}
		return Entry{Job: job, Holds: holds.nonZero()}
	}
	ask := AskFor(request)
	ask.User = job.User
	ask.Account = job.Account
	ask.QOS = job.QOS
	ask.Queues = job.Queues()
	ask.Unlimited = job.Unlimited
	return Entry{Job: job, Ask: &ask}
}

func (a Amounts) nonZero() Amounts {
	maps.DeleteFunc(a, func(_ model.Resource, amount int64) bool { return amount == 0 })
	return a
}

// Clone is a copy whose lists and amounts can be changed. Its maps are never nil.
func (a Ask) Clone() Ask {
	a.Queues = slices.Clone(a.Queues)
	a.On = slices.Clone(a.On)
	a.NotOn = slices.Clone(a.NotOn)
	a.Unread = slices.Clone(a.Unread)
	a.Restated = slices.Clone(a.Restated)
	a.Pieces = slices.Clone(a.Pieces)
	for i := range a.Pieces {
		a.Pieces[i].Needs = cloned(a.Pieces[i].Needs)
	}
	a.PerNode = cloned(a.PerNode)
	a.Spread = cloned(a.Spread)
	a.Shared = cloned(a.Shared)
	a.Own = cloned(a.Own)
	return a
}

func cloned[M ~map[K]V, K comparable, V int64 | string](original M) M {
	clone := M{}
	maps.Copy(clone, original)
	return clone
}

// ShortestTime is the least that the job could be given. It is zero if that is open, or without limit.
func (a Ask) ShortestTime() time.Duration {
	if a.MinTime > 0 {
		return a.MinTime
	}
	return a.Time
}

// FewestNodes is the least that the job could run on, however large they are.
func (a Ask) FewestNodes() int {
	fewest := max(1, a.MinNodes, len(a.On))
	if a.PiecesPerNode > 0 {
		fewest = max(fewest, (a.PieceCount()+a.PiecesPerNode-1)/a.PiecesPerNode)
	}
	return fewest
}

// MostNodes is the most that the job could be spread over.
func (a Ask) MostNodes() int {
	pieces := max(1, a.PieceCount())
	if a.MaxNodes > 0 {
		return min(a.MaxNodes, pieces)
	}
	return pieces
}

// PieceCount is the number of pieces of all kinds.
func (a Ask) PieceCount() int {
	count := 0
	for _, piece := range a.Pieces {
		count += piece.Count
	}
	return count
}

// Total is the least of a resource that the job would take.
func (a Ask) Total(resource model.Resource) int64 {
	switch resource {
	case model.RunningJobs, model.QueuedJobs:
		return 1
	case model.Nodes:
		return int64(a.FewestNodes())
	case model.WallTime:
		return int64(a.ShortestTime() / time.Second)
	}
	total := a.Spread[resource] + a.Shared[resource] + a.PerNode[resource]*int64(a.FewestNodes())
	for _, piece := range a.Pieces {
		total += int64(piece.Count) * piece.Needs[resource]
	}
	return total
}
