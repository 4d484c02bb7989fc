//go:build lab

package cell

import (
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"hpcq/internal/await"
)

var drawSeed = flag.Uint64("seed", 1, "the seed of the requests")

// parts is the choices for each part of a request. An empty choice leaves that part out.
var parts = [][]string{
	{"-P optics", "-P optics", "-P genome"},
	{
		"", "", "", "", "", "-q short.q", "-q short.q", "-q long.q", "-q big.q", "-q big.q -l highmem", "-l highmem",
		"-q gpu.q", "-l gpu=1", "-q gpu.q -l gpu=3", "-q shut.q", "-q shut.q,short.q", "-q '[sl]*.q'",
	},
	{
		"", "", "", "", "", "", "", "-pe smp 2", "-pe smp 2", "-pe smp 4", "-pe smp 7", "-pe smp 2-12", "-pe mpi 3",
		"-pe mpi 8", "-pe mpi 11", "-pe pair 2", "-pe pair 3", "-pe orphan 2", "-pe '*' 2",
	},
	{"", "", "", "-l h_rt=600", "-l h_rt=1:00:00", "-l h_rt=6:00:00", "-l h_rt=24:00:00", "-l h_rt=100:00:00"},
	{
		"", "", "", "", "", "", "-l matlab=1", "-l matlab=2", "-l matlab=2", "-l matlab=3", "-l token=1", "-l token=2",
		"-l token=4", "-l scratch=3G", "-l scratch=11G", "-l h_vmem=1G", "-l h_vmem=8G", "-l mem_free=1M",
		"-l mem_free=90000G", "-l 'arch=lx-*'", "-l arch=sol-sparc",
	},
}

// submit draws requests. They wait for a start time, so Grid Engine has not yet weighed them.
func submit(t *testing.T, count int) []*job {
	random := rand.New(rand.NewPCG(*drawSeed, 0))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	jobs := make([]*job, count)
	for i := range jobs {
		var options []string
		for _, part := range parts {
			options = append(options, strings.Fields(pick(part...))...)
		}
		user := pick("alice", "bob", "bob", "carol")
		jobs[i] = qsub(t, user, strings.Join(options, " "), "-a $(date -d tomorrow +%Y%m%d%H%M) /bin/true")
	}
	return jobs
}

// occupy starts jobs that use up the licences, the GPUs and alice's quota.
func occupy(t *testing.T) []*job {
	holders := []*job{
		qsub(t, "alice", "-P optics -q short.q -pe smp 4 -l matlab=2,token=1", "/bin/sleep 3600"),
		qsub(t, "bob", "-P optics -q gpu.q -l gpu=2,scratch=8G", "/bin/sleep 3600"),
	}
	await.Until(t, "they run", func() bool {
		return slices.Equal(slices.Collect(maps.Values(states(t, holders...))), []string{"r", "r"})
	})
	return holders
}

func TestGridEngineBearsOutEveryOutlookAndFix(t *testing.T) {
	addRules(t)
	holders := occupy(t)
	jobs := submit(t, 80)
	// The marks on the screen and the forecast of an edit have only the rules to go by.
	byRules := why(t, jobs, "PATH="+folder+"/mute:$PATH")
	withOpinion := why(t, jobs, "")

	as(t, "root", "qdel "+idsOf(holders)+"; qalter -a $(date -d yesterday +%Y%m%d%H%M) "+idsOf(jobs))
	left := settle(t, slices.Concat(holders, jobs))
	compare(t, "by the rules alone", jobs, byRules, left)
	compare(t, "with qalter -w", jobs, withOpinion, left)
	tryFixes(t, slices.DeleteFunc(jobs, func(j *job) bool { return left[j] == "" }))
}

func compare(t *testing.T, how string, jobs []*job, answers map[*job]answer, left map[*job]string) {
	counts := map[string]int{}
	for _, j := range jobs {
		said := answers[j]
		_, waits := left[j]
		counts[said.Outlook]++
		switch {
		case said.Outlook == "starts" && waits:
			t.Errorf("%s still waits; %s, hpcq said %s", j, how, said)
		case said.Outlook == "stuck" && !waits:
			t.Errorf("%s ran; %s, hpcq said %s", j, how, said)
		case said.Fix != "" && !waits:
			t.Errorf("%s ran, and was offered a fix: %s", j, said.Fix)
		case said.Outlook == "unknown":
			t.Logf("%s, now %q; %s, hpcq said %s", j, left[j], how, said)
		}
	}
	t.Logf("%s, of %d jobs: %v", how, len(jobs), counts)
	if counts["unknown"]*20 > len(jobs) || min(counts["starts"], counts["stuck"])*10 < len(jobs) {
		t.Errorf("%s: at most 5%% may be unknown, and 10%% must have each other outlook", how)
	}
}

// tryFixes is for jobs that Grid Engine has weighed, and has not started.
func tryFixes(t *testing.T, stuck []*job) {
	answers := why(t, stuck, "")
	var fixed []*job
	for _, j := range stuck {
		said := answers[j]
		if said.Outlook == "starts" {
			t.Errorf("%s does not start; hpcq now says %s", j, said)
		}
		if said.Fix != "" {
			as(t, j.user, hpcq("fix")+"--yes "+j.id)
			fixed = append(fixed, j)
		}
	}
	for j := range settle(t, fixed) {
		t.Errorf("%s still waits after the fix to %s", j, answers[j].Fix)
	}
	t.Logf("%d fixes were tried", len(fixed))
	if len(fixed) == 0 {
		t.Error("no fix was offered")
	}
}
