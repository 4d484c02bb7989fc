package scheduler

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/pbs"
	"hpcq/scheduler/internal/shell"
)

// arraysServer has one recording of testdata/openpbs/arrays for its queue, or for its history.
type arraysServer struct {
	shell.Shell
	queue, history string
}

func (s arraysServer) Run(_ context.Context, cmd shell.Command, read func(io.Reader) error) (shell.Result, error) {
	line := strings.Join(cmd.Args, " ")
	file := s.queue
	if strings.HasPrefix(line, "qstat -x") {
		file = s.history
	}
	lacksSubjobs := file == s.history && !strings.Contains(line, " -t")
	lacksBrackets := strings.Contains(line, " -E") && !strings.Contains(line, "[") && file == s.history
	if !strings.HasPrefix(line, "qstat -f") && !strings.HasPrefix(line, "qstat -x") || lacksSubjobs || lacksBrackets {
		file = ""
	}
	text, _ := os.ReadFile("../testdata/openpbs/arrays/" + file)
	return shell.Result{}, read(strings.NewReader(string(text)))
}

func (s arraysServer) fleet(user string) *Fleet {
	b := pbs.New(backend.Runner{Files: shell.Files{Shell: s}}, model.PBS)
	now := func() time.Time { return time.Date(2026, 12, 26, 12, 0, 0, 0, time.UTC) }
	c := &Cluster{Name: "c1", Scheduler: model.PBS, User: user, backend: b, now: now}
	return &Fleet{hosts: []*host{{name: c.Name, shell: s, clusters: []*Cluster{c}}}}
}

func explained(t *testing.T, fleet *Fleet, id string) string {
	t.Helper()
	jobs, err := fleet.Find(t.Context(), []string{id})
	if err != nil {
		t.Fatal(err)
	}
	diagnosis, _, err := fleet.Cluster("c1").Explain(t.Context(), jobs[0])
	same(t, "explaining "+id, err, nil)
	return fmt.Sprint(diagnosis.Summary, diagnosis.Evidence, diagnosis.Next)
}

func TestWhyOnPBSArraysAndHolds(t *testing.T) {
	for _, c := range []struct {
		server         arraysServer
		user, id, want string
	}{
		{arraysServer{history: "ended-array.txt"}, "alice", "18[].head", "1 failed, 3 completed"},
		{arraysServer{history: "ended-array.txt"}, "alice", "18", "again: hpcq rerun '18[].head'"},
		{arraysServer{history: "ended-array.txt"}, "alice", "18[2]", "Failed: exit 4"},
		{arraysServer{history: "deleted-array.txt"}, "pbsbob", "1081[1]", "Unknown: its array was deleted"},
		{arraysServer{queue: "throttled-array.txt"}, "alice", "17[7]", "runs only a few tasks at a time"},
		{arraysServer{queue: "own-poll.txt"}, "pbsbob", "1084[]", "It waits for 1081[].pbs01, which is running"},
		{arraysServer{queue: "failed-starts.txt"}, "bob", "7005", "Only an admin can release it"},
		{arraysServer{queue: "sysheld-with-dep.txt"}, "alice", "75", "Held: held by an admin or the server[] [Only an"},
	} {
		if got := explained(t, c.server.fleet(c.user), c.id); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.id, got, c.want)
		}
	}
}

func TestPBSHistoryCountsAnArrayByItsTasks(t *testing.T) {
	c := arraysServer{history: "ended-array.txt"}.fleet("alice").Cluster("c1")
	ended, err := c.History(t.Context(), Scope{}, 48*time.Hour)
	same(t, "history", fmt.Sprint(rows(ended), err),
		"18[1].head completed, 18[2].head failed, 18[3].head completed, 18[4].head completed<nil>")
	for _, task := range ended {
		if task.Hosts == "" || !task.PeakMemory.Known() || !task.Elapsed.Known() || !task.ExitCode.Known() {
			t.Errorf("%s lacks its own host, use or exit code: %+v", task.ID, task)
		}
	}
}

func TestWaitCountsTheSubjobsThatHaveNoRecord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fleet := arraysServer{history: "cut-short-array.txt"}.fleet("pbsbob")
		jobs, _ := fleet.Find(t.Context(), []string{"2085[]"})
		parts, err := fleet.Wait(t.Context(), jobs, UntilEnded, 0, func(Progress) {})
		_, counts := model.Summarize(parts)
		same(t, "tasks", fmt.Sprint(counts.String(), err), "2 completed, 2 unknown<nil>")
	})
}

func TestTheCommandsForRecordedPBSJobs(t *testing.T) {
	for _, c := range []struct {
		file, user string
		change     model.Change
		id, want   string
	}{
		{"failed-starts.txt", "bob", releaseIt, "7005", "qrls -h s 7005.head"},
		{"sysheld-with-dep.txt", "alice", releaseIt, "75", "qrls -h s 75.head"},
		{"sysheld-with-dep.txt", "alice", releaseIt, "76", "qrls 76.head"},
		{"held-array-u.txt", "alice", releaseIt, "22", "qrls '22[].head'"},
		{"array-dep-wait.txt", "alice", releaseIt, "31", "cannot release 31[].head: it waits for 4.head, and has"},
	} {
		proposal, err := proposeFor(t, arraysServer{queue: c.file}.fleet(c.user), c.change, c.id)
		got := strings.Join(proposal.Commands, "; ")
		if err != nil {
			got = err.Error()
		}
		same(t, got, strings.HasPrefix(got, c.want), true)
	}
}

func TestATaskWithNoRecordIsCancelledOnlyIfTheSchedulerDidNotObject(t *testing.T) {
	before := job("3_1", model.Running)
	after := []*model.Job{before.Vanished()}
	same(t, "unopposed", outcomeOf(cancelIt, before, reply{}, after).Result, model.Done)
	same(t, "too late", outcomeOf(cancelIt, before, reply{complaint: "it has ended"}, after).Result, model.Refused)
}

func TestAJobIsReleasedThoughItStillWaitsForAnother(t *testing.T) {
	before, after := job("1", model.Held), job("1", model.Held)
	before.Cause = model.UserHold
	after.Cause = model.WaitsForJob
	same(t, "its hold is gone", outcomeOf(releaseIt, before, reply{}, []*model.Job{after}).Result, model.Done)
	same(t, "it had none", outcomeOf(releaseIt, after, reply{}, []*model.Job{after}).Result, model.NoEffect)
}

func TestWhatPBSDoesWithDependents(t *testing.T) {
	const (
		deleted = " The scheduler will delete 2, with all that waits for it."
		freed   = " Left alone, 3 will stop waiting for it, and may start."
	)
	waiting := pbsJob("1", model.Held)
	waiting.Cause = model.WaitsForJob
	for leader, want := range map[*model.Job]string{
		pbsJob("1", model.Running):    deleted + freed,
		pbsJob("1[]", model.Pending):  deleted + freed,
		pbsJob("1", model.Pending):    " Left alone, 2 can never start. Left alone, 3 may wait for ever.",
		waiting:                       " The scheduler will delete 2, 3, with all that waits for it.",
		pbsJob("1[4]", model.Running): "",
	} {
		found := Consequences{byFate: map[backend.Fate][]*model.Job{}}
		queue := []*model.Job{pbsJob("2", model.Held), pbsJob("3", model.Held)}
		queue[0].Depends = model.Depends("afterok:" + leader.Whole().ID)
		queue[1].Depends = model.Depends("afterany:" + leader.Whole().ID)
		for _, d := range findDependents([]*model.Job{leader}, queue, backend.Ties{}) {
			found.Dependents = append(found.Dependents, d.job)
			found.byFate[d.fate] = append(found.byFate[d.fate], d.job)
		}
		same(t, leader.ID+" "+leader.State.String(), found.dependentsNote(), "Other jobs wait for this: 2, 3."+want)
	}
}
