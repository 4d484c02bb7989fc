package gridengine

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
)

var now = time.Date(2027, 1, 20, 12, 0, 0, 0, time.UTC)

func answering(answers ...bt.Answer) (*bt.Script, *Backend) {
	script, runner := bt.Answering(answers...)
	return script, New(runner, func() time.Time { return now })
}

func TestOnlyRunningJobsHaveAnElapsedTime(t *testing.T) {
	script, b := answering(bt.Recording(t, "gridengine/qstat-r.xml"))
	var out model.Listing
	bt.Same(t, "error", b.Jobs(t.Context(), backend.Query{}, &out), nil)
	bt.Same(t, "command", script.Ran(), "qstat -xml -r -s a -u *")
	isTimed := func(job *model.Job) bool { return job.Elapsed.Known() }
	bt.Same(t, "some run", slices.ContainsFunc(out.Jobs, isTimed), true)
	for _, job := range out.Jobs {
		bt.Same(t, job.ID+" has one", job.Elapsed.Known(), job.State.Active())
	}
}

func TestCausesTakeOneCommand(t *testing.T) {
	script, b := answering(bt.Recording(t, "gridengine/qstat-j.xml"),
		bt.Answer{Stdout: "<unknown_jobs></unknown_jobs>"})
	errored := []*model.Job{{Base: "1"}, {Base: "3"}, {Base: "3"}}
	explained, err := b.Causes(t.Context(), errored)
	bt.Same(t, "command", script.Ran(), "qstat -xml -j 1,3")
	bt.Same(t, "first cause", fmt.Sprint(explained[0].Cause, err), fmt.Sprint(model.BadWorkDir, nil))
	explained, err = b.Causes(t.Context(), errored)
	bt.Same(t, "jobs that have left", fmt.Sprint(explained, err), "[] <nil>")
}

func TestHistoryReachesBackToTheEarliestStart(t *testing.T) {
	yesterday := model.TimeOf(now.Add(-24 * time.Hour))
	started, submitted := &model.Job{Base: "1", Started: yesterday + 60}, &model.Job{Base: "2", Submitted: yesterday}
	array := &model.Job{Base: "3", Shape: model.Whole, Submitted: yesterday}
	for want, query := range map[string]backend.Query{
		"qacct -e 197001010101 -b 202701061100 -j": {Since: time.Hour, Until: 3630},

		"qacct -o bob -b 202701061100 -j": {User: "bob", Since: time.Hour},
		"qacct -b 202701051200 -j":        {Like: []*model.Job{started, array}},
		"qacct -j 1":                      {Like: []*model.Job{started}},
		"qacct -b 202701191200 -j":        {Like: []*model.Job{started, submitted}},
		"qacct -b 202701061200 -j":        {Like: []*model.Job{started, {Base: "3"}}},
	} {
		script, b := answering(bt.Recording(t, "gridengine/qacct.txt"))
		bt.Same(t, "error", b.History(t.Context(), query, &model.Listing{}), nil)
		bt.Same(t, "command", script.Ran(), want)
	}
	for stderr, want := range map[string]error{
		"error: job id 7 not found":             nil,
		"accounting: No such file or directory": backend.ErrNoHistory,
	} {
		_, b := answering(bt.Answer{Stderr: stderr, Exit: 1})
		bt.Same(t, stderr, b.History(t.Context(), backend.Query{}, &model.Listing{}), want)
	}
}

func TestDetail(t *testing.T) {
	const record = "=====\nqname all.q\nhostname n1\nowner bob\njobname fit\n" +
		"jobnumber 3\ntaskid 4\nfailed 0\nexit_status 1\n"
	script, b := answering(bt.Recording(t, "cases/qstat-j-chdir.txt"),
		bt.Answer{Stderr: "Following jobs do not exist:\n3", Exit: 1},
		bt.Answer{Stdout: record + "maxvmem 0\narid undefined\n"})
	job := bt.Job(t, Kind, "3.4")
	detail, err := b.Detail(t.Context(), job)
	bt.Same(t, "errors of a live job", fmt.Sprint(len(detail.Fields) > 0, err), "true <nil>")
	_, err = b.Detail(t.Context(), job)
	bt.Same(t, "one that has left", err, backend.ErrGone)
	job.State, job.Name = model.Failed, "fit"
	detail, err = b.Detail(t.Context(), job)
	bt.Same(t, "one that has ended", fmt.Sprint(len(detail.Fields) > 0, err), "true <nil>")
	bt.Same(t, "commands", script.Ran(), "qstat -j 3; qstat -j 3; qacct -j 3; qstat -j 3; read 3; read 3")
}

func TestTheNoteOfAnErrorGoesWithTheError(t *testing.T) {
	for state, want := range map[model.State]string{model.Errored: "[Job is in error state]", model.Pending: "[]"} {
		_, b := answering(bt.Answer{Stdout: "job_number: 3\nowner: bob\nscheduling info: Job is in error state\n"})
		job := bt.Job(t, Kind, "3")
		job.State = state
		detail, err := b.Detail(t.Context(), job)
		bt.Same(t, "notes", fmt.Sprint(detail.Notes, err), want+" <nil>")
	}
}

func TestScriptIsFoundFromWhereItWasSubmitted(t *testing.T) {
	script, b := answering(bt.Answer{Stdout: "0 0 0\n"})
	fields := []model.Field{{Name: "sge_o_workdir", Value: "/w"}}
	_, err := b.Script(t.Context(), model.Detail{ScriptPath: "run.sh", Fields: fields})
	bt.Same(t, "command", fmt.Sprint(script.Ran(), " ", err), "read /w/run.sh <nil>")
	_, err = b.Script(t.Context(), model.Detail{ScriptPath: "STDIN"})
	bt.Says(t, err, "there is no script")
}

func TestQueues(t *testing.T) {
	script, b := answering(bt.Recording(t, "gridengine/qhost.xml"), bt.Answer{Stdout: "qname all.q\nh_rt 02:00:00\n"})
	queues, err := b.Queues(t.Context())
	var described []string
	for _, queue := range queues {
		described = append(described, fmt.Sprint(queue.Name, " ", queue.State, " ", queue.Limits))
	}
	bt.Same(t, "error", err, nil)
	bt.Same(t, "queues", strings.Join(described, ", "), "all.q up [queue all.q allows 2h per job], low.q disabled []")
	bt.Same(t, "commands", script.Ran(), "qhost -xml -q -F; qconf -sq all.q,low.q")
}

func TestVersionIsTheFirstLineOfTheHelp(t *testing.T) {
	_, b := answering(bt.Answer{Stdout: "SGE 8.1.9\nusage: qstat [options]\n"})
	version, _ := b.Version(t.Context())
	bt.Same(t, "version", version, "SGE 8.1.9")
}

func TestDeparturesHaveNoOutcome(t *testing.T) {
	script, b := answering(bt.Answer{Stdout: `<job_info><job_info><job_list state="zombie">` +
		`<JB_job_number>11</JB_job_number><JB_owner>alice</JB_owner><state>z</state></job_list></job_info></job_info>`})
	departed, err := b.Departures(t.Context(), "")
	bt.Same(t, "command", script.Ran(), "qstat -xml -s z -u *")
	job := departed[0]
	bt.Same(t, "job", fmt.Sprintln(job.ID, job.User, job.State, job.Live(), err), "11 alice unknown false <nil>\n")
}

func TestRecentSelectsByOwnerAndStart(t *testing.T) {
	script, b := answering(bt.Recording(t, "gridengine/qacct.txt"))
	window := backend.Window{User: "bob", EndedFrom: model.TimeOf(now), StartedFrom: model.TimeOf(now) - 3601}
	var out model.Listing
	requests, err := b.Recent(t.Context(), window, &out)
	bt.Same(t, "requests, error and whether any jobs", fmt.Sprint(requests, err, len(out.Jobs) > 0), "1 <nil> true")
	bt.Same(t, "command", script.Ran(), "qacct -o bob -b 202701201059 -j")
}
