package export

import (
	"slices"
	"testing"

	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
)

func checkHeadingsSort[T any](t *testing.T, columns []listing.Column[T], orders []Field[T]) {
	t.Helper()
	for _, column := range columns {
		if !slices.Contains(Names(orders), SortKey(column.Title)) {
			t.Errorf("%s: nothing sorts by %s", columns[0].Title, column.Title)
		}
	}
}

func TestEveryHeadingSorts(t *testing.T) {
	tables := listing.TableContext{ShowClusters: true}
	checkHeadingsSort(t, tables.NodeColumns(), NodeOrders)
	checkHeadingsSort(t, tables.QueueColumns(), QueueOrders)
	checkHeadingsSort(t, tables.UserColumns(), UserOrders)
	checkHeadingsSort(t, tables.AccountColumns(), AccountOrders)

	quiet, busy := &listing.QueueLoad{}, &listing.QueueLoad{}
	quiet.Counts[model.Running], busy.Counts[model.Pending] = 9, 3
	queues := []*listing.QueueLoad{quiet, busy}
	Sort(queues, QueueOrders[slices.Index(Names(QueueOrders), "wait")])
	if queues[0] != busy {
		t.Error("the queue with waiting jobs is not first")
	}
}
