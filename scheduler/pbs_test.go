package scheduler

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
	"hpcq/scheduler/internal/pbs"
	"hpcq/scheduler/internal/shell"
)

type recording struct {
	file, user, command, stderr string
	exit                        int
}

// replay answers with recordings of a real PBS, and fails the test on any command that was not recorded.
type replay struct {
	shell.Shell
	t          *testing.T
	recordings []recording
}

func (r *replay) Run(_ context.Context, cmd shell.Command, read func(io.Reader) error) (shell.Result, error) {
	if cmd.Args[0] == "sh" {
		return shell.Result{Exit: 3}, nil // no file of the recorded cluster is here
	}
	at := slices.IndexFunc(r.recordings, func(rec recording) bool { return rec.command == cmd.String() })
	if at < 0 {
		r.t.Errorf("%s was not recorded", cmd)
		return shell.Result{Exit: -1}, errors.New("not recorded")
	}
	rec := r.recordings[at]
	stdout, _ := os.ReadFile("../testdata/openpbs/" + rec.file)
	return shell.Result{Exit: rec.exit, Stderr: rec.stderr}, read(strings.NewReader(string(stdout)))
}

// recordedPBS is the recorded server. Of several recordings of one command it uses the first that is preferred.
func recordedPBS(t *testing.T, prefer func(recording) bool) *Cluster {
	index, err := os.ReadFile("../testdata/openpbs/INDEX.tsv")
	if err != nil {
		t.Fatal(err)
	}
	var preferred, others []recording
	for _, line := range strings.Split(strings.TrimSpace(string(index)), "\n")[1:] {
		cells := strings.Split(line, "\t")
		exit, _ := strconv.Atoi(cells[3])
		stderr := strings.ReplaceAll(cells[4], `\n`, "\n")
		rec := recording{file: cells[0], user: cells[1], command: cells[2], stderr: stderr, exit: exit}
		if prefer(rec) {
			preferred = append(preferred, rec)
		} else {
			others = append(others, rec)
		}
	}
	runner := backend.Runner{Files: shell.Files{Shell: &replay{t: t, recordings: append(preferred, others...)}}}
	noon := func() time.Time { return time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC) }
	return &Cluster{Name: "pbs01", Scheduler: model.PBS, User: "pbsbob", backend: pbs.New(runner, model.PBS), now: noon}
}

func busy(rec recording) bool { return rec.file != "-" && !strings.HasPrefix(rec.file, "empty") }

func pbsJob(id string, state model.State) *model.Job {
	job := &model.Job{Cluster: "pbs01", Scheduler: model.PBS, State: state}
	pbs.Kind.SplitID(id, job)
	return job
}

func TestPBSQueue(t *testing.T) {
	c := recordedPBS(t, busy)
	jobs, _, err := c.Jobs(t.Context(), Scope{All: true})
	same(t, "error", err, nil)
	described := map[string]string{}
	for _, j := range jobs {
		described[j.ID] = fmt.Sprintf("%s %s/%s/%s %s %s", j.State, j.CPUs, j.GPUs, j.Memory.Or(0), j.Hosts, j.Why)
	}
	for id, want := range map[string]string{
		"9.pbs01":       "errored 1/0/0B  held after too many failed starts",
		"10.pbs01":      "running 8/0/16G node[01-02] ",
		"11.pbs01":      "running 12/3/52G gpu01 ",
		"12[].pbs01":    "",
		"12[2].pbs01":   "failed 1/0/512M node01 exit 3",
		"12[5-6].pbs01": "pending 1/0/512M  runs only a few tasks at a time",
		"19.pbs01":      "pending 2/2/0B  needs 2 GPUs; 1 of 4 free",
		"20.pbs01":      "errored 512/0/0B  needs 512 CPUs; only 32 exist",
		"23.pbs01":      "held 1/0/0B  waits for 10.pbs01",
	} {
		same(t, id, described[id], want)
	}
	mine, _, _ := c.Jobs(t.Context(), Scope{})
	same(t, "bob's", rows(mine), "11.pbs01 running, 15.pbs01 suspended, 17.pbs01 running, 20.pbs01 errored, "+
		"21.pbs01 pending, 24.pbs01 pending, 25[0,10,20].pbs01 pending, 26.pbs01 running")
}

func TestPBSHistory(t *testing.T) {
	_, runner := bt.Answering(
		bt.Recording(t, "openpbs/qstat-x-f-w.txt"), bt.Recording(t, "openpbs/qstat-x-f-w-t-array.txt"))
	c := recordedPBS(t, busy)
	c.backend = pbs.New(runner, model.PBS)
	ended, err := c.History(t.Context(), Scope{All: true}, 24*time.Hour)
	same(t, "history", fmt.Sprint(rows(ended), err), "0.pbs01 completed, 1.pbs01 failed, 2.pbs01 failed, "+
		"3.pbs01 cancelled, 4.pbs01 cancelled, 5.pbs01 failed, 6[].pbs01 failed, 8.pbs01 cancelled<nil>")
	tasks, err := c.ended(t.Context(), backend.Query{Like: []*model.Job{pbsJob("6[2].pbs01", model.Unknown)}})
	same(t, "an array's", fmt.Sprint(rows(tasks), err),
		"6[1].pbs01 completed, 6[2].pbs01 failed, 6[3].pbs01 completed<nil>")
}

func TestPBSDetail(t *testing.T) {
	c := recordedPBS(t, busy)
	detail, err := c.Detail(t.Context(), pbsJob("1000.pbs01", model.Pending))
	if err != nil || !strings.HasPrefix(detail.Stdout, "/home/") || len(detail.Fields) < 10 {
		t.Errorf("got %+v, %v", detail, err)
	}
	_, err = c.Detail(t.Context(), pbsJob("9999.pbs01", model.Pending))
	same(t, "an unknown job", err, backend.ErrGone)
}

func TestPBSCapacity(t *testing.T) {
	long := model.Request{Resources: model.Resources{CPUs: 2, GPUs: 1}, Nodes: 1, Time: 60 * time.Hour}
	fits, err := recordedPBS(t, busy).Fit(t.Context(), long, "gpu")
	same(t, "too long", fmt.Sprint(fits, err),
		"[{pbs01 gpu never queue gpu allows 2d per job, and this job asks for 2d12h 0 stuck}] <nil>")
	fits, _ = recordedPBS(t, busy).Fit(t.Context(), model.Request{Resources: model.Resources{CPUs: 2}, Nodes: 1}, "")
	var verdicts []string
	for _, fit := range fits {
		verdicts = append(verdicts, fit.Queue+" "+string(fit.Verdict))
	}
	same(t, "small", strings.Join(verdicts, ", "),
		"workq now, gpu now, closed later, paused later, limited now, router now")
}

func TestPBSOutages(t *testing.T) {
	down := recordedPBS(t, func(rec recording) bool { return strings.Contains(rec.stderr, "refused") })
	_, _, errJobs := down.Jobs(t.Context(), Scope{All: true})
	_, errNodes := down.Nodes(t.Context())
	_, errQueues := down.Queues(t.Context())
	for _, err := range []error{errJobs, errNodes, errQueues} {
		same(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "cannot connect to server"), true)
	}
	jobs, _, err := recordedPBS(t, func(recording) bool { return true }).Jobs(t.Context(), Scope{All: true})
	same(t, "an empty queue", fmt.Sprint(jobs, err), "[] <nil>")
}

func TestPBSActions(t *testing.T) {
	c := recordedPBS(t, busy)
	for _, a := range []struct {
		change model.Change
		ids    string
		want   string
	}{
		{model.Change{Action: model.Cancel}, "88[4-6].pbs01", ""},
		{model.Change{Action: model.Cancel}, "88[].pbs01", ""},
		{model.Change{Action: model.Cancel}, "9999.pbs01 89.pbs01 21.pbs01",
			"qdel: Unknown Job Id 9999.pbs01|qdel: Unauthorized Request  21.pbs01"},
		{model.Change{Action: model.Hold}, "88[7-10].pbs01", ""},
		{model.Change{Action: model.Release}, "86.pbs01", ""},
		{model.Change{Action: model.Requeue}, "85.pbs01",
			"qrerun: Unauthorized Request  85.pbs01 (only an operator may requeue a job here)"},
		{model.Change{Action: model.LowerTime, Limit: 2 * time.Hour}, "86.pbs01", ""},
	} {
		var jobs []*model.Job
		for id := range strings.FieldsSeq(a.ids) {
			jobs = append(jobs, pbsJob(id, model.Pending))
		}
		steps, _ := c.backend.Plan(a.change, jobs)
		replies, _ := c.send(t.Context(), steps, func(backend.Step, bool) bool { return true })
		var complaints []string
		for _, said := range jobs {
			if words := replies[said].complaint; words != "" {
				complaints = append(complaints, words)
			}
		}
		same(t, WordsOf(a.change.Action).Verb+" "+a.ids, strings.Join(complaints, "|"), a.want)
	}
	// PBS exits 0 on releasing a system hold, and leaves the job as it was.
	stuck := pbsJob("9.pbs01", model.Errored)
	stuck.Cause = model.LaunchFailed
	jobs, _, _ := c.Jobs(t.Context(), Scope{All: true})
	outcome := outcomeOf(model.Change{Action: model.Release}, stuck, reply{}, backend.ByBase(jobs)["9"])
	same(t, "release", Describe(outcome),
		"9.pbs01 not released: it is still errored: held after too many failed starts")
}
