package slurm_test

import (
	"reflect"
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/diagnose"
)

func TestEachSeededJobGetsItsFate(t *testing.T) {
	const later = "starts: it is set to start no sooner than …"
	theSite(t).wantOfJobs(rulings{
		"a100-pair":         "starts: it needs 2 a100 GPUs on a node, and the most free on any in queue gpu is 1; …",
		"matlab-next":       "starts: both matlab licences are held by job …, until …",
		"dept-full":         "starts: account dept allows 4 CPUs, and lab1 is using them, …",
		"into-maintenance":  "starts: it would run into maintenance upgrade, …; under 4h5…m it could start now",
		"reserved-node":     "starts: reservation course (for carol) has c04 until …",
		"qos-lifts-account": later,
		"qos-lifts-queue":   later,
		"time-min":          later,
		"spread":            later,
		"qos-barred":        "stuck: queue narrow takes only QOS normal or high, and this job's is long",
		"account-barred":    "stuck: queue bigmem takes only account physics, and this job's is bio",
		"over-qos":          "stuck: QOS small allows 4 CPUs per job, and this job asks for 8 …",
		"over-account":      "stuck: account bio, for carol, allows 1h per job, and this job asks for 1h40m",
		"over-budget":       "stuck: account chem allows 100 CPU-minutes in total, and this job asks for 480 …",
		"over-parent":       "stuck: account dept allows 4 CPUs in total, and this job asks for 8 …",
	})
}

// squeue does not say whether memory is for each CPU, or whether a job has a maximum of nodes.
func TestTheQueueTellsWhatAJobWasSubmittedWith(t *testing.T) {
	site := theSite(t)
	j := site.judge()
	for name, options := range map[string]string{
		"per-cpu":    "-n 2 -c 3 --mem-per-cpu=2G",
		"per-node":   "-N 2 -n 6 --mem=2G",
		"node-range": "-N 2-3 -n 8",
		"whole":      "--exclusive",
		"per-task":   "-p gpu -n 2 --gpus-per-task=a100:1",
		"per-job":    "-p gpu --gpus=6 --mem=512M", // with one CPU, its default for each reads as that
		"per-gpu":    "-p gpu --gres=gpu:2 --mem-per-gpu=10G --cpus-per-gpu=4",
		"picky":      "-C icelake&ib -w c02 -x c03 -L matlab",
		"laid-out":   "-n 2 --contiguous --deadline=now+30days",
	} {
		got, want := essence(j.Request(*site.entry(name).Ask).Ask), essence(j.Request(site.ask("alice "+options)).Ask)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", options, got, want)
		}
	}
}

// essence leaves out what does not bear on a job's size and place, and what can be put in two ways.
func essence(ask rules.Ask) rules.Ask {
	if ask.PieceCount() == 1 {
		totals := rules.Amounts{model.CPUs: ask.Total(model.CPUs), model.Memory: ask.Total(model.Memory)}
		ask.Pieces[0].Needs = totals
		delete(ask.PerNode, model.CPUs)
		delete(ask.PerNode, model.Memory)
		ask.MaxNodes = 0
	}
	ask.MinNodes = ask.FewestNodes()
	ask.Own = nil
	return ask
}

func TestBadConstraintsHoldsAJobWhateverTheRulesNowSay(t *testing.T) {
	site := theSite(t)
	held := site.withJobs(`(¦(?:whole|per-job)¦.*)JobHeldUser`, "${1}BadConstraints")
	held.wantOfJobs(rulings{"whole": "stuck: no node has what it asks for"})
	held.edited(slurm.NodeSource, `gpu:a100:4`, "gpu:a100:3").
		wantOfJobs(rulings{"per-job": "stuck: it needs 6 GPUs, and queue gpu has 5 for it"})
}

func TestAJobThatWaitsInAnotherClusterTooIsNeverStuck(t *testing.T) {
	federated := theSite(t).withJobs(`(?m)NA¦\.$`, "site,south¦.")
	federated.wantOfJobs(rulings{
		"over-qos": "unknown: hpcq cannot see the rules of cluster south, where the job waits too | …",
		"spread":   "starts: it is set to start no sooner than …",
	})
}

// adviceOn is what hpcq why says of a job.
func (r recording) adviceOn(name string) model.Diagnosis {
	job := r.entry(name).Job
	job.Scheduler = model.Slurm
	suggest := func(args ...string) string { return "hpcq " + strings.Join(args, " ") }
	return diagnose.Explain(&diagnose.Case{Job: job, Now: r.now, Judge: r.judge(), Suggest: suggest})
}

func TestAJobWithShardsIsNotToldToAddAGPU(t *testing.T) {
	sharded := theSite(t).withJobs(`(¦a100-pair¦.*),gres/gpu=2,gres/gpu:a100=2¦gres/gpu:a100:2`, "${1}¦gres/shard:3")
	got := sharded.adviceOn("a100-pair")
	const want = "No edit of its size will do, since a job may ask for GPUs or for shards of them, but not for both. " +
		"Submit it again with --gpus=1 instead."
	if len(got.Next) != 2 || got.Next[0] != want || !strings.Contains(got.Next[1], "--to-queue") || got.Fix != nil {
		t.Errorf("advice %q, fix %v", got.Next, got.Fix)
	}
}

// An older squeue leaves the cells of a field that it lacks empty.
func TestAFieldThatSqueueLacksIsUnknown(t *testing.T) {
	const unread = "hpcq does not judge this part of its request: its GPUs, which this version of squeue does not show"
	theSite(t).withoutFields("tres-per-node", "tres-per-job", "tres-per-task", "cpus-per-tres", "mem-per-tres").
		wantOfJobs(rulings{
			"a100-pair": "unknown: QOS gpupart requires at least 1 GPU …depends on the job's GPUs, … | " + unread,
			"spread":    "unknown: " + unread + " | it is set to start no sooner than …",
			"over-qos":  "stuck: QOS small allows 4 CPUs per job, and this job asks for 8 CPUs | " + unread,
		})
}
