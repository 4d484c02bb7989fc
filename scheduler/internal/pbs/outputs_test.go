package pbs

import (
	"strings"
	"testing"

	"hpcq/parse/model"
	bt "hpcq/scheduler/internal/backendtest"
)

func TestKeptOutputIsWhereTheJobRan(t *testing.T) {
	const kept, delivered = "/home/alice/keepsub.", "/home/alice/sub/keepsub."
	for _, test := range []struct {
		keep, join     string
		stdout, stderr string
		workedOut      bool
	}{
		{"oe", "n", kept + "o54", kept + "e54", true},
		{"o", "n", kept + "o54", delivered + "e54", true},
		{"oe", "oe", kept + "o54", kept + "o54", true},
		{"e", "oe", delivered + "o54", delivered + "o54", false},
		{"oed", "n", delivered + "o54", delivered + "e54", false},
		{"n", "n", delivered + "o54", delivered + "e54", false},
	} {
		answer := bt.Recording(t, "openpbs/keep-files.txt")
		answer.Stdout = strings.NewReplacer(
			"Keep_Files = oe", "Keep_Files = "+test.keep, "Join_Path = n", "Join_Path = "+test.join,
		).Replace(answer.Stdout)
		_, b := answering(model.PBS, answer)
		job := bt.Job(t, Kind, "54.head")
		job.State = model.Completed
		detail, err := b.Detail(t.Context(), job)
		options := "-k " + test.keep + " -j " + test.join
		bt.Same(t, options, err, nil)
		bt.Same(t, options, detail.Stdout+" "+detail.Stderr, test.stdout+" "+test.stderr)
		bt.Same(t, options+" is worked out", detail.OutputOrigin != "", test.workedOut)
	}
}

func TestTheOutputsOfSubjobsTakeOneCommand(t *testing.T) {
	record := func(task, index string) string {
		return "Job Id: 6[" + task + "].s\n    Job_Name = a\n    Job_Owner = bob@s\n    job_state = F\n" +
			"    queue = q\n    Output_Path = s:/w/a.o6." + index + "\n\n"
	}
	answer := bt.Answer{Stdout: record("", "^array_index^") + record("1", "1") + record("2", "2")}
	noHistory := bt.Answer{Stderr: "qstat: PBS is not configured to maintain job history"}
	for want, answers := range map[string][]bt.Answer{
		"qstat -x -f -w -t -E 6[].s":                          {answer},
		"qstat -x -f -w -t -E 6[].s; qstat -f -w -t -E 6[].s": {noHistory, answer},
	} {
		script, b := answering(model.PBS, answers...)
		details, err := b.Outputs(t.Context(), like(t, "6[2].s", "6[3].s", "6[1].s").Like)
		if err != nil {
			t.Fatal(err)
		}
		bt.Same(t, "paths", details[0].Stdout+","+details[1].Stdout+","+details[2].Stdout, "/w/a.o6.2,,/w/a.o6.1")
		bt.Same(t, "commands", script.Ran(), want)
	}
}
