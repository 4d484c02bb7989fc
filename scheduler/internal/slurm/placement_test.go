package slurm_test

import (
	"testing"

	"hpcq/parse/slurm"
)

func TestTasksSpreadOverNodes(t *testing.T) {
	theSite(t).wantOfRequests(rulings{
		"alice -n 20": "starts",

		"alice -N 1 -n 20": "stuck: it needs 20 CPUs on a node, and the most on any in queue batch is 16",

		"alice -c 17": "stuck: it needs 17 CPUs on a node, and the most on any in queue batch is 16",

		"alice -n 72":                     "stuck: it needs nodes that are out of service: d[01-02] down: power supply",
		"alice -n 97":                     "stuck: it needs 97 CPUs, and queue batch has 96 for it",
		"alice -N 1-2 -n 33":              "stuck: it needs 33 CPUs, and on 2 nodes queue batch has 32 for it",
		"alice -n 14 --ntasks-per-node=2": "stuck: it needs 7 nodes, and queue batch has 6 with enough",
		"alice -p narrow -n 12":           "starts",

		"alice -p narrow -c 9": "stuck: queue narrow allows 8 CPUs per node, and this job needs 9 CPUs on one",

		"alice -p narrow -n 25": "stuck: queue narrow allows 8 CPUs per node, so it needs 25 CPUs, and … has 24 for it",

		"bob -p wide --mem=40G": "stuck: queue wide allows 29.3G of memory per node, and this job needs 40G …",
	})
	slurm26(t, "bob").wantOfJobs(rulings{"spread": "starts: it is set to start no sooner than … | …has 5 free for it"})
}

// Jobs of queue batch use 10 of c01's 16 CPUs, and one of c02's.
func TestCPUsInUseCountAgainstMaxCPUsPerNode(t *testing.T) {
	const capped = "starts: queue narrow allows 8 CPUs per node, and any that are in use may count against that: "
	site := theSite(t)
	site.wantOfRequests(rulings{
		"alice -p narrow -n 15": "starts",
		"alice -p narrow -n 16": capped + "it needs 16 CPUs, and queue narrow has 15 free for it; …",
		"alice -p narrow -n 23": "starts: it needs 23 CPUs, and queue narrow has 15 free for it; …",

		"alice -p narrow --exclusive": "stuck: queue narrow allows 8 CPUs per node, " +
			"and this job needs whole nodes, which have more",
	})
	// Once the queue has a job, Slurm counts only its own. Of the others' six on c01, four are sure to be there.
	site.withJobs(`(¦dept-holder¦alice¦lab1¦)batch`, "${1}narrow").wantOfRequests(rulings{
		"alice -p narrow -w c02 -c 8": "starts",
		"alice -p narrow -w c01 -c 2": "starts",
		"alice -p narrow -w c01 -c 5": capped + "it needs 5 CPUs on node c01, which has 2 free; …",
	})
	site.edited(slurm.NodeSource, `(NodeName=c03 .*CPUEfctv=)16 CPUTot=16`, "${1}8 CPUTot=8").wantOfRequests(rulings{
		"alice -p narrow --exclusive":      "starts",
		"alice -p narrow --exclusive -N 2": "stuck: it needs 2 nodes, and queue narrow has 1 with enough",
	})
}

func TestFeaturesAndNamedNodes(t *testing.T) {
	theSite(t).wantOfRequests(rulings{
		"alice -C icelake&ib":                      "starts",
		"alice -C milan|ib":                        "starts",
		"alice -C milan":                           "stuck: …milan…",
		"alice -p billed -C milan&ib":              "stuck: …milan…",
		"alice -p billed -C (milan|icelake)&ib":    "starts",
		"alice -p billed -C milan|icelake&skylake": "stuck: queue billed has no node with …",
		"alice -N 2 -C [icelake|milan]": "unknown: hpcq does not judge this part of its request: " +
			"--constraint=[icelake|milan]",
		"alice -N 2 -C ib*1":          "unknown: hpcq does not judge this part of its request: --constraint=ib*1",
		"alice -w c02,c03":            "starts",
		"alice -w d01":                "stuck: it needs nodes that are out of service: d01 down: power supply",
		"alice -w g01":                "stuck: it asks for node g01, which queue batch cannot give it",
		"alice -x c[01-04]":           "stuck: it needs nodes that are out of service: d[01-02] down: power supply",
		"alice -p narrow -x c[01-03]": "stuck: queue narrow has no node that it may use",
	})
}

func TestTypedGPUsMIGAndShards(t *testing.T) {
	theSite(t).wantOfRequests(rulings{
		"bob -p gpu --gres=gpu:a100:1": "starts",
		"bob -p gpu --gres=gpu:2":      "starts",
		"bob -p gpu --gres=gpu:a100:2": "starts: it needs 2 a100 GPUs on a node, " +
			"and the most free on any in queue gpu is 1; … held by job …",

		"bob -p gpu --gres=gpu:v100:3": "stuck: it needs 3 v100 GPUs on a node, and the most on any in queue gpu is 2",

		"bob -p gpu --gres=gpu:h100:1":       "stuck: …h100…",
		"bob -p gpu --gpus=6":                "starts: …",
		"bob -p gpu --gpus=7":                "stuck: it needs 7 GPUs, and queue gpu has 6 for it",
		"bob -p billed --gres=shard:8":       "starts",
		"bob -p billed --gres=shard:9":       "stuck: …shard…",
		"bob -p billed --gres=gpu:1,shard:1": "stuck: a job may ask for GPUs or for shards of them, but not for both",
		"bob -p gpu -q priced --gres=gpu:a100:2 -t 10": "stuck: QOS priced allows 1 a100 GPU per job, " +
			"and this job asks for 2 … | …",
	})
	// Two of g03's four 1g.10gb are in use, and seven of the eight shards of g02's two v100.
	slurm26(t, "bob").wantOfRequests(rulings{
		"bob -p scavenge -t 10 --gres=gpu:1g.10gb:2": "starts",
		"bob -p scavenge -t 10 --gres=gpu:1g.10gb:3": "starts: it needs 3 1g.10gb GPUs on a node, " +
			"and the most free on any in queue scavenge is 2",
		"bob -p scavenge -t 10 --gres=gpu:3g.40gb:2": "stuck: it needs 2 3g.40gb GPUs on a node, " +
			"and the most on any in queue scavenge is 1",
		"bob -p scavenge -t 10 --gres=shard:1":    "starts",
		"bob -p scavenge -t 10 --gres=shard:2":    "starts: it needs 2 shards on a node, …",
		"bob -p scavenge -t 10 --gres=gpu:v100:1": "starts: it needs 1 v100 GPU on a node, …",
	})
}

func TestAGPUGoesWholeOrInShards(t *testing.T) {
	using := func(gres string) recording {
		return theSite(t).edited(slurm.NodeSource, `(NodeName=g02 .*GresUsed=)\S+`, "${1}"+gres)
	}
	using("gpu:v100:0(IDX:N/A),shard:v100:1(1/4,0/4)").wantOfRequests(rulings{
		"bob -p billed --gres=gpu:v100:1": "starts",
		"bob -p billed --gres=gpu:v100:2": "starts: it needs 2 v100 GPUs on a node, " +
			"and the most free on any in queue billed is 1",
	})
	using("gpu:v100:1(IDX:0),shard:v100:0(0/4,0/4)").wantOfRequests(rulings{
		"bob -p billed --gres=shard:4": "starts",
		"bob -p billed --gres=shard:5": "starts: it needs 5 shards on a node, " +
			"and the most free on any in queue billed is 4",
	})
}

func TestLicences(t *testing.T) {
	site := theSite(t)
	site.wantOfRequests(rulings{
		"bob -L matlab":   "starts: both matlab licences are held by job …, until … at the latest",
		"bob -L matlab:3": "stuck: the cluster has 2 matlab licences, and this job asks for 3 …",
		"bob -L ansys":    "stuck: the cluster has no licence named ansys",
	})
	site.without(slurm.LicenceSource).wantOfRequests(rulings{
		"bob -L matlab": "unknown: hpcq cannot see the licences",
		"bob -t 5":      "starts",
	})
	slurm26(t, "bob").wantOfRequests(rulings{
		"bob -t 5 -L ansys:10":         "starts",
		"bob -t 5 -L ansys:1,matlab:1": "starts: both matlab licences are in use",
	})
}

func TestReservationsAndMaintenance(t *testing.T) {
	site := theSite(t)
	site.wantOfRequests(rulings{
		"bob -p gpu --gres=gpu:v100:1 -t 4:00:00": "starts",
		"bob -p gpu --gres=gpu:v100:1 -t 10:00:00": "starts: it would run into maintenance upgrade, on g02 …; " +
			"under 4h5…m it could start now",
		"bob -w c04":                 "starts: reservation course (for carol) has c04 until …",
		"carol --reservation=course": "starts",
		"carol --reservation=course -N 2": "stuck: it needs 2 nodes, " +
			"and queue batch (within reservation course) has 1 with enough",
		"bob --reservation=course": "stuck: reservation course is not for bob or account bio",
		"bob --reservation=gone":   "stuck: there is no reservation gone",
	})
	site.edited(slurm.ReservationSource, `(ReservationName=course .*)EndTime=\d+`, "${1}EndTime=4000000000").
		wantOfRequests(rulings{"bob -w c04": "stuck: reservation course (for carol) takes c04, and has no end"})
	site.edited(slurm.ReservationSource, `Flags=MAINT`, "Flags=DAILY,MAINT").wantOfRequests(rulings{
		"bob -p gpu --gres=gpu:v100:1 -t 15:00:00": "starts: it would run into maintenance upgrade…",
		"bob -p gpu --gres=gpu:v100:1 -t 17:00:00": "stuck: …upgrade…",
	})
	site.configured("PrivateData", "reservations").edited(slurm.ReservationSource, `.+`, "").wantOfRequests(rulings{
		"bob -w c04": "unknown: hpcq cannot see the reservation that has c04, and when it ends",
		"bob -w c03": "starts",
	})
	slurm26(t, "bob").wantOfJobs(rulings{
		"overmaint": "starts: it would run into maintenance maint_jan…; under 2h15m it could start now",
	})
}

func TestCloudNodesComeBackByThemselves(t *testing.T) {
	cluster := slurm26(t, "bob")
	cluster.wantOfRequests(rulings{
		"bob -p cloud -t 10 -N 2": "starts: …cloud…",
		"bob -p cloud -t 10 -c 9": "stuck: it needs 9 CPUs on a node, and the most on any in queue cloud is 8",
		"bob -t 10 -w c03":        "stuck: it needs nodes that are out of service: c03 not responding",
	})
	hiding := cluster.configured("SLURM_VERSION", "22.05.8").
		edited(slurm.NodeSource, `NodeName=cloud[2-4] .*\n(?: .*\n)*`, "")
	hiding.wantOfRequests(rulings{
		"bob -p cloud -t 10 -N 2": "unknown: hpcq cannot see nodes cloud[2-4], " +
			"which Slurm hides while they are powered down",
	})
}
