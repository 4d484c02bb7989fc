package pbs

import (
	"errors"
	"fmt"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
)

func answering(kind model.Scheduler, answers ...bt.Answer) (*bt.Script, *Backend) {
	script, runner := bt.Answering(answers...)
	return script, New(runner, kind)
}

func like(t *testing.T, ids ...string) backend.Query {
	var query backend.Query
	for _, id := range ids {
		query.Like = append(query.Like, bt.Job(t, Kind, id))
	}
	return query
}

// typed is a query by an id alone.
func typed(id string) backend.Query {
	job := &model.Job{}
	Kind.SplitID(id, job)
	return backend.Query{Like: []*model.Job{job}}
}

func TestNoAnswerByIDIsBelievedUntilThereHasBeenOne(t *testing.T) {
	const byID = "qstat -f -w -t -E 3[].s 7.s"
	gone := bt.Answer{Stderr: "qstat: Unknown Job Id 7.s", Exit: 153}
	listed := bt.Answer{Stdout: "Job Id: 7.s\n    job_state = Q\n    queue = q\n\n"}
	script, b := answering(model.PBS, gone, listed, listed, gone)
	for _, want := range []int{1, 1, 0} {
		var out model.Listing
		bt.Same(t, "error", b.Jobs(t.Context(), like(t, "7.s", "3[2].s"), &out), nil)
		bt.Same(t, "jobs", len(out.Jobs), want)
	}
	bt.Same(t, "commands", script.Ran(), byID+"; qstat -f -w -t -u alice; "+byID+"; "+byID)
}

func TestJobs(t *testing.T) {
	for _, c := range []struct {
		kind  model.Scheduler
		query backend.Query
		want  string
	}{
		{model.PBS, backend.Query{}, "qstat -f -w -t"},
		{model.PBS, backend.Query{User: "bob"}, "qstat -f -w -t -u bob"},
		{model.PBS, like(t, "7.s", "8.other"), "qstat -f -w -t -u alice"},
		{model.PBS, typed("7"), "qstat -f -w -t -E 7 7[]; qselect"},
		{model.PBS, backend.Query{Queue: "gpu", Waiting: true}, "qstat -f -w -t gpu"},
		{model.PBS, backend.Query{Queue: "gpu"}, "qstat -f -w -t"},
		{model.Torque, like(t, "7.s", "8.s"), "qstat -t -x"},
		{model.Torque, backend.Query{User: "bob"}, "qstat -t -x"},
	} {
		script, b := answering(c.kind)
		bt.Same(t, "error", b.Jobs(t.Context(), c.query, &model.Listing{}), nil)
		bt.Same(t, "command", script.Ran(), c.want)
	}
}

func TestHistory(t *testing.T) {
	for _, c := range []struct {
		kind  model.Scheduler
		query backend.Query
		want  string
	}{
		{model.PBS, backend.Query{}, "qstat -x -f -w -t"},
		{model.PBS, backend.Query{User: "bob"}, "qstat -x -f -w -t -u bob"},
		{model.PBS, typed("18[].s"), "qstat -x -f -w -t -E 18[]; qstat -x -f -w -t -E 18[].s"},
		{model.PBS, typed("18[2]"), "qstat -x -f -w -t -E 18[]"},
		{model.PBS, typed("18.s"), "qstat -x -f -w -t -E 18 18[]; qstat -x -f -w -t -E 18.s 18[].s"},
		{model.PBS, like(t, "8.s", "7.s"), "qstat -x -f -w -t -E 7.s 8.s"},
		{model.PBS, like(t, "3[1].s", "3[2].s", "7.s"), "qstat -x -f -w -t -E 3[].s 7.s"},
		{model.Torque, backend.Query{}, "qstat -t -x"},
	} {
		script, b := answering(c.kind)
		bt.Same(t, "error", b.History(t.Context(), c.query, &model.Listing{}), nil)
		bt.Same(t, "command", script.Ran(), c.want)
	}
	for answer, want := range map[bt.Answer]error{
		{Stderr: "qstat: PBS is not configured to maintain job history"}: backend.ErrNoHistory,
		{Stderr: "qstat: Unknown Job Id 7.s", Exit: 153}:                 nil,
	} {
		_, b := answering(model.PBS, answer)
		bt.Same(t, answer.Stderr, b.History(t.Context(), like(t, "7.s"), &model.Listing{}), want)
	}
}

func TestDetail(t *testing.T) {
	for _, c := range []struct {
		kind         model.Scheduler
		id, rawState string
		state        model.State
		want         string
	}{
		{model.PBS, "3[5-9].s", "Q", model.Pending, "qstat -f -w 3[].s 3[5].s"},
		{model.PBS, "3[1].s", "X", model.Completed, "qstat -f -w 3[1].s"},
		{model.PBS, "7.s", "F", model.Completed, "qstat -x -f -w -E 7.s"},
		{model.Torque, "7.s", "C", model.Completed, "qstat -x 7.s"},
	} {
		script, b := answering(c.kind)
		job := bt.Job(t, Kind, c.id)
		job.State, job.RawState = c.state, c.rawState
		_, err := b.Detail(t.Context(), job)
		bt.Same(t, "with no record", err, backend.ErrGone)
		bt.Same(t, "command", script.Ran(), c.want)
	}
}

func TestScriptNeedsAFullPath(t *testing.T) {
	script, b := answering(model.PBS, bt.Answer{Stdout: "0 0 0\n"})
	_, err := b.Script(t.Context(), model.Detail{ScriptPath: "/w/run.sh"})
	bt.Same(t, "command", fmt.Sprint(script.Ran(), " ", err), "read /w/run.sh <nil>")
	_, err = b.Script(t.Context(), model.Detail{ScriptPath: "run.sh"})
	bt.Says(t, err, "there is no script")
}

func TestTheSite(t *testing.T) {
	for kind, want := range map[model.Scheduler]string{
		model.PBS:    "pbsnodes -av; qstat -Q -f -w; qstat --version",
		model.Torque: "pbsnodes -x; qstat -Q -f; qstat --version",
	} {
		script, b := answering(kind, bt.Answer{}, bt.Recording(t, "openpbs/qstat-Q-f-w.txt"),
			bt.Answer{Stderr: "6.1\nmore"})
		nodesErr := b.Nodes(t.Context(), &model.Listing{})
		queues, queuesErr := b.Queues(t.Context())
		version, versionErr := b.Version(t.Context())
		bt.Same(t, "errors", errors.Join(nodesErr, queuesErr, versionErr), nil)
		bt.Same(t, "answers", fmt.Sprint(len(queues), " ", version), "6 6.1")
		bt.Same(t, "commands", script.Ran(), want)
	}
}
