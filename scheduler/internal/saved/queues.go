package saved

import (
	"slices"

	"hpcq/parse/model"
)

// StoppedQueues lists those of its nodes' queues that a table of nodes shows to start no jobs.
func (b *Backend) StoppedQueues() []model.ListedQueue {
	var names []string
	for _, node := range b.listing.Nodes {
		names = append(names, node.Queues...)
	}
	slices.Sort(names)
	var stopped []model.ListedQueue
	for _, name := range slices.Compact(names) {
		if queue, _ := b.picture.ListedQueue(b.Name(), name); queue.StoppedAs != "" {
			stopped = append(stopped, queue)
		}
	}
	return stopped
}
