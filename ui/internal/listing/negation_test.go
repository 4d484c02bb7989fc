package listing

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hpcq/internal/seeded"
	"hpcq/parse/model"
	"hpcq/scheduler"
)

func noNames(Qualifier, string) Names { return Names{} }

func endedJobs() []*model.Job {
	var jobs []*model.Job
	add := func(name string, state model.State, cause model.Cause, queue, qos string) {
		next := job(fmt.Sprint(len(jobs)+1), name, "alice", state)
		next.Cause, next.Queue, next.QOS = cause, queue, qos
		jobs = append(jobs, next)
	}
	add("run_a", model.Failed, model.OutOfTime, "cpu", "long")
	add("run_b", model.Failed, model.OutOfMemory, "gpu", "normal")
	add("rerun_a", model.Failed, model.BadExit, "cpu", "normal")
	add("run", model.Completed, model.NoCause, "cpu", "")
	add("run[1]?", model.Pending, model.OutOfTime, "cpu,gpu", "long,normal") // requeued after a timeout
	add("lost", model.Unknown, model.Vanished, "", "")
	return jobs
}

func TestPatternsOutcomesAndNegations(t *testing.T) {
	source := func(Qualifier, string) Names { return Names{Known: []string{"bigmem"}} }
	for text, want := range map[string]string{
		"name:run":                       "4",
		"name:run_*":                     "1 2",
		"name:*_a,lost":                  "1 3 6",
		"name:run[1]?":                   "5",
		"qos:long":                       "1 5",
		"Partition:gpu":                  "2 5",
		"outcome:timeout":                "1",
		"outcome:OUT_OF_MEMORY,exit":     "2 3",
		"outcome:failed !outcome:oom":    "1 3",
		"!outcome:timeout":               "2 3 4",
		"!state:failed":                  "4 5",
		"!state:failed !state:completed": "5",
		"!partition:gpu":                 "1 3 4",
		"!queue:bigmem":                  "1 2 3 4 5",
		"!qos:long,normal":               "4 6",
		"run !name:run_*":                "3 4 5",
		"!RUN_":                          "4 5 6",
		"!id:2,4":                        "1 3 5 6",
	} {
		filter := filtered(t, text).Filter
		if err := filter.Confirm(endedJobs(), source); err != nil {
			t.Errorf("%q: %v", text, err)
		}
		if got := idsOf(filter.Apply(endedJobs())); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestANegationThatNamesNothingPicksNothing(t *testing.T) {
	for text, why := range map[string]string{
		"!user:alcie":        "did you mean !user:alice?",
		"!queue:cpu,gpuu":    "did you mean !queue:gpu?",
		"!qos:lnog":          "did you mean !qos:long?",
		"!name:rerun":        "did you mean !name:rerun*?",
		"!name:rnu_*":        "correct it, or drop it",
		"!stat:failed":       "did you mean !state:failed?",
		"!faild":             "did you mean !state:failed?",
		"!rn":                "!rn leaves out no job",
		"!id:1,77":           "!id:77 leaves out no job",
		"!id:1_1":            "!id:1_1 leaves out no job",
		"!host:cn1":          "!host:cn1 leaves out no job",
		"!cluster:east":      "!cluster:east leaves out no job",
		"!reason:Priority":   "!reason:Priority leaves out no job",
		"run !account:lab12": "!account:lab12 leaves out no job",
	} {
		view := fuzzyView(t, text)
		if err := view.Filter.Confirm(endedJobs(), noNames); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("%q: got %v, want %q", text, err, why)
		}
		if rows := NewIndex(endedJobs()).Rows(t.Context(), view); len(rows) > 0 {
			t.Errorf("%q picks %s", text, idsOf(jobsOf(rows)))
		}
	}
}

func TestANegationCountsFromWhenItIsConfirmed(t *testing.T) {
	filter := filtered(t, "!name:lost").Filter
	other := endedJobs()[0]
	if filter.Match(other) {
		t.Error("it picked a job before it was confirmed")
	}
	for _, jobs := range [][]*model.Job{endedJobs(), {other}} {
		if err := filter.Confirm(jobs, noNames); err != nil || !filter.Match(other) {
			t.Errorf("among %s it picks nothing: %v", idsOf(jobs), err)
		}
	}
}

func TestANegatedIDOnEveryScheduler(t *testing.T) {
	for text, want := range map[string]string{
		"id:12,120 !id:12":        "120",
		"id:12 !id:12_4":          "12_1 12_[3,5-9]",
		"id:12 !id:12[1,3-8]":     "12_9",
		"id:15 !id:15+1":          "15+0",
		"id:20 !id:20.2-10":       "20.12-20:2",
		"id:31 !id:31[2-4].pbs01": "31[1].pbs01.lab 31[5-8].pbs01.lab",
	} {
		filter := filtered(t, text).Filter
		err := filter.Confirm(mixedJobs(), noNames)
		if got := idsOf(filter.Apply(mixedJobs())); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestAnActionNeverReachesATaskThatIsLeftOut(t *testing.T) {
	for task := 1; task <= 9; task++ {
		view := filtered(t, fmt.Sprintf("sweep !id:7_%d", task))
		if err := view.Filter.Confirm(sampleJobs(), noNames); err != nil {
			t.Fatal(err)
		}
		for _, target := range scheduler.Targets(Choices(sampleRows(t, view))) {
			if target.Shape == model.Whole || target.TaskSet().Has(task) {
				t.Errorf("%s holds task %d", target.ID, task)
			}
		}
		if view.Filter.Match(sampleJobs()[3].Whole()) {
			t.Errorf("the whole array matches without task %d", task)
		}
	}
}

func TestANamePatternIsItsRegularExpression(t *testing.T) {
	seeded.Check(t, func(rt *rapid.T) {
		name := rapid.StringMatching(`[ab*]{0,6}`).Draw(rt, "name")
		pattern := rapid.StringMatching(`[ab*]{0,6}`).Draw(rt, "pattern")
		want := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*") + "$").MatchString(name)
		if NameMatches(name, pattern) != want {
			rt.Fatalf("want %v", want)
		}
	})
}

func TestASoftTimeLimitIsATimeoutAndNoOtherLimitIs(t *testing.T) {
	for cause, want := range map[model.Cause]bool{model.OutOfSoftTime: true, model.OverLimit: false} {
		if got := hasOutcome(&model.Job{State: model.Failed, Cause: cause}, "timeout"); got != want {
			t.Errorf("cause %d is a timeout: %t, want %t", cause, got, want)
		}
	}
}
