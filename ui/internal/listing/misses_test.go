package listing

import (
	"strings"
	"testing"

	"hpcq/scheduler"
)

func TestWhatMatchedNothingIsNamed(t *testing.T) {
	known := map[Qualifier]Names{
		QueueQualifier:   {Known: []string{"cpu", "gpu", "bigmem"}, Complete: true},
		ClusterQualifier: {Known: ClusterValues([]string{"lab/slurm", "lab/pbs"}), Complete: true},
		UserQualifier:    {Known: []string{"rob"}},
	}
	source := func(qualifier Qualifier, _ string) Names { return known[qualifier] }
	jobs := sampleJobs()
	jobs[0].Account = "physics"
	const noWord = " in its name or id"
	for text, want := range map[string]string{
		"state:cancelled":       "",
		"queue:bigmem":          "",
		"cluster:pbs":           "",
		"user:rob":              "",
		"train user:bob":        "",
		"queue:gpuu":            `there is no queue "gpuu"; did you mean gpu?`,
		"queue:bigmem,GPU":      `there is no queue "GPU"; did you mean gpu?`,
		"queue:other":           `there is no queue "other"`,
		"cluster:slrum":         `there is no cluster "slrum"; did you mean slurm?`,
		"user:alcie":            "no job matches user:alcie; did you mean alice?",
		"account:phyiscs":       "no job matches account:phyiscs; did you mean physics?",
		"reason:QOSMinGres2":    "no job matches reason:QOSMinGres2; did you mean QOSMinGRES?",
		"id:8,7_10":             "no job matches id:7_10, 8",
		"sweep nothing":         `no job has "nothing"` + noWord,
		"7_5":                   `no job has "7_5"` + noWord + "; did you mean id:7_5?",
		"runing":                `no job has "runing"` + noWord + "; did you mean state:running?",
		"gpu":                   `no job has "gpu"` + noWord + "; did you mean queue:gpu?",
		"partiton:gpu":          `no job has "partiton:gpu"` + noWord + "; did you mean queue:gpu?",
		"usr:Bob":               `no job has "usr:Bob"` + noWord + "; did you mean user:Bob?",
		"name:train":            "no job matches name:train; did you mean Train?",
		"name:swe":              "no job matches name:swe; did you mean swe*?",
		"nmae:sweep":            `no job has "nmae:sweep"` + noWord + "; did you mean name:sweep?",
		"sw*":                   `no job has "sw*"` + noWord + "; did you mean name:sw*?",
		"-state:held":           `no job has "-state:held"` + noWord + "; did you mean !state:held?",
		"timeout":               `no job has "timeout"` + noWord + "; did you mean outcome:timeout?",
		"outcome:oom":           "",
		"align:2":               `no job has "align:2"` + noWord,
		"queue:other user:nemo": `there is no queue "other"|no job matches user:nemo`,
	} {
		filter := filtered(t, text).Filter
		var phrases []string
		for _, miss := range filter.Misses(jobs, source) {
			phrases = append(phrases, miss.Phrase(scheduler.Scope{All: true}))
		}
		if got := strings.Join(phrases, "|"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAMissSaysWhoseJobsWereLookedAt(t *testing.T) {
	for scope, want := range map[scheduler.Scope]string{
		{}:                          "no job of yours matches id:5",
		{User: "bob", Queue: "gpu"}: "no job of bob in queue gpu matches id:5",
	} {
		if got := (Miss{Qualifier: IDQualifier, Value: "5"}).Phrase(scope); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
