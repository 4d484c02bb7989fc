package logtail

import (
	"errors"
	"fmt"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

func TestStderrStandsInOnlyUntilStdoutHasText(t *testing.T) {
	log := jobLog{detail: model.Detail{Stdout: "out", Stderr: "err"}}
	log.stderr.take(scheduler.Output{Text: "Loading modules\n"}, nil)
	if !log.showsStderr() {
		t.Error("an empty stdout is shown")
	}
	log.stdout.take(scheduler.Output{Text: "epoch 1\n"}, nil)
	if log.showsStderr() {
		t.Error("stdout is not shown once it has text")
	}
}

func TestARunningJobsMissingLogIsNotPromised(t *testing.T) {
	log := jobLog{job: &model.Job{State: model.Running}}
	log.stdout.take(scheduler.Output{Path: "/a/out"}, scheduler.ErrNoOutputYet)
	if got := log.whyNoText(); got != "There is no file yet, or it was moved or deleted: /a/out" {
		t.Error(got)
	}
}

func TestWhyALogHasNoText(t *testing.T) {
	const note = "By default the file is delivered only when the job ends."
	missing := fmt.Errorf("/a/out %w", scheduler.ErrNoOutputYet)
	for _, c := range []struct {
		state model.State
		path  string
		err   error
		want  string
	}{
		{model.Running, "/a/out", missing, "There is no file yet. " + note + " It will be /a/out"},
		{model.Failed, "/a/out", missing, "/a/out does not exist"},
		{model.Running, "/a/out", errors.New("/a/out is not readable by you"), "/a/out is not readable by you"},
		{model.Running, "/dev/null", errors.New("a device"), "The job throws this output away, to /dev/null."},
		{model.Running, "/a/out", nil, "Nothing is written yet."},
		{model.Completed, "/a/out", nil, "The file is empty."},
	} {
		log := jobLog{job: &model.Job{State: c.state}, detail: model.Detail{OutputNote: note}}
		log.stdout.take(scheduler.Output{Path: c.path}, c.err)
		if got := log.whyNoText(); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
