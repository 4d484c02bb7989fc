package scheduler

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	bt "hpcq/scheduler/internal/backendtest"
	"hpcq/scheduler/internal/gridengine"
	"hpcq/scheduler/internal/pbs"
	"hpcq/scheduler/internal/slurm"
)

// recordings answers with files of one folder of testdata, after some replacements in each.
func recordings(t *testing.T, folder, files string, oldAndNew ...string) []bt.Answer {
	var answers []bt.Answer
	for file := range strings.FieldsSeq(files) {
		recorded := bt.Recording(t, folder+"/"+file).Stdout
		answers = append(answers, bt.Answer{Stdout: strings.NewReplacer(oldAndNew...).Replace(recorded)})
	}
	return answers
}

const (
	slurmRuleFiles = "config.txt partitions.txt nodes.txt reservations.txt licences.txt usage.txt qos.txt " +
		"associations.txt groups.txt"
	usageAnswer, qosAnswer = 5, 6
	cellRuleFiles          = "hosts.xml running.xml complexes.txt settings.txt open-hosts.txt references.txt " +
		"access-lists.txt"
)

func answeringCluster(scheduler model.Scheduler, user string, answers ...bt.Answer) (*Cluster, *bt.Script) {
	script, runner := bt.Answering(answers...)
	switch scheduler {
	case model.Slurm:
		return recordedCluster(slurm.New(runner, ""), scheduler, user), script
	case model.GridEngine:
		return recordedCluster(gridengine.New(runner, time.Now), scheduler, user), script
	}
	return recordedCluster(pbs.New(runner, scheduler), scheduler, user), script
}

// limitLines reads "account dept: 4/4 CPU in total", and then has the caveats.
func limitLines(t *testing.T, c *Cluster, scope Scope) []string {
	t.Helper()
	found, err := c.Limits(t.Context(), scope)
	same(t, "error", err, nil)
	var lines []string
	for _, a := range found.List {
		line := fmt.Sprintf("%s %s: %s/%s %s %s %s %s",
			a.Setter, a.Name, a.Used, a.Limit, a.Resource, a.Per, a.User, strings.Join(a.Notes, "; "))
		line += [...]string{model.Unsure: " (unsure)", model.No: " (not enforced)"}[a.Enforced]
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return append(lines, found.Caveats...)
}

// checkLines wants a line that starts with each of these or, after a "!", none.
func checkLines(t *testing.T, lines []string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		start, isUnwanted := strings.CutPrefix(want, "!")
		if slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, start) }) == isUnwanted {
			t.Errorf("want %q among\n%s", want, strings.Join(lines, "\n"))
		}
	}
}

func TestSlurmListsTheLimitsThatAUsersJobsCouldMeet(t *testing.T) {
	for scope, want := range map[Scope][]string{
		{}: {
			"account dept: 4/4 CPU in total", "licence matlab: 2/2 matlab licence",
			"qos high: 0/2 running job per user bob",
			"account dept: 4/8 CPU in total only with QOS double",
			"qos gpupart: /1 GPU per job for every job in queue gpu",
			"!account chem", "!not known",
		},
		{Queue: "batch"}: {"account dept: 4/4 CPU", "licence matlab", "!qos gpupart"},
		{Queue: "gpu"}:   {"qos gpupart"},
		{User: "carol"}: {
			"account chem: 0/100 CPU-minute in total a budget",
			"account bio: /3600 time per job carol not with QOS high or long",
			"!account dept", "!qos thin",
		},
		{All: true}: {"account dept: 4/4 CPU", "account chem: 0/100", "qos high: /2 running job per user",
			"qos thin"},
		{User: "dave"}: {"dave has no account on this cluster", "licence matlab", "!qos"},
	} {
		c, script := answeringCluster(model.Slurm, "bob", recordings(t, "slurm-site", slurmRuleFiles)...)
		checkLines(t, limitLines(t, c, scope), want...)
		same(t, "within the budget: "+script.Ran(), len(script.Commands) <= rulesRequests, true)
	}
}

func TestSlurmLimitsThatAreUnreadOrUnenforcedAreNotTakenForNone(t *testing.T) {
	lines := func(answers []bt.Answer) []string {
		c, _ := answeringCluster(model.Slurm, "bob", answers...)
		return limitLines(t, c, Scope{})
	}
	// Slurm counts no use where it enforces no limits.
	unenforced := recordings(t, "slurm-site", slurmRuleFiles+" jobs.txt config.txt",
		",limits", "", "cpu=4(4)", "cpu=4(0)")
	checkLines(t, lines(unenforced),
		"account dept: 4/4 CPU in total not with QOS double (not enforced)", "this site does not enforce")

	answers := recordings(t, "slurm-site", slurmRuleFiles)
	answers[usageAnswer] = bt.Answer{Stderr: "scontrol: error: Access/permission denied", Exit: 1}
	checkLines(t, lines(answers), "not known: the limits of QOS and accounts (", "licence matlab", "!account")

	answers = recordings(t, "slurm-site", slurmRuleFiles)
	answers[qosAnswer] = bt.Answer{Stderr: "sacctmgr: error: Problem talking to the database", Exit: 1}
	checkLines(t, lines(answers), "account dept: 4/4", "not known: the flags of each QOS")
}

func TestGridEngineListsQuotasAndItsLimitsOnJobs(t *testing.T) {
	lines := func(scope Scope, last ...bt.Answer) []string {
		answers := recordings(t, "gridengine-cell", cellRuleFiles, "maxujobs                          0", "maxujobs 3")
		c, _ := answeringCluster(model.GridEngine, "alice", append(answers, last...)...)
		return limitLines(t, c, scope)
	}
	config, jobs := bt.Answer{Stdout: "max_u_jobs 50\nmax_jobs 0\n"}, bt.Recording(t, "gridengine-cell/jobs.xml")
	checkLines(t, lines(Scope{}, config, jobs),
		"quota fair/2: 4/4 CPU per user alice for project optics, genome", "licence matlab: 2/2 matlab unit",
		"cluster maxujobs: 2/3 running job per user alice", "cluster max_u_jobs: 7/50", "!quota fair/1",
		"!cluster max_jobs")
	checkLines(t, lines(Scope{All: true}, config, jobs),
		"quota fair/1: 0/0 CPU per user carol in queue big.q",
		"quota fair/2: /4 CPU per user for each user of",
		"quota fair/2: 4/4 CPU per user alice", "cluster maxujobs: 4/3 running job per user bob")
	checkLines(t, lines(Scope{User: "bob"}, bt.Answer{Stderr: "denied", Exit: 1}),
		"!quota fair", "not known: the limits on submitted jobs")
}

func TestFitAgreesWithLimitsOnGridEnginesCapOnSubmittedJobs(t *testing.T) {
	const refusal = "max_u_jobs allows 7 submitted jobs per user, with 7 in the queue"
	for most, isRefused := range map[string]bool{"7": true, "8": false} {
		jobs := bt.Recording(t, "gridengine-cell/jobs.xml")
		answers := recordings(t, "gridengine-cell", cellRuleFiles)
		answers = append(answers, jobs, bt.Answer{Stdout: "max_u_jobs " + most + "\nmax_jobs 0\n"}, jobs)
		c, _ := answeringCluster(model.GridEngine, "alice", answers...)
		fits, err := c.Fit(t.Context(), model.Request{}, "all.q")
		same(t, "error", err, nil)
		same(t, "at most "+most+": "+fits[0].Why, strings.HasPrefix(fits[0].Why, refusal), isRefused)
		same(t, "never", fits[0].Verdict == model.FitsNever, isRefused)
	}
}

func TestPBSCountsTheUseOfItsLimitsFromTheJobs(t *testing.T) {
	const server = `Server: head
    query_other_jobs = True
    max_run = [u:PBS_GENERIC=3],[u:bob=5]
    max_queued = [u:PBS_GENERIC=20]
    queued_jobs_threshold_res.ncpus = [o:PBS_ALL=100]
    max_run_res.ncpus = [p:moon=16]
    resources_available.matlab = 2
    resources_assigned.matlab = 1

`
	const queues = "Queue: workq\n    queue_type = Execution\n" +
		"    max_run_res.ncpus = [u:PBS_GENERIC=8]\n    started = True\n\n"
	var jobs string
	for id, job := range []string{"alice R", "alice R", "alice Q", "bob R", "bob Q"} {
		user, state, _ := strings.Cut(job, " ")
		jobs += fmt.Sprintf("Job Id: %d.head\n    Job_Name = a\n    Job_Owner = %s@head\n    job_state = %s\n"+
			"    queue = workq\n    Resource_List.ncpus = 2\n    Resource_List.select = 1:ncpus=2\n\n", id, user, state)
	}
	lines := func(scope Scope) []string {
		nodes := bt.Recording(t, "openpbs/pbsnodes-av.txt")
		c, _ := answeringCluster(model.PBS, "alice",
			bt.Answer{Stdout: queues}, bt.Answer{Stdout: server}, nodes, bt.Answer{Stdout: jobs})
		return limitLines(t, c, scope)
	}
	checkLines(t, lines(Scope{}),
		"cluster server: 2/3 running job per user alice", "cluster server: 3/20 submitted job per user alice",
		"cluster server: 4/100 CPU in total counts waiting jobs", "cluster server: /16 CPU for project moon",
		"queue workq: 4/8 CPU per user alice", "licence matlab: 1/2", "!cluster server: 1/5")
	checkLines(t, lines(Scope{All: true}),
		"cluster server: /3 running job per user", "cluster server: 1/5 running job per user bob",
		"!cluster server: 1/3", "queue workq: 2/8 CPU per user bob")
}
