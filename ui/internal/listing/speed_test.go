package listing

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// bigQueue is 100,000 jobs, of which a tenth are tasks of arrays.
func bigQueue() []*model.Job {
	states := []model.State{model.Running, model.Pending, model.Pending, model.Held, model.Errored}
	jobs := make([]*model.Job, 100_000)
	for i := range jobs {
		id := fmt.Sprint(i)
		if task := i % 1000; task < 100 {
			id = fmt.Sprintf("%d_%d", i-task, task)
		}
		jobs[i] = job(id, fmt.Sprint("sample_", i*7919%5000), fmt.Sprint("user", i%200), states[i%len(states)])
		jobs[i].Elapsed = model.Some(time.Duration(i) * time.Second)
		jobs[i].Limit = model.Some(48 * time.Hour)
	}
	return jobs
}

func BenchmarkNewIndex(b *testing.B) {
	jobs := bigQueue()
	for b.Loop() {
		NewIndex(slices.Clone(jobs))
	}
}

func BenchmarkFindKindred(b *testing.B) {
	index := NewIndex(bigQueue())
	for b.Loop() {
		findKindred(index.entries)
	}
}

func BenchmarkSort(b *testing.B) {
	index := NewIndex(bigQueue())
	for b.Loop() {
		clear(index.orders)
		index.Rows(b.Context(), View{Sort: ByName})
	}
}

func BenchmarkFilter(b *testing.B) {
	index := NewIndex(bigQueue())
	view := filtered(b, "smp12 state:pending")
	view.Filter.Fuzzy = true
	for b.Loop() {
		index.Rows(b.Context(), view)
	}
}

func BenchmarkPatternsAndNegations(b *testing.B) {
	index := NewIndex(bigQueue())
	for _, text := range []string{"name:s*_1*9", "!name:*_1* !user:user7 !id:1000_3", "outcome:oom", "!name:smaple"} {
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				view := filtered(b, text)
				_ = view.Filter.Confirm(index.Jobs, noNames) // the last is mistyped on purpose
				index.Rows(b.Context(), view)
			}
		})
	}
}

func BenchmarkOneScreenOfRows(b *testing.B) {
	rows := NewIndex(bigQueue()).Rows(b.Context(), View{Sort: ByName})[:50]
	table := Table[Row]{Columns: TableContext{ShowUsers: true, ShowClusters: true}.JobColumns()}
	for b.Loop() {
		table.Lines(rows, 80, theme.Theme{})
	}
}
