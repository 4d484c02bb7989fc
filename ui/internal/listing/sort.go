package listing

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"sync"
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

// Names that agree this far count as equal.
const maxKey = 128

// keyed is an entry with the eight bytes of its key that are being compared, which keeps the work within the processor's cache.
type keyed struct {
	window uint64
	entry  int32
}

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

// radixSort is stable, and keeps a sort of 100,000 jobs within one frame, which comparing them does not.
type radixSort struct {
	mu           sync.Mutex
	keys         []byte
	ends         []int32 // key i is keys[ends[i]:ends[i+1]]
	items, spare []keyed
}

// sorter keeps its buffers, since allocating them would start a garbage collection in the middle of a key press.
var sorter radixSort

func (s *radixSort) order(entries []Row, by Sort) []int32 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keys, s.ends, s.items = s.keys[:0], append(s.ends[:0], 0), slices.Grow(s.items[:0], len(entries))
	for i, entry := range entries {
		s.keys = by.appendKey(s.keys, entry.Job)
		s.keys = s.keys[:min(len(s.keys), int(s.ends[i])+maxKey)]
		s.items, s.ends = append(s.items, keyed{entry: int32(i)}), append(s.ends, int32(len(s.keys)))
	}
	s.spare = slices.Grow(s.spare[:0], len(entries))[:len(entries)]
	s.sortFrom(s.items, 0)
	order := make([]int32, len(entries))
	for i, item := range s.items {
		order[i] = item.entry
	}
	return order
}

// sortFrom orders items whose keys agree up to depth.
func (s *radixSort) sortFrom(items []keyed, depth int) {
	more := false
	for i := range items {
		var window [8]byte
		key := s.keys[s.ends[items[i].entry]:s.ends[items[i].entry+1]]
		copy(window[:], key[min(depth, len(key)):])
		items[i].window, more = binary.BigEndian.Uint64(window[:]), more || len(key) > depth+8
	}
	for s.sortWindows(items); more && len(items) > 0; {
		equal := 1
		for equal < len(items) && items[equal].window == items[0].window {
			equal++
		}
		if equal > 1 {
			s.sortFrom(items[:equal], depth+8)
		}
		items = items[equal:]
	}
}

func (s *radixSort) sortWindows(items []keyed) {
	if len(items) < 48 {
		for i := range items {
			for ; i > 0 && items[i].window < items[i-1].window; i-- {
				items[i], items[i-1] = items[i-1], items[i]
			}
		}
		return
	}
	var differing uint64
	for _, item := range items {
		differing |= item.window ^ items[0].window
	}
	if differing == 0 {
		return
	}
	shift := max(0, bits.Len64(differing)-8)
	var next [257]int32
	for _, item := range items {
		next[int(byte(item.window>>shift))+1]++
	}
	for b := range 256 {
		next[b+1] += next[b]
	}
	for _, item := range items {
		b := byte(item.window >> shift)
		s.spare[next[b]] = item
		next[b]++
	}
	copy(items, s.spare)
	start := int32(0)
	for _, end := range next[:256] {
		if end-start > 1 {
			s.sortWindows(items[start:end])
		}
		start = end
	}
}
