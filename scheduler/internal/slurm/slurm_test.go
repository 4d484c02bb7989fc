package slurm

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
	"hpcq/scheduler/internal/shell"
)

func answering(answers ...bt.Answer) (*bt.Script, *Backend) {
	script, runner := bt.Answering(answers...)
	return script, New(runner, "")
}

// records makes delimited output, with a header, of rows whose cells have spaces between them.
func records(end string, rows ...string) bt.Answer {
	var text strings.Builder
	for _, row := range append([]string{"JOBID" + strings.Repeat(" H", strings.Count(rows[0], " "))}, rows...) {
		text.WriteString(strings.ReplaceAll(row+" ", " ", bt.Separator) + end + "\n")
	}
	return bt.Answer{Stdout: text.String()}
}

const (
	queuedRow = "7 name alice acct cpu normal RUNNING None cpu=1 N/A N/A N/A " +
		"1 cn1 100 200 300 0:01 1:00 (null) 0 /w 1"
	accountedRow = "7 7 name alice acct cpu normal FAILED None cpu=1 cpu=1 " +
		"cn1 100 200 300 0:01 1:00 3:0 0:01 0 mem=0 0 /w"
	squeue = "squeue --all --states=all --sort=i --Format=…"
	sacct  = "sacct --parsable --delimiter=¦ --format=…"
)

var (
	seven      = &model.Job{ID: "7", Base: "7", State: model.Running}
	unknownJob = bt.Answer{Stderr: "slurm_load_jobs error: Invalid job id specified", Exit: 1}
)

func TestJobs(t *testing.T) {
	for want, query := range map[string]backend.Query{
		squeue:                                 {},
		squeue + " --user=bob --partition=gpu": {User: "bob", Queue: "gpu"},
		squeue + " --jobs=7,3":                 {Like: []*model.Job{seven, {Base: "3"}, {Base: "3"}}},
	} {
		script, b := answering(records(".", queuedRow))
		var out model.Listing
		bt.Same(t, "error", b.Jobs(t.Context(), query, &out), nil)
		bt.Same(t, "command", script.Ran(), want)
		bt.Same(t, "jobs", len(out.Jobs), 1)
	}
}

func TestOnlyANamedJobMayBeUnknown(t *testing.T) {
	_, b := answering(unknownJob, unknownJob, bt.Answer{Stderr: "squeue: error: Invalid user: zed"})
	bt.Same(t, "named", b.Jobs(t.Context(), backend.Query{Like: []*model.Job{seven}}, &model.Listing{}), nil)
	bt.Says(t, b.Jobs(t.Context(), backend.Query{}, &model.Listing{}), "Invalid job id")
	bt.Says(t, b.Jobs(t.Context(), backend.Query{User: "zed"}, &model.Listing{}), `no user named "zed"`)
}

func TestHistory(t *testing.T) {
	const since = " --state=CD,CA,F,TO,OOM,NF,BF,PR,DL,R,PD --starttime=now-"
	for want, query := range map[string]backend.Query{
		sacct + " --allusers" + since + "3600 --endtime=now":               {Since: time.Hour},
		sacct + " --allusers" + since + "60 --endtime=1970-01-01T01:00:00": {Since: time.Minute, Until: 3600},
		sacct + " --user=bob" + since + "60 --endtime=now":                 {User: "bob", Since: time.Minute},
		sacct + " --allusers --jobs=7":                                     {Like: []*model.Job{seven}},
	} {
		script, b := answering(records("", accountedRow))
		var out model.Listing
		bt.Same(t, "error", b.History(t.Context(), query, &out), nil)
		bt.Same(t, "command", script.Ran(), want)
		bt.Same(t, "jobs", len(out.Jobs), 1)
	}
	down := records("", accountedRow)
	down.Stderr = "sacct: error: Problem talking to the database"
	_, b := answering(bt.Answer{Stderr: "Slurm accounting storage is disabled", Exit: 1}, down)
	bt.Same(t, "no accounting", b.History(t.Context(), backend.Query{}, &model.Listing{}), backend.ErrNoHistory)
	bt.Says(t, b.History(t.Context(), backend.Query{}, &model.Listing{}), "talking to the database")
}

func TestRecentAsksOnlyForWhatEnded(t *testing.T) {
	script, b := answering(records("", accountedRow))
	var out model.Listing
	requests, err := b.Recent(t.Context(), backend.Window{User: "bob", EndedFrom: 3600, StartedFrom: 60}, &out)
	bt.Same(t, "requests, error and jobs", fmt.Sprint(requests, err, len(out.Jobs)), "1 <nil> 1")
	const which = " --state=CD,CA,F,TO,OOM,NF,BF,PR,DL --starttime=1970-01-01T01:00:00 --endtime=now"
	bt.Same(t, "command", script.Ran(), sacct+" --user=bob"+which)
}

func TestDetailKeepsTheQueuesRow(t *testing.T) {
	script, b := answering(bt.Recording(t, "slurm/scontrol-job.txt"))
	job := bt.Job(t, Kind, "23_[4-500]")
	job.Name = "as the queue has it"
	detail, err := b.Detail(t.Context(), job)
	bt.Same(t, "error", err, nil)
	bt.Same(t, "command", script.Ran(), "scontrol show job 23_4")
	bt.Same(t, "name", detail.Job.Name, job.Name)
	bt.Same(t, "has the array's output", strings.Contains(detail.Stdout, "sweep_23_"), true)
}

func TestDetailOfAForgottenJobTriesOlderFields(t *testing.T) {
	tooNew := bt.Answer{Stderr: `sacct: error: Invalid field requested: "StdOut"`, Exit: 1}
	script, b := answering(unknownJob, tooNew, tooNew, records("", accountedRow))
	script.Files = &shell.Local{}
	_, err := b.Detail(t.Context(), seven)
	bt.Same(t, "error", err, nil)
	bt.Same(t, "commands", script.Ran(), "scontrol show job 7"+strings.Repeat("; "+sacct+" --allusers --jobs=7", 3))
}

func TestScript(t *testing.T) {
	ended := model.Detail{Job: &model.Job{Base: "7", State: model.Failed}, ScriptPath: "/w/run.sh"}
	failed := bt.Answer{Stderr: "job script retrieval failed: Invalid job id specified"}
	script, b := answering(bt.Answer{Stdout: "#!/bin/sh\n"}, failed, bt.Answer{Stdout: "5 0 0\nnow.\n"},
		failed, bt.Answer{Stderr: "Invalid user id"})
	text, _ := b.Script(t.Context(), ended)
	bt.Same(t, "Slurm's copy", script.Ran()+": "+text, "scontrol write batch_script 7 -: #!/bin/sh\n")
	text, _ = b.Script(t.Context(), ended)
	bt.Same(t, "the heading", strings.HasPrefix(text, "# /w/run.sh, as it is now"), true)
	bt.Same(t, "the file", strings.HasSuffix(text, "now.\n"), true)
	_, err := b.Script(t.Context(), model.Detail{Job: seven})
	bt.Says(t, err, "there is no script")
	_, err = b.Script(t.Context(), ended)
	bt.Says(t, err, "only its owner")
}

func TestTheSite(t *testing.T) {
	script, b := answering(bt.Recording(t, "slurm/scontrol-partition.txt"),
		bt.Answer{Stdout: "Account|User|FairShare\n bio|alice|0.25\n"},
		bt.Answer{Stdout: "slurm 22.05.8"}, bt.Answer{Exit: 1})
	queues, queuesErr := b.Queues(t.Context())
	shares, sharesErr := b.Shares(t.Context())
	version, versionErr := b.Version(t.Context())
	bt.Same(t, "errors", errors.Join(queuesErr, sharesErr, versionErr), nil)
	bt.Same(t, "answers", fmt.Sprint(len(queues), shares, version),
		"3 [{bio alice 0.25}]slurm 22.05.8")
	bt.Says(t, b.Nodes(t.Context(), &model.Listing{}), "sinfo failed")
	bt.Same(t, "commands", script.Ran(), "scontrol --all --oneliner show partition; "+
		"sshare --all --parsable2 --format=…; "+
		"squeue --version; sinfo --all --Node --Format=…")
}

func TestATrialTellsARefusalFromABusyCluster(t *testing.T) {
	for said, want := range map[string]backend.Refusal{
		"allocation failure: Requested nodes are busy":     {Words: "Requested nodes are busy", Busy: true},
		"sbatch: error: Invalid --mail-type specification": {Words: "Invalid --mail-type specification"},
	} {
		_, b := answering(bt.Answer{Stderr: said, Exit: 1})
		_, err := b.Try(t.Context(), nil)
		if got, _ := errors.AsType[*backend.Refusal](err); got == nil || *got != want {
			t.Errorf("%s: got %#v", said, err)
		}
	}
}

func TestEstimate(t *testing.T) {
	asked := model.Amendment{
		CPUs: 7, GPUs: model.Some(2), Memory: model.GiB, Time: time.Hour, Queue: "gpu", QOS: "high",
	}
	wish := model.Wish{Amendment: asked, Nodes: 2}
	script, b := answering(
		bt.Answer{Stderr: "sbatch: Job 9 to start at 1800000000 using 8 processors"},
		bt.Answer{Stderr: "sbatch: error: QOSMinGRES\nallocation failure: Job violates policy", Exit: 1},
		bt.Answer{Stderr: "allocation failure: Unable to contact slurm controller", Exit: 1})
	start, _ := b.Estimate(t.Context(), wish)
	bt.Same(t, "start", start, 1800000000)
	bt.Same(t, "command", script.Ran(), "sbatch --test-only --partition=gpu --nodes=2 --ntasks=2 --cpus-per-task=4 "+
		"--gres=gpu:1 --mem=512M --time=01:00:00 --qos=high --wrap=true")
	for _, want := range []string{"true QOSMinGRES; Job violates policy", "false sbatch: allocation failure: Unable"} {
		_, err := b.Estimate(t.Context(), wish)
		_, refused := errors.AsType[*backend.Refusal](err)
		bt.Says(t, fmt.Errorf("%t %w", refused, err), want)
	}
}

func TestRealExitsAreAskedForOnlyWhileThatHelps(t *testing.T) {
	const history = sacct + " --allusers --jobs=7"
	const exits = "sacct --json --allocations --allusers --jobs=7"
	printing := func(code string) bt.Answer {
		const format = `{"jobs": [{"job_id": 7, "time": {"end": 300}, "exit_code": {"return_code": %s}}]}`
		return bt.Answer{Stdout: fmt.Sprintf(format, code)}
	}
	row := records("", accountedRow)
	script, b := answering(row, printing("131"), row, printing("0"), row)
	var codes []string
	for range 3 {
		var out model.Listing
		query := backend.Query{Like: []*model.Job{seven}, RealExits: true}
		bt.Same(t, "error", b.History(t.Context(), query, &out), nil)
		codes = append(codes, out.Jobs[0].ExitCode.String())
	}
	bt.Same(t, "codes", strings.Join(codes, " "), "131 3 3")
	bt.Same(t, "commands", script.Ran(), strings.Join([]string{history, exits, history, exits, history}, "; "))
}
