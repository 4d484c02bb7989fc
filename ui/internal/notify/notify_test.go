package notify

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/parse/slurm"
	"hpcq/ui/internal/export"
)

func job(id string, state model.State) *model.Job {
	j := &model.Job{Name: "a", State: state}
	slurm.SplitID(id, j)
	return j
}

func TestAnArrayIsToldOfAtItsTurningPointsOnly(t *testing.T) {
	var d Digest
	tasks := []*model.Job{
		job("3_1", model.Pending), job("3_2", model.Pending), job("3_3", model.Pending), job("3_4", model.Pending),
	}
	for _, step := range []struct {
		changes map[int]model.State
		want    string
	}{
		{map[int]model.State{0: model.Running}, "3_1 a started"},
		{map[int]model.State{0: model.Completed, 1: model.Running}, ""},
		{map[int]model.State{1: model.Failed, 2: model.Running}, "3_2 a failed"},
		{map[int]model.State{2: model.Failed, 3: model.Running}, ""},
		{map[int]model.State{3: model.Completed}, "3 a failed: 2 failed, 2 completed"},
	} {
		for i, state := range step.changes {
			tasks[i] = job(tasks[i].ID, state)
			d.Add(tasks[i : i+1])
		}
		if news, _ := d.Take(tasks); news.Summary != step.want {
			t.Errorf("after %v: got %q, want %q", step.changes, news.Summary, step.want)
		}
	}
}

func TestAnArrayIsSummedUpWithTheTasksThatAreListedNoMore(t *testing.T) {
	var d Digest
	early := []*model.Job{job("3_1", model.Failed), job("3_2", model.Completed), job("3_3", model.Failed)}
	d.Add(early)
	if news, _ := d.Take(append(early, job("3_4", model.Running))); news.Summary != "3_1 a failed" {
		t.Errorf("at first: got %q", news.Summary)
	}
	last := []*model.Job{job("3_3", model.Completed), job("3_4", model.Completed)} // one was run again
	d.Add(last)
	if news, _ := d.Take(last); news.Summary != "3 a failed: 1 failed, 3 completed" {
		t.Errorf("at last: got %q", news.Summary)
	}
	if len(d.going) > 0 {
		t.Error("the array is still remembered")
	}
}

func TestABurstIsOneNotificationLedByTheWorst(t *testing.T) {
	var d Digest
	jobs := []*model.Job{
		job("1", model.Running), job("2", model.Completed), job("3", model.Failed), job("4", model.Running),
	}
	d.Add(jobs)
	if news, _ := d.Take(jobs); news.Event != "failed" || news.Summary != "3 a failed; also 2 started, 1 completed" {
		t.Errorf("got %+v", news)
	}
}

const awkwardName = "$(touch ran)'; touch ran; '\x1b]0;\a"

func TestAJobsNameIsOnlyDataToTheCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	sent := export.Notification{Event: "failed", Summary: awkwardName, Jobs: []*model.Job{{Name: awkwardName}}}
	if err := Run(t.Context(), "cat >event", sent); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat("ran"); err == nil {
		t.Error("the name was run")
	}
	text, err := os.ReadFile("event")
	if err != nil {
		t.Fatal(err)
	}
	var received struct{ Jobs []struct{ Name string } }
	if err := json.Unmarshal(text, &received); err != nil || received.Jobs[0].Name != awkwardName {
		t.Errorf("got %s, %v", text, err)
	}
}

func TestAJobsNameAddsNoEscapeToADesktopNotification(t *testing.T) {
	escapes := Desktop(awkwardName, false)
	if strings.Count(escapes, "\x1b") != 2 || strings.Count(escapes, "\a") != 2 {
		t.Errorf("got %q", escapes)
	}
	if inTmux := Desktop(awkwardName, true); !strings.HasPrefix(inTmux, "\x1bPtmux;") {
		t.Errorf("in tmux: got %q", inTmux)
	}
}
