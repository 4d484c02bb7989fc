package listing

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
)

// Sort is an order of jobs. Ties keep the order of their ids.
type Sort string

// The orders. Amounts and times put the largest first.
const (
	ByState Sort = "state"
	ByEnd   Sort = "end"
)

// Sorts lists the orders that the user can step through.
var Sorts = []Sort{ByState, "id", "name", "user", "queue", "cpus", "gpus", "memory", "time", ByEnd}

// appendKey adds bytes that compare as the jobs should.
func (s Sort) appendKey(key []byte, job *model.Job) []byte {
	largestFirst := func(n int64) []byte { return binary.BigEndian.AppendUint64(key, ^uint64(n)) }
	switch s {
	case ByState:
		return append(key, byte(job.State.Rank()))
	case "name":
		return append(key, strings.ToLower(job.Name)...)
	case "user":
		return append(key, job.User...)
	case "queue":
		return append(key, job.Queue...)
	case "cpus":
		return largestFirst(int64(job.CPUs.Or(0)))
	case "gpus":
		return largestFirst(int64(job.GPUs.Or(0)))
	case "memory":
		return largestFirst(int64(job.Memory.Or(0)))
	case "time":
		// Those that have run longest, then those that have waited longest.
		return binary.BigEndian.AppendUint64(largestFirst(int64(job.Elapsed.Or(0)/time.Second)), uint64(job.Submitted))
	case ByEnd:
		return largestFirst(int64(job.Ended))
	}
	return key
}

func (x *Index) order(by Sort) []int32 {
	x.mu.Lock()
	defer x.mu.Unlock()
	if order, known := x.orders[by]; known {
		return order
	}
	s := radixSort{ends: make([]int32, len(x.entries)+1), spare: make([]int32, len(x.entries))}
	order := make([]int32, len(x.entries))
	for i, entry := range x.entries {
		s.keys = by.appendKey(s.keys, entry.Job)
		s.keys = s.keys[:min(len(s.keys), int(s.ends[i])+maxKey)]
		order[i], s.ends[i+1] = int32(i), int32(len(s.keys))
	}
	s.sort(order, 0)
	x.orders[by] = order
	return order
}

// Names that agree this far count as equal.
const maxKey = 128

// radixSort is stable, and about three times as fast as comparing at 100,000 jobs, which keeps a sort within one frame.
type radixSort struct {
	keys  []byte
	ends  []int32 // key i is keys[ends[i]:ends[i+1]]
	spare []int32
}

func (s *radixSort) key(item int32, depth int) []byte {
	return s.keys[int(s.ends[item])+depth : s.ends[item+1]]
}

func (s *radixSort) bucket(item int32, depth int) int {
	if at := int(s.ends[item]) + depth; at < int(s.ends[item+1]) {
		return int(s.keys[at]) + 1
	}
	return 0
}

// sort orders items whose keys agree up to depth.
func (s *radixSort) sort(items []int32, depth int) {
	if len(items) < 24 {
		slices.SortStableFunc(items, func(a, b int32) int { return bytes.Compare(s.key(a, depth), s.key(b, depth)) })
		return
	}
	var next [258]int32
	for _, item := range items {
		next[s.bucket(item, depth)+1]++
	}
	if first := s.bucket(items[0], depth); int(next[first+1]) == len(items) {
		if first > 0 {
			s.sort(items, depth+1)
		}
		return
	}
	for b := range 257 {
		next[b+1] += next[b]
	}
	for _, item := range items {
		b := s.bucket(item, depth)
		s.spare[next[b]] = item
		next[b]++
	}
	copy(items, s.spare)
	for b := 1; b < 257; b++ {
		if next[b]-next[b-1] > 1 {
			s.sort(items[next[b-1]:next[b]], depth+1)
		}
	}
}
