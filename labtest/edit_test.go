//go:build lab

package labtest

import (
	"strings"
	"testing"
)

// recordHas checks the scheduler's own record of a job.
func (j job) recordHas(phrases ...string) {
	j.owner.t.Helper()
	command := []string{"scontrol", "show", "job", j.id}
	if j.scheduler == "gridengine" {
		command = []string{"qstat", "-j", j.id}
	}
	j.owner.run(command[0], command[1:]...).exits(0, phrases...)
}

func TestEditOnSlurm(t *testing.T) {
	alice := as(t, "alice")
	output := scratch(t) + "/out"
	long := alice.sbatch("-J", "edited", "-t", "5-0", "-c", "2", "--mem-per-cpu", "50", "-o", output,
		"--wrap", "srun printenv SLURM_CPUS_PER_TASK; sleep 600")
	long.hpcq("why").exits(0, "edit "+long.id+" --time 2d")
	long.hpcq("edit", "--time", "1m", "--dry-run").exits(0, "Before: stuck", "After: starts", "TimeLimit=00:01:00")
	long.hpcq("edit", "--time", "1m").exits(1, "pass --yes")
	long.hpcq("edit", "--time", "1m", "--yes", "--read-only").exits(1, "read-only")
	long.hpcq("edit", "--qos", "nonesuch", "--yes").exits(1, "Invalid qos")
	long.recordHas("TimeLimit=5-00:00:00")

	long.hpcq("edit", "--time", "5m", "--cpus", "1", "--yes").exits(0, "memory 100M → 50M", long.id+" changed")
	long.reaches("R").recordHas("TimeLimit=00:05:00", "cpu=1,mem=50M")
	eventually(t, "its step has one CPU", func() bool { return countIn(output, "1\n") == 1 })
	long.hpcq("edit", "--time", "1m", "--yes").exits(1, "it has started")

	array := alice.sbatch("-J", "edited", "-H", "-a", "1-5", "--wrap", "true")
	alice.hpcq("edit", "--scheduler", "slurm", array.id+"_2", "--mem", "70M", "--yes").exits(0)
	array.hpcq("edit", "--to-queue", "gpu", "--gpus", "1", "--yes").exits(0)
	records := alice.sh(`scontrol -o show job "$1" | grep Partition=gpu | grep gpu:1`, array.id)
	if strings.Count(records, "JobName=") != 2 || strings.Count(records, "MinMemoryNode=70M") != 1 {
		t.Errorf("the array's records are\n%s", records)
	}
}

func TestEditOnGridEngine(t *testing.T) {
	alice := as(t, "alice")
	parked := alice.qsub("-N", "edited", "-q", "low.q", "-l", "h_rt=100,h_vmem=1G,arch=lx-*",
		"-soft", "-l", "mem_free=1M", "-o", "/dev/null", "-e", "/dev/null", "/bin/sleep", "600")
	parked.hpcq("edit", "--qos", "high", "--yes").exits(1, "has no QOS")
	parked.hpcq("edit", "--cpus", "2", "--yes").exits(1, "no parallel environment")
	parked.hpcq("edit", "--time", "1h", "--yes").exits(0, "After: stuck")
	parked.recordHas("h_rt=3600,h_vmem=1G,arch=lx-*", "mem_free=1M")

	screen := parked.on()
	screen.strike("E").sees("Edit "+parked.id, "low.q is disabled")
	screen.press("\t500M\t\t\tall.q").sees("starts")
	screen.press(enter).sees("memory 1G → 500M, queue low.q → all.q")
	screen.strike("y").sees(parked.id + " changed")
	parked.reaches("r").recordHas("h_rt=3600,h_vmem=500M,arch=lx-*")

	array := alice.qsub("-N", "edited", "-h", "-t", "1-3", "/bin/true")
	alice.hpcq("edit", "--scheduler", "gridengine", array.id+".2", "--time", "1h", "--yes").exits(1, "name "+array.id)
	array.hpcq("edit", "--time", "1h", "--yes").exits(0)
	array.recordHas("h_rt=3600")
}

func TestAnErrorIsClearedOnlyOnceItsPathIsMended(t *testing.T) {
	alice := as(t, "alice")
	folder := scratch(t) + "/later"
	lost := alice.qsub("-N", "mended", "-wd", folder, "/bin/sleep", "600").reaches("Eqw")
	lost.hpcq("fix", "--yes").exits(1, folder+" does not exist")
	lost.hpcq("fix", "--yes", "--workdir", "/no/such/dir").exits(1, "/no does not exist")
	lost.hpcq("fix", "--yes", "--workdir", "/usr").exits(1, "/usr is not writable")
	if states := lost.states(); states != "Eqw" {
		t.Fatalf("the job is now %q", states)
	}
	alice.sh(`mkdir "$1"`, folder)
	lost.hpcq("fix", "--yes").exits(0, "This will clear the error.", lost.id+" fixed")
	lost.reaches("r")
}

func TestAnErrorThatComesBackIsNotCalledFixed(t *testing.T) {
	// What root may write to says nothing of what alice may.
	barred := as(t, "alice").qsub("-N", "barred", "-o", "/root/out", "/bin/true").reaches("Eqw")
	barred.owner = as(t, "root")
	result := barred.hpcq("fix", "--yes").exits(1, "Only another try")
	if strings.Contains(result.stdout, "fixed") {
		t.Errorf("it said: %s", result.stdout)
	}
	t.Log(result.stderr)
}
