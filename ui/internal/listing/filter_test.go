package listing

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hpcq/internal/seeded"
	"hpcq/parse/gridengine"
	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/scheduler"
)

func TestFilters(t *testing.T) {
	for text, want := range map[string]string{
		"":                    "123 7 1020304 9",
		"train":               "1020304",
		"123":                 "123",
		"user:bob":            "123",
		"user:bob user:bobby": "123 9",
		"State:HELD,errored":  "123 9",
		"host:cn02":           "1020304",
		"host:cn0":            "",
		"queue:gpu user:bob":  "123",
		"reason:qosmingres":   "123",
		"cluster:slurm sweep": "7",
		"state:pending":       "7_[3-9]",
	} {
		if got := idsOf(jobsOf(sampleRows(t, filtered(t, text)))); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func fuzzyView(t *testing.T, text string) View {
	view := filtered(t, text)
	view.Filter.Fuzzy = true
	return view
}

func TestAWordIsFuzzyOnlyIfNoJobHoldsIt(t *testing.T) {
	for _, c := range []struct{ text, ids, fuzzy string }{
		{text: "train", ids: "1020304"},
		{text: "TRAIN", ids: "1020304"},
		{text: "train state:held"},
		{text: "swp", ids: "7", fuzzy: "swp"},
		{text: "trn", ids: "9 1020304", fuzzy: "trn"},
		{text: "trn t-", ids: "9", fuzzy: "trn"},
		{text: "1234"},
	} {
		layout := NewIndex(sampleJobs()).LayOut(t.Context(), fuzzyView(t, c.text))
		ids, fuzzy := idsOf(jobsOf(layout.Rows)), strings.Join(layout.Filter.FuzzyWords(), " ")
		if ids != c.ids || fuzzy != c.fuzzy {
			t.Errorf("%q: got %q, fuzzy by %q; want %q, by %q", c.text, ids, fuzzy, c.ids, c.fuzzy)
		}
	}
}

func TestALiteralWordStaysSoWhenItsJobHasGone(t *testing.T) {
	view := fuzzyView(t, "train")
	view.Filter = NewIndex(sampleJobs()).LayOut(t.Context(), view).Filter
	later := NewIndex([]*model.Job{job("9", "t-rain", "bobby", model.Held)})
	if rows := later.Rows(t.Context(), view); len(rows) > 0 {
		t.Errorf("got %s", idsOf(jobsOf(rows)))
	}
}

func TestTheStateKeyNarrowsAFilterOnStates(t *testing.T) {
	for state, want := range map[model.State]string{model.Held: "9", model.Running: ""} {
		view := filtered(t, "state:held,errored")
		view.Filter = view.Filter.InState(state)
		if got := idsOf(jobsOf(sampleRows(t, view))); got != want {
			t.Errorf("%s: got %q, want %q", state, got, want)
		}
	}
}

func TestAnExactIDComesFirst(t *testing.T) {
	jobs := func() []*model.Job {
		return []*model.Job{
			job("93", "a", "alice", model.Errored), job("19", "b", "alice", model.Running),
			job("9", "c", "alice", model.Held), job("119_2", "d", "alice", model.Running),
			job("119_20", "d", "alice", model.Running), job("1119_2", "e", "alice", model.Errored),
		}
	}
	for text, want := range map[string]string{"9": "9", "119": "119", "119_2": "119"} {
		for _, sort := range Sorts {
			for _, reverse := range []bool{false, true} {
				view := filtered(t, text)
				view.Sort, view.Reverse = sort, reverse
				if first := NewIndex(jobs()).Rows(t.Context(), view)[0].Job; first.ID != want {
					t.Errorf("%q by %s: %s is first", text, sort, first.ID)
				}
			}
		}
	}
	records, filter := jobs(), filtered(t, "9").Filter
	filter.ExactFirst(records)
	if got := idsOf(records); got != "9 93 19 119_2 119_20 1119_2" {
		t.Errorf("got %q", got)
	}
}

func TestAFilterThatCannotBeReadMatchesNothing(t *testing.T) {
	for text, why := range map[string]string{
		"user:":              "needs a value",
		"user:,":             "needs a value",
		"id:":                "needs a value",
		"sweep state:runing": "did you mean running?",
		"state:held,pend":    `"pend" is not a state (did you mean pending?)`,
		"id:7,sweep":         `"sweep" is not an id`,
		"state:TIMEOUT":      "write outcome:timeout",
		"outcome:timout":     "did you mean timeout?",
		"!state:runing":      "did you mean running?",
		"!outcome:nope":      "not an outcome",
		"!user:":             "needs a value",
		"! state:held":       "right before a word",
		"!!sweep":            "right before a word",
		"user:!bob":          "write !user:bob",
		"!7_4":               "write !id:7_4",
		"!id:sweep":          "not an id",
		"id:7_":              "not an id",
		"id:7_[3":            "not an id",
		"id:7[9-3]":          "not an id",
		"id:7-9":             "not an id",
		"id:7.3,9":           "write id:7[3,9] for tasks, or id:7.3 id:9 for jobs",
		"id:7.1,3-4,6,9":     "write id:7[1,3-4,6,9] for tasks, or id:7.1,3-4 id:6,9 for jobs",
	} {
		filter, err := ParseFilter(text)
		if err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("%q: got %v, want %q", text, err, why)
		}
		if rows := sampleRows(t, View{Filter: filter.InState(model.Running), Sort: ByID}); len(rows) > 0 {
			t.Errorf("%q shows %s", text, idsOf(jobsOf(rows)))
		}
	}
}

// mixedJobs has ids in the spelling of each scheduler.
func mixedJobs() []*model.Job {
	var jobs []*model.Job
	for _, id := range []string{"12_1", "12_[3-9]", "120", "112", "15+0", "15+1", "16_[1-5,7..."} {
		jobs = append(jobs, job(id, "stage:one", "alice", model.Pending))
	}
	for _, id := range []string{"20.2", "20.4-20:2"} {
		next := &model.Job{Scheduler: model.GridEngine, Name: "Données"}
		gridengine.SplitID(id, next)
		jobs = append(jobs, next)
	}
	for _, id := range []string{"30.pbs01.lab", "31[1].pbs01.lab", "31[2-8].pbs01.lab", "32[].pbs01.lab"} {
		next := &model.Job{Scheduler: model.PBS, Name: "x"}
		pbs.SplitID(id, next)
		jobs = append(jobs, next)
	}
	return jobs
}

func TestIDsAndWordsOnEveryScheduler(t *testing.T) {
	for text, want := range map[string]string{
		"id:12":                  "12_1 12_[3-9]",
		"id:1":                   "",
		"ID:120,112":             "120 112",
		"id:120 id:112":          "120 112",
		"id:12_1":                "12_1",
		"id:12_2":                "",
		"id:12_4":                "12_4",
		"id:12.4":                "12_4",
		"id:12[4]":               "12_4",
		"id:12[]":                "12_1 12_[3-9]",
		"id:120[],120_1":         "",
		"id:12_[1,4-5,99],120":   "12_1 12_[4-5] 120",
		"id:12_[3-9%2]":          "12_[3-9]",
		"id:12[3-6,5-8],12_4":    "12_[3-8]",
		"id:12_4,12":             "12_1 12_[3-9]",
		"id:15":                  "15+0 15+1",
		"id:15+1":                "15+1",
		"id:15_1":                "",
		"id:16_2":                "", // its range was cut short, so which tasks it has is not known
		"id:20.1-9":              "20.2 20.4-8:2",
		"id:20.5":                "",
		"id:20.2,6-10:4":         "20.2 20.6-10:4",
		"id:20.2,4,18-20:1,12_1": "12_1 20.2 20.4,18-20:2",
		"id:30":                  "30.pbs01.lab",
		"id:30.PBS01":            "30.pbs01.lab",
		"id:30.pbs01.lab.org":    "30.pbs01.lab",
		"id:30.pbs0,120.pbs01":   "",
		"id:31[3].pbs01":         "31[3].pbs01.lab",
		"id:31_[7-9]":            "31[7-8].pbs01.lab",
		"id:32[].pbs01":          "32[].pbs01.lab",
		"id:32[1]":               "",
		"stage:one id:120":       "120",
		"DONNÉES":                "20.2 20.4-20:2",
		"pbs01":                  "",
		"01":                     "",
		"30.pbs01":               "30.pbs01.lab",
	} {
		filter := filtered(t, text).Filter
		if got := idsOf(filter.Apply(mixedJobs())); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAnActionReachesJustTheTasksThatAreNamed(t *testing.T) {
	span := rapid.Custom(func(t *rapid.T) model.TaskSpan {
		first, step := rapid.IntRange(0, 12).Draw(t, "first"), rapid.IntRange(1, 3).Draw(t, "step")
		return model.TaskSpan{First: first, Last: first + step*rapid.IntRange(0, 4).Draw(t, "steps"), Step: step}
	})
	// The sample's task 2 has failed, and so there is nothing to do to it.
	live := model.TaskSet{{First: 1, Last: 1, Step: 1}, {First: 3, Last: 9, Step: 1}}
	seeded.Check(t, func(rt *rapid.T) {
		named := model.TaskSet(rapid.SliceOfN(span, 1, 4).Draw(rt, "named"))
		layout := NewIndex(sampleJobs()).LayOut(t.Context(), fuzzyView(t, fmt.Sprintf("swp id:7[%s]", named)))
		choices := Choices(layout.Rows)
		BindTo(&layout.Filter, choices)
		var reached model.TaskSet
		for _, target := range scheduler.Targets(choices) {
			parts := []*model.Job{target}
			if target.Shape == model.Whole {
				parts = choices[0].Parts
			}
			for _, part := range parts {
				if !choices[0].ChosenBy(part) {
					rt.Fatalf("%s would be spared", part.ID)
				}
				reached = append(reached, part.TaskSet()...)
			}
		}
		for task := range 30 {
			if task != 2 && reached.Has(task) != (named.Has(task) && live.Has(task)) {
				rt.Fatalf("id:7[%s] reaches %s", named, reached)
			}
		}
	})
}

func TestARangeDoesNotMatchForOneOfItsTasks(t *testing.T) {
	filter := filtered(t, "id:7_4").Filter
	if filter.Match(job("7_[3-9]", "sweep", "alice", model.Pending)) {
		t.Error("an action that is checked again could widen to the range")
	}
}

func TestTasksWithinARangeAreFollowedByThemselves(t *testing.T) {
	for _, c := range []struct{ listed, followed, want string }{
		{listed: "7_[3-9]", followed: "7_4", want: "7_4"},
		{listed: "7_1 7_[3-9]", followed: "7_4", want: "7_4"},
		{listed: "7_3 7_4 7_[5-9]", followed: "7_4", want: "7_4"},
		{listed: "7_3 7_4 7_[5-9]", followed: "7_[4-6]", want: "7_4 7_[5-6]"},
		{listed: "7_[5-9]", followed: "7_4", want: ""},
	} {
		var listed []*model.Job
		for id := range strings.FieldsSeq(c.listed) {
			listed = append(listed, job(id, "sweep", "alice", model.Pending))
		}
		followed := job(c.followed, "sweep", "alice", model.Pending)
		got := ""
		if row, found := NewIndex(slices.Clone(listed)).Row(followed.Part(followed)); found {
			got = idsOf(scheduler.Targets(Choices([]Row{row})))
		}
		if got != c.want {
			t.Errorf("%s among %s: got %q, want %q", c.followed, c.listed, got, c.want)
		}
	}
}
