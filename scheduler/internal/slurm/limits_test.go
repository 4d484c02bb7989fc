package slurm_test

import (
	"testing"

	"hpcq/parse/slurm"
)

func TestWhichLimitWins(t *testing.T) {
	site := theSite(t)
	site.wantOfRequests(rulings{
		"alice -t 3-0": "stuck: queue batch allows 2d per job, and this job asks for 3d",

		"carol -t 61": "stuck: account bio, for carol, allows 1h per job, and this job asks for 1h1m",

		"carol -t 60":                        "starts",
		"carol -q high -t 100":               "starts",
		"carol -q high -t 5:00:00":           "stuck: QOS high allows 4h per job, and this job asks for 5h",
		"alice -p narrow -q high -t 3:00:00": "stuck: queue narrow allows 2h per job, and this job asks for 3h",
		// The partition's QOS hides the job's, whether it allows more or less.
		"alice -p capped -q small -c 6":    "starts",
		"alice -p capped -q long -t 4:0:0": "stuck: QOS capped allows 3h per job, and this job asks for 4h",
		"carol -p capped -t 2:00:00":       "starts",
		"alice -p capped -c 9":             "stuck: QOS capped allows 8 CPUs per job, and this job asks for 9 …",

		"alice -p gpu": "stuck: QOS gpupart requires at least 1 GPU per job, and this job asks for none",
	})
	slurm26(t, "alice").wantOfJobs(rulings{"qoslift": "starts: it is set to start no sooner than …"})
}

func TestQOSFlagsLiftALimit(t *testing.T) {
	site := theSite(t)
	site.wantOfRequests(rulings{
		"alice -q long -t 5-0":          "starts",
		"alice -q long -t 15-0":         "stuck: QOS long allows 14d per job, and this job asks for 15d",
		"alice -p capped -q over -c 9":  "starts",
		"alice -p capped -q over -t 31": "stuck: QOS over allows 30m per job, and this job asks for 31m",

		"alice -p capped -N 3": "stuck: queue capped allows 2 nodes per job, … | QOS capped allows 2 nodes per user, …",

		"alice -p capped -N 3 -q over": "stuck: QOS capped allows 2 nodes per user, and this job asks for 3 …",
		"bob -A lab2 -q double -c 4":   "starts",
		"bob -A lab2 -q double -c 9":   "stuck: account dept allows 8 CPUs in total, and this job asks for 9 …",
	})
	site.edited(slurm.QOSFlagSource, `(?m)^high\|`, "high|PartitionMinNodes").wantOfRequests(rulings{
		"alice -p wide -A lab1 -N 1": "stuck: queue wide requires at least 2 nodes per job, … | account dept …",
		"bob -p wide -N 1 -q high":   "starts",
	})
	site.without(slurm.QOSFlagSource).wantOfJobs(rulings{
		"qos-lifts-queue": "unknown: queue batch allows 2d …depends on the flags of QOS long, … | it is set to start …",
	})
	slurm26(t, "alice").wantOfJobs(rulings{"longqos": "starts: it would run into maintenance maint_jan… | …"})
}

// The controller shows these only for a QOS that has had a job, and capped has had none.
func TestALimitForEachUserBindsAQOSThatNobodyHasUsed(t *testing.T) {
	site := theSite(t)
	site.wantOfRequests(rulings{
		"alice -p capped -q over -N 2": "starts",
		"alice -p capped -q over -N 3": "stuck: QOS capped allows 2 nodes per user, and this job asks for 3 nodes",
	})
	site.edited(slurm.QOSFlagSource, `node=2\|`, "|mem=4G").wantOfRequests(rulings{
		"alice -p capped --mem=4G": "starts",
		"alice -p capped --mem=5G": "stuck: QOS capped allows 4G of memory per account, and this job asks for 5G …",
	})
}

func TestAJobThatNamesNoNodesGetsThePartitionsMinimum(t *testing.T) {
	theSite(t).wantOfRequests(rulings{
		"bob -p wide":      "starts",
		"bob -p wide -n 3": "starts",
		"bob -p wide -N 1": "stuck: queue wide requires at least 2 nodes per job, and this job asks for 1 node",
	})
}

func TestAParentAccountBindsItsChildren(t *testing.T) {
	theSite(t).wantOfRequests(rulings{
		"bob -A lab2 -c 2": "starts: account dept allows 4 CPUs, and lab1 is using them, in job …, until …",
		"bob -A lab2 -c 5": "stuck: account dept allows 4 CPUs in total, and this job asks for 5 …",
		"bob -c 5":         "starts",
	})
	slurm26(t, "bob").wantOfJobs(rulings{"dept2": "starts: account dept allows 4 CPUs, with 4 in use"})
}

func TestBudgets(t *testing.T) {
	site := theSite(t)
	site.wantOfRequests(rulings{
		"carol -A chem -c 2 -t 50": "starts",

		"carol -A chem -c 2 -t 51": "stuck: account chem allows 100 CPU-minutes in total, and this job asks for 102 …",

		"carol -A chem -c 2 -t 60 --time-min=50": "starts",

		"alice -q thin -c 4 -t 126": "stuck: QOS thin allows 500 CPU-minutes per job, and this job asks for 504 …",

		"alice -q priced -c 2 -t 1001": "stuck: QOS priced allows 2000 CPU-minutes in total, " +
			"and this job asks for 2002 …",
	})
	const spentBudget = "account chem has a budget of 100 CPU-minutes, of which 90 are used, and this job needs 20"
	spent := site.edited(slurm.UsageSource, `GrpTRESMins=cpu=100\(0\)`, "GrpTRESMins=cpu=100(90)")
	spent.wantOfRequests(rulings{
		"carol -A chem -t 10": "starts",
		"carol -A chem -t 20": "unknown: " + spentBudget + "; its use halves every 7d",
	})
	spent.configured("PriorityDecayHalfLife", "00:00:00").
		wantOfRequests(rulings{"carol -A chem -t 20": "stuck: " + spentBudget + "; only an admin renews it"})
	spent.configured("AccountingStorageEnforce", "associations,limits,qos").
		wantOfRequests(rulings{"carol -A chem -c 8 -t 60": "starts"})
}

func TestLimitsBindOnlyWhereTheyAreEnforced(t *testing.T) {
	site := theSite(t)
	site.configured("AccountingStorageEnforce", "none").wantOfRequests(rulings{
		"carol -t 100":        "starts",
		"alice -q small -c 8": "starts",
		"bob -A lab2 -c 8":    "starts",
		"alice -p gpu":        "starts",
		"alice -t 3-0":        "stuck: queue batch allows 2d per job, and this job asks for 3d",
	})
	site.without(slurm.ConfigSource).wantOfJobs(rulings{
		"over-qos": "stuck: asks for more CPUs than its QOS allows… | …whether the site enforces limits… | " +
			"hpcq cannot see …",
	})
	site.without(slurm.UsageSource).wantOfRequests(rulings{
		"carol -t 100": "unknown: hpcq cannot see the limits of its account and QOS",
	})
}

func TestAccountsThatTheSiteHidesAreUnknown(t *testing.T) {
	private := theSite(t).configured("PrivateData", "usage").
		edited(slurm.UsageSource, `(?m)^ClusterName=\S+ Account=\S+ UserName= .*\n(?:\s.*\n)*`, "")
	private.wantOfRequests(rulings{
		"bob -A lab2 -c 8": "unknown: hpcq cannot see the limits on account lab2 as a whole, " +
			"which the site keeps private",
		"carol -t 100": "stuck: account bio, for carol, allows 1h per job, … | hpcq cannot see …",
	})
}

func TestTimeMin(t *testing.T) {
	theSite(t).wantOfRequests(rulings{
		"alice -t 5-0 --time-min=30":  "starts",
		"alice -t 5-0 --time-min=3-0": "stuck: queue batch allows 2d per job, and this job asks for 3d",
		"carol -t 100 --time-min=30":  "stuck: account bio, for carol, allows 1h per job, and this job asks for 1h40m",

		"alice -p gpu --gres=gpu:v100:1 -t 10:00:00 --time-min=60": "starts",
	})
	slurm26(t, "bob").wantOfJobs(rulings{"timemin": "starts: it is set to start no sooner than …"})
}

func TestAMinimumCountsWhatSlurmWouldGive(t *testing.T) {
	const noGPU = "stuck: QOS gpupart requires at least 1 GPU per job, and this job asks for none"
	site := theSite(t)
	site.wantOfRequests(rulings{
		"alice -p gpu --exclusive":                "starts",
		"alice -p gpu --exclusive --gres=shard:3": noGPU,
		"alice -p gpu -N 1-2":                     noGPU,
	})
	site.edited(slurm.UsageSource, `(MinTRESPJ=)gres/gpu=1`, "${1}node=2").wantOfRequests(rulings{
		"alice -p gpu -N 1":   "stuck: QOS gpupart requires at least 2 nodes per job, and this job asks for 1 node",
		"alice -p gpu -N 1-2": "unknown: QOS gpupart requires at least 2 nodes per job, …how many nodes of its range…",
		"alice -p gpu -N 2":   "starts",
	})
}

func TestLimitsCountWhatSlurmWouldGive(t *testing.T) {
	theSite(t).wantOfRequests(rulings{
		"alice -q small --exclusive":        "stuck: QOS small allows 4 CPUs per job, and this job asks for 16 …",
		"alice -p lean -q small --mem=8000": "starts",
		"alice -p lean -q small --mem=8001": "stuck: QOS small allows 4 CPUs per job, and this job asks for 5 …",

		"alice -p billed -q priced --mem=100G -t 10": "starts",
		"alice -p billed -q priced --mem=100G -t 10 --gres=gpu:v100:1": "stuck: QOS priced allows 30 billing units " +
			"per job, and this job asks for 34 …",
	})
}
