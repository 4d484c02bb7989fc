package export

import (
	"slices"
	"strings"

	"hpcq/ui/internal/listing"
)

// What a listing can be sorted by: its fields, and the headings of its columns.
var (
	NodeOrders = withHeadings(Nodes, []heading{
		{"node", "name"}, {"cpu", "cpus_used"}, {"gpu", "gpus_used"}, {"memory", "memory_used_bytes"},
	})
	QueueOrders = slices.Concat(
		withHeadings(Queues, []heading{
			{"queue", "name"}, {"free_cpu", "cpus_free"}, {"free_gpu", "gpus_free"},
			{"run", "running"}, {"wait", "waiting"},
		}),
		[]Field[*listing.QueueLoad]{
			{"nodes_up", func(q *listing.QueueLoad) Value { return count(q.Nodes - q.NodesDown) }},
			{"oldest_wait", func(q *listing.QueueLoad) Value { return seconds(q.OldestWait) }},
			{"cpu_left_out", func(q *listing.QueueLoad) Value { return count(q.Total.CPUs - q.Open().CPUs) }},
		})
	UserOrders    = withHeadings(Users, append([]heading{{"user", "name"}}, loadHeadings...))
	AccountOrders = withHeadings(Accounts, append([]heading{{"account", "name"}}, loadHeadings...))
)

var loadHeadings = []heading{{"cpu", "cpus"}, {"gpu", "gpus"}, {"oldest_wait", "oldest_wait_seconds"}}

// heading is a column's title as a key, and the field that the column shows.
type heading struct{ key, field string }

func withHeadings[T any](fields []Field[T], headings []heading) []Field[T] {
	orders := slices.Clone(fields)
	for _, h := range headings {
		orders = append(orders, Field[T]{h.key, fields[slices.Index(Names(fields), h.field)].Value})
	}
	return orders
}

// SortKey reads a key or a heading as it may be typed, such as "OLDEST WAIT".
func SortKey(typed string) string { return keyGaps.Replace(strings.ToLower(typed)) }

var keyGaps = strings.NewReplacer(" ", "_", "-", "_")
