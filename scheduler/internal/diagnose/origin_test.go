package diagnose

import (
	"slices"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

func TestNoCauseComesFromAFileInDoubt(t *testing.T) {
	output := Output{
		Where:  model.Detail{StderrDoubt: "was written again after the job ended"},
		Stdout: shell.Tail{Path: "7.out", Text: "its own"},
		Stderr: shell.Tail{Path: "log", Text: lacksX},
	}.withoutDoubted()
	if output.Stderr.Text != "" || output.fault() == nil || output.Stdout.Text != "its own" {
		t.Errorf("got %+v", output)
	}
}

func TestAPathThatWasWorkedOutIsSaidToBe(t *testing.T) {
	for want, detail := range map[string]model.Detail{
		"The path of its output, /w/log, was worked out from the submit line.": {
			Stdout: "/w/log", Stderr: "/w/log", OutputOrigin: "the submit line",
		},
		"Its output was not read. None was found.": {OutputNote: "None was found."},
	} {
		evidence := Explain(&Case{Job: newJob("7", model.Failed, model.BadExit), Detail: detail}).Evidence
		if !slices.Contains(evidence, want) {
			t.Errorf("%q lacks %q", evidence, want)
		}
	}
}
