package faulttest

import (
	"strings"
	"testing"
)

func TestTheStandInAnswersWhatItIsAsked(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, task(5, 1, running), waitingTasks(5, "2-3"))
	c.edit(func(tb *table) { tb.records = []job{single(4, "old", failed)} })
	for line, want := range map[string]string{
		"squeue --Format=Name:|,JobArrayID:":                        "NAME|JOBARRAYID sweep|5_1 sweep|5_[2-3]",
		"squeue --noheader --array --Format=JobArrayID:":            "5_1 5_2 5_3",
		"squeue --noheader --jobs=50001 --Format=JobID:~,Licenses:": "50001~N/A",
		"squeue --noheader --states=PD --Format=Reason:":            "JobArrayTaskLimit",
		"squeue --user=someone-else --Format=Name:":                 "NAME",
		"sacct --parsable --delimiter=~ --format=JobID,Layout -j 4": "JOBID~LAYOUT~ 4~~",
		"sacct --parsable2 --noheader --format=JobID,ExitCode":      "4|1:0 5_1|0:0 5_[2-3]|0:0",
	} {
		words := strings.Fields(line)
		out := c.startProgram(words[0], words[1:]...).exits(0).stdout()
		if got := strings.Join(strings.Fields(out), " "); got != want {
			t.Errorf("%s printed %q, want %q", line, got, want)
		}
	}
}
