package slurm

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheIndexesInASubmitLine(t *testing.T) {
	for line, want := range map[string]string{
		"sbatch --array=1-6 run.sh":                 "1-6",
		"sbatch -H -a 1-9:2%3 run.sh -a 4":          "1-9:2",
		"sbatch -a1,5,7 --parsable run.sh":          "1,5,7",
		"sbatch --array 0-3 --arr=2-3 run.sh":       "2-3",
		"sbatch -J two words --array=1-4 run.sh":    "1-4",
		"sbatch --wrap ls -a here -a 1-3":           "1-3",
		"sbatch -a 1-3 --wrap prog --array=7":       "1-3",
		"sbatch --account=9 -A 9 --acctg-freq=1 go": "",
		"sbatch run.sh -a 4":                        "",
		"sbatch --array=all run.sh":                 "",
		"sbatch":                                    "",
	} {
		if got := lineIndexes(strings.Fields(line)).String(); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestTheIndexesInAScript(t *testing.T) {
	for script, want := range map[string]string{
		"#!/bin/sh\n\n#SBATCH -J x --array=1-8%2 # all of them\n#SBATCH -t 5\nrun": "1-8",
		"#!/bin/sh\n#SBATCH -a 1-8\n  # note\n#SBATCH --array=\"3,4\"\n":           "3,4",
		"#!/bin/sh\n##SBATCH --array=1-8\n#SBATCH -t 5 # --array=1-2\n":            "",
		"#!/bin/sh\nmodule load x\n#SBATCH --array=1-8\n":                          "",
	} {
		if got := ScriptIndexes(script).String(); got != want {
			t.Errorf("%q: got %q, want %q", script, got, want)
		}
	}
}

func TestSubmissionsKeepTheLatestJobOfANumber(t *testing.T) {
	const output = "JobID|Submit|SubmitLine|\n" +
		"5_1|1700000900|sbatch -a 1-4 --wrap a\nb|\n5_9|1600000000|sbatch -a 9 old.sh|\n" +
		"6_[1-2%1]|1700000900|sbatch run.sh|\n7_1|1700000900||\nbroken|\n"
	found, err := ReadSubmissions(strings.NewReader(output), "|")
	got := fmt.Sprintf("%d jobs: %q, %q, %v", len(found), found["5"].Indexes, found["6"].Indexes, err)
	if want := `2 jobs: "1-4", "", <nil>`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
