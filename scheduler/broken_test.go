package scheduler

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/backendtest"
	"hpcq/scheduler/internal/shell"
	"hpcq/scheduler/internal/slurm"
)

// hanging is a shell whose first commands never answer.
type hanging struct {
	*backendtest.Script
	hangs int
}

func (h *hanging) Run(ctx context.Context, cmd shell.Command, read func(io.Reader) error) (shell.Result, error) {
	if h.hangs == 0 {
		return h.Script.Run(ctx, cmd, read)
	}
	h.hangs--
	<-ctx.Done()
	return shell.Result{}, ctx.Err()
}

func TestAccountingThatIsDownIsToldFromNoneAndFromSlow(t *testing.T) {
	const down = "accounting is down: slurmdbd does not answer"
	const unchecked = "nodes on which jobs keep failing were not looked for: "
	for name, c := range map[string]struct {
		stderr string
		hangs  int
		want   string
	}{
		"refuses": {stderr: "sacct: error: Problem talking to the database: Connection refused", want: down},
		"hangs":   {hangs: 2, want: down},
		"is slow": {hangs: 1, want: unchecked + "accounting took over 8s"},
		"denies":  {stderr: "sacct: error: Access denied", want: unchecked + "sacct: error: Access denied"},
		"is off":  {stderr: "Slurm accounting storage is disabled"},
	} {
		synctest.Test(t, func(t *testing.T) {
			script, _ := backendtest.Answering(backendtest.Answer{Stderr: c.stderr, Exit: min(1, len(c.stderr))})
			cluster := fleetOf(policy{}, &fake{}).hosts[0].clusters[0]
			cluster.backend = slurm.New(backend.Runner{Files: shell.Files{Shell: &hanging{script, c.hangs}}}, "")
			var survey Survey
			survey.addFaults(cluster, nil, cluster.lateEnds(t.Context()))
			same(t, name, findingsOf(&survey), c.want)
		})
	}
}

// Each takes a job's number, host, start and exit code.
const (
	endedInACell = `==============================================================
qname        all.q
hostname     %[2]s
owner        alice
jobname      align
jobnumber    %[1]d
taskid       undefined
qsub_time    %[3]s
start_time   %[3]s
end_time     %[3]s
slots        1
failed       0
exit_status  %[4]d
ru_wallclock 0s
maxvmem      0.000B
arid         undefined
category     -U x
`
	endedOnPBS = `Job Id: %[1]d.head
    Job_Name = align
    Job_Owner = alice@head
    job_state = F
    queue = workq
    server = head
    exec_host = %[2]s/0
    exec_vnode = (%[2]s:ncpus=1)
    mtime = %[3]s
    stime = %[3]s
    obittime = %[3]s
    substate = 92
    Exit_status = %[4]d
    project = _pbs_project_default

`
)

func TestAFailingNodeIsFoundInTheRecordsOfGridEngineAndPBS(t *testing.T) {
	now := time.Date(2026, 12, 29, 20, 0, 0, 0, time.UTC)
	nodes := []model.Node{{Name: "n1", State: model.NodeIdle}, {Name: "n2", State: model.NodeIdle}}
	for scheduler, record := range map[model.Scheduler]string{model.GridEngine: endedInACell, model.PBS: endedOnPBS} {
		for failedAgo, want := range map[time.Duration]string{
			time.Hour:     "jobs keep failing on n2: the last 5 jobs of alice (exit 1)",
			4 * time.Hour: "",
		} {
			var ids, records strings.Builder
			for id := 1; id <= 8; id++ {
				host, ago, exit := "n2", failedAgo, 1
				if id > 5 {
					host, ago, exit = "n1", time.Minute, 0
				}
				fmt.Fprintf(&ids, "%d.head\n", id)
				fmt.Fprintf(&records, record, id, host, now.Add(-ago).Format(time.ANSIC), exit)
			}
			answers := []backendtest.Answer{{Stdout: ids.String()}, {Stdout: records.String()}}
			if scheduler == model.GridEngine {
				answers = answers[1:]
			}
			cluster, _ := answeringCluster(scheduler, "root", answers...)
			cluster.now = func() time.Time { return now }
			survey := Survey{Nodes: nodes}
			survey.addFaults(cluster, nil, cluster.lateEnds(t.Context()))
			same(t, scheduler.String(), findingsOf(&survey), want)
		}
	}
}

func findingsOf(survey *Survey) string {
	findings := survey.Unchecked
	for _, fault := range survey.Faults {
		findings += fault.Summary
	}
	return findings
}

func TestOnlyASurveyThatIsAskedForRereadsTheAccountingWithinTenMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		down := backendtest.Answer{Stderr: "sacct: error: Problem talking to the database: Connection refused", Exit: 1}
		denies := func(who string) backendtest.Answer { return backendtest.Answer{Stderr: "denied " + who, Exit: 1} }
		_, runner := backendtest.Answering(down, denies("first"), denies("second"), denies("third"))
		cluster := fleetOf(policy{}, &fake{}).hosts[0].clusters[0]
		cluster.backend = slurm.New(runner, "")
		ask := func(keptFor time.Duration) lateEnds { return <-cluster.askForLateEnds(t.Context(), keptFor) }

		same(t, "at first", ask(lateEndsKeptFor).downDaemon, "slurmdbd")
		holds(t, "after an outage", fmt.Sprint(ask(lateEndsKeptFor).err), "denied first")
		time.Sleep(9 * time.Minute)
		holds(t, "soon after", fmt.Sprint(ask(lateEndsKeptFor).err), "denied first")
		holds(t, "when asked", fmt.Sprint(ask(0).err), "denied second")
		time.Sleep(10 * time.Minute)
		holds(t, "long after", fmt.Sprint(ask(lateEndsKeptFor).err), "denied third")
	})
}
