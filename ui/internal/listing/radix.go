package listing

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
)

const (
	maxKeySize = 128 // names that agree this far count as equal
	windowSize = 8   // the bytes of a key that are compared at once
	// Fewer items than this are sorted faster by insertion than by buckets.
	minBucketed = 48
	buckets     = 256
)

// sortItem is an entry with the part of its key that is being compared,
// which keeps the work within the processor's cache.
type sortItem struct {
	window uint64
	entry  int32
}

// radixSort is stable, and keeps a sort of 100,000 jobs within one frame, which comparing them does not.
type radixSort struct {
	mu           sync.Mutex
	keys         []byte
	ends         []int32 // key i is keys[ends[i]:ends[i+1]]
	items, spare []sortItem
}

// sorter keeps its buffers, since allocating them would start a garbage collection in the middle of a key press.
var sorter radixSort

func (s *radixSort) order(entries []Row, by Sort) []int32 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.load(entries, by)
	s.sortFrom(s.items, 0)
	order := make([]int32, len(entries))
	for i, item := range s.items {
		order[i] = item.entry
	}
	return order
}

func (s *radixSort) load(entries []Row, by Sort) {
	s.keys = s.keys[:0]
	s.ends = append(slices.Grow(s.ends[:0], len(entries)+1), 0)
	s.items = slices.Grow(s.items[:0], len(entries))
	s.spare = slices.Grow(s.spare[:0], len(entries))[:len(entries)]
	for i, entry := range entries {
		start := len(s.keys)
		s.keys = by.appendKey(s.keys, entry.Job)
		s.keys = s.keys[:min(len(s.keys), start+maxKeySize)]
		s.ends = append(s.ends, int32(len(s.keys)))
		s.items = append(s.items, sortItem{entry: int32(i)})
	}
}

// sortFrom orders items whose keys agree up to depth.
func (s *radixSort) sortFrom(items []sortItem, depth int) {
	longestKey := 0
	for i, item := range items {
		key := s.keys[s.ends[item.entry]:s.ends[item.entry+1]]
		var window [windowSize]byte
		copy(window[:], key[min(depth, len(key)):])
		items[i].window = binary.BigEndian.Uint64(window[:])
		longestKey = max(longestKey, len(key))
	}
	s.sortWindows(items)
	if longestKey <= depth+windowSize {
		return
	}
	for len(items) > 0 {
		tied := 1
		for tied < len(items) && items[tied].window == items[0].window {
			tied++
		}
		if tied > 1 {
			s.sortFrom(items[:tied], depth+windowSize)
		}
		items = items[tied:]
	}
}

// sortWindows deals the items into buckets by the highest eight bits in which they differ, and then sorts each bucket.
func (s *radixSort) sortWindows(items []sortItem) {
	if len(items) < minBucketed {
		insertionSort(items)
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

	// next is where each bucket's next item goes: at first the bucket's start, and at last its end.
	var next [buckets + 1]int32
	for _, item := range items {
		bucket := byte(item.window >> shift)
		next[int(bucket)+1]++
	}
	for bucket := range buckets {
		next[bucket+1] += next[bucket]
	}
	for _, item := range items {
		bucket := byte(item.window >> shift)
		s.spare[next[bucket]] = item
		next[bucket]++
	}
	copy(items, s.spare)

	start := int32(0)
	for _, end := range next[:buckets] {
		if end-start > 1 {
			s.sortWindows(items[start:end])
		}
		start = end
	}
}

func insertionSort(items []sortItem) {
	for sorted := range items {
		for i := sorted; i > 0 && items[i].window < items[i-1].window; i-- {
			items[i], items[i-1] = items[i-1], items[i]
		}
	}
}
