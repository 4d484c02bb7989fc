package model

import (
	"math/rand/v2"
	"slices"
	"testing"
)

const highestRandomIndex = 60

// randomTasks has spans that may interleave, and that share no index.
func randomTasks(random *rand.Rand) TaskSet {
	var set TaskSet
	for range random.IntN(5) {
		span := TaskSpan{First: random.IntN(highestRandomIndex / 2), Step: 1 + random.IntN(6)}
		span.Last = span.First + span.Step*random.IntN(highestRandomIndex/2/span.Step)
		if !set.Overlaps(TaskSet{span}) {
			set = append(set, span)
		}
	}
	return set
}

func everyIndex(set TaskSet) []int {
	var indexes []int
	for _, span := range set {
		for index := span.First; index <= span.Last; index += span.Step {
			indexes = append(indexes, index)
		}
	}
	slices.Sort(indexes)
	return indexes
}

func TestTaskAlgebraAgreesWithCountingOneByOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		a, b := randomTasks(random), randomTasks(random)
		for name, c := range map[string]struct {
			got   TaskSet
			holds func(inA, inB bool) bool
		}{
			"and":     {a.Intersect(b), func(inA, inB bool) bool { return inA && inB }},
			"without": {a.Without(b), func(inA, inB bool) bool { return inA && !inB }},
			"or":      {a.Union(b), func(inA, inB bool) bool { return inA || inB }},
		} {
			var want []int
			for index := range highestRandomIndex + 1 {
				if c.holds(a.Has(index), b.Has(index)) {
					want = append(want, index)
				}
			}
			if !slices.Equal(everyIndex(c.got), want) || c.got.Count() != len(want) {
				t.Fatalf("%s %s %s: got %s, want %v", a, name, b, c.got, want)
			}
		}
	}
}

func TestTaskAlgebraExpandsNothing(t *testing.T) {
	all, _ := ParseTasks("1-4000000000")
	odd, _ := ParseTasks("1-4000000000:2")
	if got, want := all.Without(odd).String(), "2-3999999998:2,4000000000"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWithTasksIsSpeltAsItsSchedulerWould(t *testing.T) {
	for _, c := range []struct {
		scheduler       Scheduler
		id, tasks, want string
		shape           Shape
	}{
		{Slurm, "7_[1-9]", "3", "7_3", Task},
		{Slurm, "7_1", "3-5,8", "7_[3-5,8]", Subrange},
		{GridEngine, "7.1-9", "3-7:2", "7.3-7:2", Subrange},
		{PBS, "7[1-9].head", "3", "7[3].head", Task},
		{Torque, "7[]", "3-4", "7[3-4]", Subrange},
	} {
		tasks, _ := ParseTasks(c.tasks)
		part := (&Job{Scheduler: c.scheduler, ID: c.id, Base: "7"}).WithTasks(tasks)
		if part.ID != c.want || part.Shape != c.shape || part.Tasks != Some(tasks.Count()) {
			t.Errorf("%s of %s: got %+v", c.tasks, c.id, part)
		}
	}
}

func TestHull(t *testing.T) {
	for text, want := range map[string]string{
		"7": "7", "1,6": "1-6:5", "2,6,14": "2-14:4", "1-9:4,13": "1-13:4", "1-3,9": "1-9", "0-20:10,5": "0-20:5",
	} {
		set, _ := ParseTasks(text)
		if got := set.Hull().String(); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
