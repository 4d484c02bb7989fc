package listing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hpcq/internal/seeded"
	"hpcq/parse/model"
)

func TestAnOpenFoldShowsItsWorstPartsFirst(t *testing.T) {
	view := filtered(t, "sweep")
	fold := sampleRows(t, view)[0]
	view.Open = map[RowKey]bool{fold.Key(): true}
	if got := idsOf(jobsOf(sampleRows(t, view))); got != "7 7_2 7_1 7_[3-9]" {
		t.Errorf("got %q", got)
	}
}

func TestTheFastSortAgreesWithAPlainOne(t *testing.T) {
	comparisons := map[Sort]func(a, b *model.Job) int{
		ByName: func(a, b *model.Job) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) },
		ByCPUs: func(a, b *model.Job) int { return b.CPUs.Or(0) - a.CPUs.Or(0) },
	}
	names := rapid.SliceOfN(rapid.StringMatching(`(sample_)?[abAB]{0,4}`), 30, 300)
	seeded.Check(t, func(t *rapid.T) {
		var jobs []*model.Job
		for i, name := range names.Draw(t, "names") {
			next := job(fmt.Sprint(i), name, "", model.Running)
			next.CPUs = model.Some(len(name) * 100)
			jobs = append(jobs, next)
		}
		for by, compare := range comparisons {
			got := jobsOf(NewIndex(slices.Clone(jobs)).Rows(t.Context(), View{Sort: by}))
			want := slices.SortedStableFunc(slices.Values(jobs), compare)
			if !slices.Equal(got, want) {
				t.Fatalf("by %s: got %s, want %s", by, idsOf(got), idsOf(want))
			}
		}
	})
}
