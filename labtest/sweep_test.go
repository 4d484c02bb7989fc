//go:build lab

package labtest

import (
	"os"
	"strings"
	"testing"
	"time"

	"hpcq/internal/await"
	"hpcq/labtest/internal/sweep"
)

// sweepFolder holds the sweep's script, as sweep.sh.
func sweepFolder(t *testing.T) string {
	folder := scratch(t)
	text, err := os.ReadFile("../testdata/lab/sweep")
	must(t, err)
	must(t, os.WriteFile(folder+"/sweep.sh", text, 0o755))
	return folder
}

// checkSweep has hpcq explain the failed sweep, mends it, and has hpcq run it again.
func checkSweep(t *testing.T, array job, folder string, rerunFlags ...string) {
	owner := array.owner
	sweep.CheckGroups(t, array.hpcq("why", "--json").exits(0).stdout, func(command string) string {
		return owner.sh(command)
	})
	owner.sh(`touch "$1/mended"`, folder)
	array.hpcq("rerun", append(rerunFlags, "--yes")...).exits(0)
	eventually(t, "the tasks have run again", func() bool {
		queued := owner.sh(`squeue -h --me -n "$1"; qstat | grep " $1 " || true`, array.name)
		return queued == "" && countIn(folder+"/runs", "\n") > 9
	})
	sweep.CheckRuns(t, owner.sh(`cat "$1/runs"`, folder))
	if kept := owner.sh(`grep -rl "No module named" "$1" | wc -l`, folder); kept != "2" {
		t.Errorf("%s of the 2 logs with a missing module are left", kept)
	}
}

func TestASweepThatSlurmHasForgottenIsGroupedAndRunAgain(t *testing.T) {
	alice, folder := as(t, "alice"), sweepFolder(t)
	id := alice.sh(`cd "$1"; sbatch --parsable -J morning -a 1-9 -t 2 --mem 100M -o %x-%A_%03a.out sweep.sh`, folder)
	t.Cleanup(func() { alice.run("scancel", "--name", "morning") })
	array := job{alice, "slurm", id, "morning"}.reaches("")

	t.Parallel() // the other tests fill the five minutes for which Slurm remembers it
	isForgotten := func() bool { return alice.sh(`sleep 2; squeue -h -t all -j "$1" || true`, id) == "" }
	if !await.Within(10*time.Minute, isForgotten) {
		t.Fatal("Slurm still knows the sweep")
	}
	array.hpcq("why").exits(0, "worked out")
	checkSweep(t, array, folder)
}

func TestAGridEngineSweepIsGroupedAndRunAgain(t *testing.T) {
	alice, folder := as(t, "alice"), sweepFolder(t)
	alice.dir = folder // Grid Engine records no folder, so hpcq looks for the logs in its own
	printed := alice.sh(`qsub -terse -cwd -S /bin/sh -N morning -t 1-9 sweep.sh`)
	t.Cleanup(func() { alice.run("qdel", "morning") })
	id, _, _ := strings.Cut(printed, ".")
	array := job{alice, "gridengine", id, "morning"}.reaches("")
	eventually(t, "each task is accounted for", func() bool {
		return alice.sh(`qacct -j "$1" | grep -c ^taskid || true`, id) == "9"
	})
	checkSweep(t, array, folder, "--script", "sweep.sh")
}
