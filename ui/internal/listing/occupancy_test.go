package listing

import (
	"slices"
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

func TestQueueUseLeavesOutWhatIsDownAndGuessesNothing(t *testing.T) {
	eight, two := model.Some(8), model.Some(2)
	nodes := []model.Node{
		{Queues: []string{"cpu"}, State: model.NodeFull, CPUs: eight, CPUsUsed: eight},
		{Queues: []string{"cpu"}, State: model.NodeDown, CPUs: eight},
		{Queues: []string{"cpu", "gpu"}, State: model.NodeMixed, CPUs: eight, CPUsUsed: two, GPUs: two},
	}
	table := Table[QueueUse]{Columns: TableContext{}.QueueUseColumns(4)}
	var got []string
	for _, line := range table.Lines(QueueUses(nodes), 0, theme.Theme{})[1:] {
		got = append(got, strings.Join(strings.Fields(line), " "))
	}
	if want := []string{"cpu ━━━─ 10/16 ?/2 2/3 8 down", "gpu ━─── 2/8 ?/2 1/1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
