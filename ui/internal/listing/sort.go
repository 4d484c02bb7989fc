package listing

import (
	"encoding/binary"
	"strings"
	"time"

	"hpcq/parse/model"
)

// Sort is an order of jobs. Ties keep the order of their ids.
type Sort string

// The orders. Amounts and times put the largest first.
const (
	ByState  Sort = "state"
	ByID     Sort = "id"
	ByName   Sort = "name"
	ByUser   Sort = "user"
	ByQueue  Sort = "queue"
	ByCPUs   Sort = "cpus"
	ByGPUs   Sort = "gpus"
	ByMemory Sort = "memory"
	ByTime   Sort = "time"
	ByEnd    Sort = "end"
)

// Sorts lists the orders that the user can step through.
var Sorts = []Sort{ByState, ByID, ByName, ByUser, ByQueue, ByCPUs, ByGPUs, ByMemory, ByTime, ByEnd}

// SortNames spells out Sorts.
func SortNames() []string {
	names := make([]string, len(Sorts))
	for i, by := range Sorts {
		names[i] = string(by)
	}
	return names
}

// Apply returns the jobs in this order, with each task of an array in a place of its own.
func (s Sort) Apply(jobs []*model.Job) []*model.Job {
	rows := make([]Row, len(jobs))
	for i, job := range jobs {
		rows[i].Job = job
	}
	sorted := make([]*model.Job, len(jobs))
	for i, entry := range sorter.order(rows, s) {
		sorted[i] = jobs[entry]
	}
	return sorted
}

// appendKey adds bytes that compare as the jobs should.
func (s Sort) appendKey(key []byte, job *model.Job) []byte {
	switch s {
	case ByState:
		return append(key, byte(toneOf(job).Rank()))
	case ByName:
		key = append(key, strings.ToLower(job.Name)...)
		if runID(job.Name) != "" { // it is the comment that tells the jobs of one run apart
			key = append(key, strings.ToLower(job.Comment)...)
		}
		return key
	case ByUser:
		return append(key, job.User...)
	case ByQueue:
		return append(key, job.Queue...)
	case ByCPUs:
		return appendLargestFirst(key, int64(job.CPUs.Or(0)))
	case ByGPUs:
		return appendLargestFirst(key, int64(job.GPUs.Or(0)))
	case ByMemory:
		return appendLargestFirst(key, int64(job.Memory.Or(0)))
	case ByTime:
		// Those that have run longest, then those that have waited longest.
		key = appendLargestFirst(key, int64(job.Elapsed.Or(0)/time.Second))
		return binary.BigEndian.AppendUint64(key, uint64(job.Submitted))
	case ByEnd:
		return appendLargestFirst(key, int64(job.Ended))
	}
	return key // ByID, where all are ties
}

func appendLargestFirst(key []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(key, ^uint64(n))
}

// order lists the index's entries in an order, which is worked out only once.
func (x *Index) order(by Sort) []int32 {
	x.mu.Lock()
	defer x.mu.Unlock()
	if order, known := x.orders[by]; known {
		return order
	}
	order := sorter.order(x.entries, by)
	x.orders[by] = order
	return order
}
