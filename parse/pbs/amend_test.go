package pbs

import (
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

const (
	stillQueued = "    job_state = Q\n"
	nowRunning  = "    job_state = R\n    stime = Thu Jan  1 00:00:00 2026\n"
)

func recordWith(t *testing.T, scheduler model.Scheduler, state, resources string) rules.Record {
	t.Helper()
	shown := "Job Id: 7.s\n" + state + "    queue = workq\n"
	for resource := range strings.FieldsSeq(resources) {
		shown += "    Resource_List." + strings.Replace(resource, "=", " = ", 1) + "\n"
	}
	out := model.Listing{Scheduler: scheduler}
	if err := ReadJobs(strings.NewReader(shown+"\n"), Options{Zone: time.UTC, Details: true}, &out); err != nil {
		t.Fatal(err)
	}
	return RecordOf(out.Details[0])
}

// amended gives the commands for a waiting job with those resources, or the refusal.
func amended(t *testing.T, scheduler model.Scheduler, resources string, to model.Amendment) string {
	t.Helper()
	rewrite, err := recordWith(t, scheduler, stillQueued, resources).Amend(to)
	if err != nil {
		return "refused"
	}
	var commands []string
	for _, command := range rewrite.Commands {
		commands = append(commands, strings.Join(command, " "))
	}
	return strings.Join(commands, "; ")
}

func TestAmendKeepsTheRestOfTheRequest(t *testing.T) {
	type to = model.Amendment
	const twoKinds = "select=1:ncpus=1:mem=1gb+2:ncpus=2:host=n1"
	for _, c := range []struct {
		scheduler model.Scheduler
		resources string
		to        to
		want      string
	}{
		{
			model.PBS, "select=2:ncpus=2:mem=1gb:model=a100", to{CPUs: 6, Memory: 3 * model.GiB},
			"qalter -l select=2:ncpus=3:mem=1536mb:model=a100",
		},
		{model.PBS, "select=2:ncpus=2", to{CPUs: 5}, "refused"},
		{
			model.PBS, twoKinds, to{GPUs: model.Some(1), Memory: 2 * model.GiB},
			"qalter -l select=1:ncpus=1:mem=2gb:ngpus=1+2:ncpus=2:host=n1",
		},
		{model.PBS, "select=1:ncpus=1+2:ngpus=1", to{GPUs: model.Some(4)}, "qalter -l select=1:ncpus=1+2:ngpus=2"},
		{model.PBS, twoKinds, to{CPUs: 6}, "refused"},
		{model.PBS, "select=1:mem=1gb+1:mem=2gb", to{Memory: model.GiB}, "refused"},
		{model.PBS, "nodes=2:ppn=2 select=2:ncpus=2", to{CPUs: 2}, "refused"},
		{model.PBS, "walltime=02:00:00", to{Time: time.Hour, Queue: "short"},
			"qalter -l walltime=01:00:00; qmove short"},
		{model.PBS, "walltime=00:10:00", to{Time: time.Hour, Queue: "long"}, "qmove long; qalter -l walltime=01:00:00"},
		{model.PBS, "min_walltime=00:00:00", to{Time: time.Hour}, "qalter -l max_walltime=01:00:00"},
		{model.PBS, "min_walltime=00:10:00", to{Time: time.Hour}, "qalter -l max_walltime=01:00:00"},
		{model.PBS, "min_walltime=00:10:00 max_walltime=05:00:00", to{Time: time.Minute},
			"qalter -l min_walltime=00:01:00 -l max_walltime=00:01:00"},
		{model.PBS, "", to{Account: "bio", Queue: "workq"}, "qalter -A bio"},
		{model.PBS, "", to{Queue: "workq@elsewhere"}, "refused"},
		{model.PBS, "", to{QOS: "high"}, "refused"},
		{
			model.Torque, "nodes=2:ppn=2:ib", to{CPUs: 8, Memory: 4 * model.GiB},
			"qalter -l nodes=2:ppn=4:ib -l mem=4gb",
		},
		{model.Torque, "nodes=1:ppn=4 pmem=1gb", to{Memory: 8 * model.GiB}, "qalter -l pmem=2gb"},
	} {
		if got := amended(t, c.scheduler, c.resources, c.to); got != c.want {
			t.Errorf("%s, %v:\n got %s\nwant %s", c.resources, c.to.Flags(), got, c.want)
		}
	}
}

func TestAJobThatShrinksToFitGoesByItsMaxWalltimeUntilItStarts(t *testing.T) {
	const resources = "min_walltime=00:10:00 max_walltime=05:00:00 walltime=02:00:00"
	if got := recordWith(t, model.PBS, stillQueued, resources).Asks().Time; got != 5*time.Hour {
		t.Errorf("it asks for %v", got)
	}
	started := recordWith(t, model.PBS, nowRunning, resources)
	if got := started.Asks().Time; got != 2*time.Hour {
		t.Errorf("it was given %v", got)
	}
	for limit, want := range map[time.Duration]bool{5 * time.Hour: true, 3 * time.Hour: false} {
		rewrite := rules.Rewrite{Gives: model.Amendment{Time: limit}}
		if got := started.(rules.Restating).Restates(rewrite, model.TimeAspect); got != want {
			t.Errorf("after a change to %v: got %v", limit, got)
		}
	}
}

func TestAMaxWalltimeThatCameAfterTheStartIsNoChange(t *testing.T) {
	started := recordWith(t, model.PBS, nowRunning, "min_walltime=00:10:00 max_walltime=02:00:00 walltime=05:00:00")
	rewrite := rules.Rewrite{Gives: model.Amendment{Time: 2 * time.Hour}}
	if started.(rules.Restating).Restates(rewrite, model.TimeAspect) {
		t.Error("a walltime above the max_walltime passed for one that has shrunk")
	}
}

func TestASubjobRunsByItsOwnRow(t *testing.T) {
	array := RecordOf(model.Detail{Job: &model.Job{ID: "7[].s", Limit: model.Some(2 * time.Hour)}})
	run, isShown := array.(rules.Detached).OfRun(&model.Job{ID: "7[1].s", Limit: model.Some(5 * time.Hour)})
	if !isShown || run.Asks().Time != 5*time.Hour {
		t.Errorf("got %v, %v", run, isShown)
	}
}
