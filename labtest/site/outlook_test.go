//go:build lab

package site

import (
	"slices"
	"strings"
	"testing"
)

func TestSlurmBearsOutEveryOutlookAndFix(t *testing.T) {
	seed(t)
	letSlurmJudge(t, asSeeded.submit(t, 200))
}

// moreRules adds those that the site is not set up with.
const moreRules = `
	sacctmgr -i add qos capped MaxTRESPerJob=cpu=8 MaxWall=3:00:00 MaxTRESPerUser=node=2
	sacctmgr -i add qos over Flags=OverPartQOS,PartitionMaxNodes MaxTRESPerJob=cpu=20 MaxWall=30
	sacctmgr -i add qos thin MaxTRESPerNode=cpu=4 MaxTRESMinsPerJob=cpu=500
	sacctmgr -i add qos priced MaxTRESPerJob=billing=30,gres/gpu:a100=1 GrpTRESRunMins=cpu=2000
	sacctmgr -i add qos double LimitFactor=2
	sacctmgr -i modify user alice bob set qos+=over,thin,priced,double
	create() { scontrol create PartitionName=$1 Nodes=$2 DefaultTime=20 PriorityTier=10 PreemptMode=OFF "${@:3}"; }
	create capped 'c[01-04]' QOS=capped MaxNodes=2
	create lean 'c[01-04]' MaxMemPerCPU=2000 DenyAccounts=dept DenyQos=long
	create wide 'c[01-04]' MinNodes=2 MaxMemPerNode=30000 AllowAccounts=dept,bio
	create club 'c[03-04]' AllowGroups=bob OverSubscribe=EXCLUSIVE
	create billed 'c01,g[01-02]' TRESBillingWeights=CPU=1,Mem=0.25G,GRES/gpu=8
	create shut 'c[01-04]' State=DOWN`

const fewerRules = `
	for user in alice bob carol; do scancel -Q -u $user; done
	for name in capped lean wide club billed shut; do
		while scontrol show partition $name >/dev/null && ! scontrol delete PartitionName=$name; do sleep 0.2; done
	done
	sacctmgr -i delete qos capped,over,thin,priced,double`

func TestSlurmBearsThemOutUnderMoreRules(t *testing.T) {
	seed(t)
	t.Cleanup(func() { as(t, "root", fewerRules) })
	as(t, "root", moreRules)
	letSlurmJudge(t, menu{
		owners: []string{
			"alice", "alice -q over", "alice -q thin", "alice -q priced", "alice -q long", "alice -A lab1",
			"bob", "bob", "bob -q over", "bob -q priced", "bob -A lab2", "bob -A lab2 -q double", "carol",
		},
		queues: []string{
			"", "-p capped", "-p capped", "-p lean", "-p lean", "-p wide", "-p wide", "-p club", "-p shut", "-p billed",
			"-p billed --gres=gpu:a100:2", "-p billed --gres=gpu:v100:1 --mem-per-gpu=20G", "-p shut,capped",
			"-p billed --gpus=2 --cpus-per-gpu=6",
		},
		parts: [][]string{sizes, times[:10], memories, extras},
	}.submit(t, 120))
}

// letSlurmJudge takes each outlook, lets the jobs go, and compares. Then it tries every fix that is offered.
func letSlurmJudge(t *testing.T, jobs []*job) {
	before := why(t, jobs)
	letTimePass(t, jobs)
	settle(t)
	reasons := waiting(t)
	stuck := slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool {
		return reasons[j.id] == "" || before[j].Outlook == "starts"
	})
	after := why(t, stuck)
	checkStarved(t, slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool {
		return reasons[j.id] == "" || before[j].Outlook != "starts"
	}))
	clearTheWay(t, stuck, after)
	stillWaiting := waiting(t)
	counts := map[string]int{}
	for _, j := range jobs {
		said := before[j]
		reason, waits := reasons[j.id]
		counts[said.Outlook]++
		switch {
		case said.Outlook == "starts" && stillWaiting[j.id] != "":
			t.Errorf("%s still waits, for %s; hpcq said %s", j, reason, said)
		case said.Outlook == "stuck" && !waits:
			t.Errorf("%s ran; hpcq said %s", j, said)
		case said.Fix != "" && !waits:
			t.Errorf("%s ran, and was offered a fix: %s", j, said.Fix)
		case said.Outlook == "unknown":
			t.Logf("%s, now %q; hpcq said %s", j, reason, said)
		}
	}
	t.Logf("of %d jobs: %v", len(jobs), counts)
	if counts["unknown"]*20 > len(jobs) || min(counts["starts"], counts["stuck"])*10 < len(jobs) {
		t.Errorf("of %d jobs, at most 5%% may be unknown, and 10%% must have each other outlook: %v", len(jobs), counts)
	}
	checkFixes(t, stuck, after, stillWaiting)
}

// checkStarved is for jobs that the rules let start, and that Slurm leaves waiting on idle nodes.
// Now that backfill has made its plans, hpcq must take its word back, and name the stuck jobs in their way.
func checkStarved(t *testing.T, starved []*job) {
	for j, said := range why(t, starved) {
		if said.Outlook != "unknown" || !strings.Contains(said.Summary, "the scheduler keeps nodes for job") {
			t.Errorf("%s does not start; hpcq now says %s", j, said)
		}
	}
	t.Logf("%d jobs waited behind stuck ones", len(starved))
}

// clearTheWay applies each fix that is offered, and cancels the other stuck jobs.
func clearTheWay(t *testing.T, stuck []*job, answers map[*job]answer) {
	cancel := "squeue -h -o '%i %k' | awk '$2 == \"never\" { print $1 }' | xargs -r scancel"
	for _, j := range stuck {
		if answers[j].Fix == "" {
			cancel += "; scancel " + j.id
			continue
		}
		said := as(t, j.user, binary+" fix --yes "+j.id+" 2>&1 || echo failed")
		if slices.Contains(said, "failed") {
			t.Errorf("%s could not be fixed: %q", j, said)
		}
	}
	as(t, "root", cancel)
	settle(t)
}

// checkFixes is for jobs that Slurm has weighed, and has not started.
func checkFixes(t *testing.T, stuck []*job, answers map[*job]answer, stillWaiting map[string]string) {
	var fixes int
	for _, j := range stuck {
		said := answers[j]
		if said.Outlook == "starts" {
			t.Errorf("%s does not start; hpcq now says %s", j, said)
		}
		if reason := stillWaiting[j.id]; reason != "" {
			t.Errorf("%s still waits, for %s, after the fix to %s", j, reason, said.Fix)
		}
		if said.Fix != "" {
			fixes++
		}
	}
	t.Logf("%d fixes were tried", fixes)
	if fixes == 0 {
		t.Error("no fix was offered")
	}
}
