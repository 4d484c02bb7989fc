package slurm_test

import (
	"testing"

	"hpcq/parse/slurm"
)

func TestWhoMayUseAPartition(t *testing.T) {
	site := theSite(t)
	site.wantOfRequests(rulings{
		"alice -p bigmem":         "starts",
		"bob -p bigmem":           "stuck: queue bigmem takes only account physics, and this job's is bio",
		"bob -p wide -A lab2":     "starts: account dept allows 4 CPUs, …",
		"bob -p lean -A lab2":     "stuck: queue lean does not take account lab2 | account dept allows 4 CPUs, …",
		"alice -p narrow -q high": "starts",
		"alice -p narrow -q long": "stuck: queue narrow takes only QOS normal or high, and this job's is long",
		"alice -p lean -q long":   "stuck: queue lean does not take QOS long",
		"alice -p shut":           "stuck: queue shut is down, and starts no jobs",
		"alice -p nowhere":        "stuck: there is no queue nowhere",
		"alice -A bio":            "stuck: alice may use account lab1 or physics, and not bio",
		"carol -q thin":           "stuck: carol may use QOS … in account bio, and not thin",
		"carol -q express":        "stuck: there is no QOS express",
		"dave -t 5":               "stuck: dave has no account on this cluster",
	})
	site.configured("SLURM_VERSION", "22.05.8").wantOfRequests(rulings{
		"bob -p wide -A lab2": "stuck: queue wide takes only account dept or bio, and this job's is lab2 | " +
			"account dept …",
	})
}

func TestAPartitionForAGroup(t *testing.T) {
	site := theSite(t)
	site.wantOfRequests(rulings{"alice -p club": "unknown: hpcq cannot see whether alice is in group bob, …"})
	site.edited(slurm.GroupSource, `:\n`, ":alice\n").wantOfRequests(rulings{"alice -p club": "starts"})
	site.ofUser("alice", "alice", "bob").wantOfRequests(rulings{"alice -p club": "starts"})
	site.ofUser("alice", "alice").wantOfRequests(rulings{
		"alice -p club": "stuck: queue club is only for group bob, which alice is not in",
	})
}

func TestSeveralPartitions(t *testing.T) {
	theSite(t).wantOfRequests(rulings{
		"bob -p bigmem,batch":            "starts",
		"bob -p narrow,batch -t 3:00:00": "starts",
		"bob -p shut,narrow -t 3:00:00":  "stuck: queue shut is down, and starts no jobs",
	})
	// This cluster has EnforcePartLimits=ALL.
	slurm26(t, "bob").wantOfRequests(rulings{
		"bob -p debug,batch -t 20":  "starts",
		"bob -p bigmem,batch -t 20": "stuck: queue bigmem takes only account physics, and this job's is bio",
		"bob -p batch,debug -t 40":  "stuck: queue debug allows 30m per job, and this job asks for 40m",
	})
}

func TestADrainingPartitionTakesNoNewJobs(t *testing.T) {
	site := theSite(t).edited(slurm.PartitionSource, `(PartitionName=narrow .*)State=UP`, "${1}State=DRAIN")
	site.wantOfRequests(rulings{"alice -p narrow": "stuck: queue narrow is draining, and takes no new jobs"})
	site.wantOfJobs(rulings{"spread": "starts: it is set to start no sooner than …"})
}

func TestReasonsThatAreSentences(t *testing.T) {
	slurm26(t, "bob").wantOfJobs(rulings{
		"badqos":     "stuck: queue narrow takes only QOS normal or high, and this job's is long",
		"prologfail": "stuck: held after being requeued too often | …",
		"inbrief":    "stuck: its reservation was deleted | …",
	})
}
