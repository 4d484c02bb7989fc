//go:build lab

package labtest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// holding is a command that keeps so many MiB, with about 5 more for its processes.
func holding(mebibytes int) string {
	return fmt.Sprintf("dd if=/dev/zero bs=%dM count=1 | sleep 600", mebibytes)
}

// warningsAt waits until the job has been seen with so many MiB, and gives its warnings then.
func (j job) warningsAt(mebibytes int64) []string {
	var diagnosis struct {
		Usage struct {
			Memory int64 `json:"memory_bytes"`
		}
		Warnings []string
	}
	eventually(j.owner.t, j.name+" has its memory", func() bool {
		must(j.owner.t, json.Unmarshal([]byte(j.hpcq("why", "--json").exits(0).stdout), &diagnosis))
		return diagnosis.Usage.Memory >= mebibytes<<20
	})
	if diagnosis.Warnings == nil {
		j.owner.t.Errorf("%s: warnings is not a list", j.name)
	}
	return diagnosis.Warnings
}

func (j job) isWarnedAt(mebibytes int64, phrases ...string) {
	j.owner.t.Helper()
	warnings := j.warningsAt(mebibytes)
	for _, phrase := range phrases {
		if len(warnings) != 1 || !strings.Contains(warnings[0], phrase) {
			j.owner.t.Errorf("%s: want one warning with %q, got %q", j.name, phrase, warnings)
		}
	}
}

func (j job) isNotWarnedAt(mebibytes int64) {
	j.owner.t.Helper()
	if warnings := j.warningsAt(mebibytes); len(warnings) > 0 {
		j.owner.t.Errorf("%s: got %q", j.name, warnings)
	}
}

func TestASlurmJobNearItsMemoryIsWarnedOf(t *testing.T) {
	t.Parallel()
	events := scratch(t) + "/events"
	alice := as(t, "alice").withConfig("notify_command = 'cat >>" + events + "'\n")
	submit := func(name string, mebibytes int) job {
		return alice.sbatch("-J", name, "--mem=300", "-t", "30", "-o", "/dev/null", "--wrap", holding(mebibytes))
	}
	full, roomy := submit("at_90", 265), submit("at_15", 40)
	full.isWarnedAt(265, "near its memory limit", "of 300M", "--mem=450M")
	roomy.isNotWarnedAt(40)

	alice.screen("--scheduler", "slurm", "name:at_90").sees("! memory at 9").sees("near its memory limit")
	told := fmt.Sprintf(`"id": %q, "kind": "memory"`, full.id)
	eventually(t, "it is notified", func() bool { return countIn(events, told) == 1 })

	full.owner = as(t, "alice").withConfig("[warnings]\nmemory = false\n")
	full.isNotWarnedAt(265)
}

func TestGridEnginesVirtualMemoryCountsOnlyAgainstAVirtualLimit(t *testing.T) {
	t.Parallel()
	addSpareQueue(t, "warn.q")
	alice := as(t, "alice")
	submit := func(name, request string, mebibytes int) job {
		return alice.qsub("-N", name, "-q", "warn.q", "-now", "y", "-l", request, "-o", "/dev/null", "-j", "y",
			"-shell", "n", script(t, holding(mebibytes)))
	}
	full := submit("at_90", "h_vmem=300M", 260)
	roomy := submit("at_15", "h_vmem=300M", 35)
	unlimited := submit("no_virtual_limit", "mem_free=100M", 90)
	full.isWarnedAt(260, "near its virtual memory limit", "-l h_vmem=450M")
	roomy.isNotWarnedAt(35)
	unlimited.isNotWarnedAt(90)
}
