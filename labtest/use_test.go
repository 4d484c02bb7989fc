//go:build lab

package labtest

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hpcq/internal/await"
)

// workProgram holds memory, and works for a share of each second.
const workProgram = `my $share = shift;
my $held = "x" x (64 << 20);
while (1) {
	my $until = (times)[0] + $share;
	while ((times)[0] < $until) { for (1 .. 10000) {} }
	select undef, undef, undef, 1 - $share;
}`

// workload is a job whose processes can be found by their command line.
type workload struct {
	name  string
	share string
	tasks int
}

var workloads = []workload{{"busy", "1", 1}, {"idle", "0", 1}, {"two_tasks", "0.4", 2}}

// command gives one task's, and a word by which ps finds it.
func (w workload) command(t *testing.T) (line, mark string) {
	file := script(t, workProgram)
	mark = filepath.Base(filepath.Dir(file))
	return fmt.Sprintf(`perl -e "$(sed 1d %s)" %s %s`, file, w.share, mark), mark
}

// processes is what ps says of a job's tasks.
type processes struct{ count, seconds, cpuPercent, resident, virtual float64 }

func (a account) processes(mark string) (found processes) {
	const sum = `ps -ww -C perl -o etimes=,pcpu=,rss=,vsz=,args= | grep -F "$1" |
		awk '{ age = $1; cpu += $2; rss += $3; vsz += $4 } END { print NR, age + 0, cpu + 0, rss + 0, vsz + 0 }'`
	said := a.sh(sum, mark)
	_, err := fmt.Sscan(said, &found.count, &found.seconds, &found.cpuPercent, &found.resident, &found.virtual)
	must(a.t, err)
	return found
}

type usage struct {
	CPU        *float64 `json:"cpu_percent"`
	Memory     *float64 `json:"memory_bytes"`
	GPU        *float64 `json:"gpu_percent"`
	MemoryKind string   `json:"memory_kind"`
}

func (j job) usage() usage {
	var diagnosis struct{ Usage usage }
	must(j.owner.t, json.Unmarshal([]byte(j.hpcq("why", "--json").exits(0).stdout), &diagnosis))
	return diagnosis.Usage
}

// isClose allows 15%, or a little more where that is less than the schedulers' rounding.
func isClose(ours *float64, theirs, rounding float64) bool {
	return ours != nil && math.Abs(*ours-theirs) <= max(0.15*theirs, rounding)
}

func agrees(t *testing.T, what string, ours *float64, theirs, rounding float64) {
	t.Helper()
	if ours == nil {
		t.Errorf("%s is unknown; ps has %.0f", what, theirs)
		return
	}
	t.Logf("%s: %.0f, and ps has %.0f", what, *ours, theirs)
	if !isClose(ours, theirs, rounding) {
		t.Errorf("%s is not within 15%% of ps", what)
	}
}

func TestUseOnSlurmIsThatOfPs(t *testing.T) {
	t.Parallel()
	alice := as(t, "alice")
	var jobs []job
	var marks []string
	for _, w := range workloads {
		line, mark := w.command(t)
		if w.tasks > 1 {
			line = "srun true; srun " + line // sstat has forgotten the first step
		}
		marks = append(marks, mark)
		submitted := alice.sbatch("-J", "use_"+w.name, "-n", fmt.Sprint(w.tasks), "--mem=500", "-t", "10",
			"-o", "/dev/null", "--array=1", "--wrap", line)
		submitted.id += "_1"
		jobs = append(jobs, submitted)
	}
	for i, w := range workloads {
		eventually(t, w.name+" has run for a while", func() bool { return alice.processes(marks[i]).seconds >= 45 })
		ours, theirs := jobs[i].usage(), alice.processes(marks[i])
		agrees(t, w.name+" CPU", ours.CPU, theirs.cpuPercent/float64(w.tasks), 3)
		agrees(t, w.name+" memory", ours.Memory, theirs.resident*1024, 0)
		if ours.GPU != nil || ours.MemoryKind != "resident" {
			t.Errorf("%s: GPU %v, and %q memory", w.name, ours.GPU, ours.MemoryKind)
		}
	}
	others := jobs[0]
	others.owner = as(t, "bob")
	if seen := others.usage(); seen != (usage{}) {
		t.Errorf("bob is shown %+v of a job that he may not measure", seen)
	}
}

// addSpareQueue adds slots that take only jobs which are to start now, so that no other test's job gets or lacks one.
// It is for a test that has called t.Parallel, and so runs after those that list the queues. prepare.sh has its name.
func addSpareQueue(t *testing.T, name string) {
	root := as(t, "root")
	root.sh(`qconf -sq all.q | sed -e "s/^qname.*/qname $2/" -e 's/^qtype.*/qtype INTERACTIVE/' >"$1/queue"
		qconf -Aq "$1/queue"`, scratch(t), name)
	t.Cleanup(func() {
		eventually(t, name+" is empty, and removed", func() bool { return root.run("qconf", "-dq", name).exit == 0 })
	})
	eventually(t, name+" is up", func() bool { return root.run("qselect", "-q", name, "-qs", "u").stdout == "" })
}

func TestUseOnGridEngineIsThatOfPs(t *testing.T) {
	t.Parallel()
	addSpareQueue(t, "use.q")
	alice := as(t, "alice")
	var jobs []job
	var marks []string
	for _, w := range workloads {
		line, mark := w.command(t)
		marks = append(marks, mark)
		file := script(t, strings.Repeat(line+" &\n", w.tasks)+"wait")
		submitted := alice.qsub("-N", "use_"+w.name, "-q", "use.q", "-now", "y", "-o", "/dev/null", "-j", "y", file)
		jobs = append(jobs, submitted)
	}
	for i, w := range workloads {
		eventually(t, w.name+" runs", func() bool { return alice.processes(marks[i]).count > 0 })
		// Its figures are up to 40 s old, so hpcq gives no load until that matters little.
		eventually(t, w.name+" has run for a while", func() bool { return alice.processes(marks[i]).seconds >= 160 })
		// While other work comes and goes, a report can differ from what ps has by now; a later one must agree.
		var ours usage
		var theirs processes
		await.Within(await.Patience, func() bool {
			ours, theirs = jobs[i].usage(), alice.processes(marks[i])
			return isClose(ours.CPU, theirs.cpuPercent, 3)
		})
		agrees(t, w.name+" CPU", ours.CPU, theirs.cpuPercent, 3)
		agrees(t, w.name+" memory", ours.Memory, theirs.virtual*1024, 0)
		jobs[i].hpcq("why").exits(0, "virtual")
	}
}

func TestALookAtTheNodeLeavesTheJobsExitCodeAlone(t *testing.T) {
	// The job's node has this nvidia-smi, since a step takes the PATH of whoever starts it.
	tools, done := scratch(t), scratch(t)+"/done"
	must(t, os.WriteFile(tools+"/nvidia-smi", []byte("#!/bin/sh\necho the driver is broken\nexit 9\n"), 0o755))
	alice := as(t, "alice", "PATH="+tools+":/usr/bin:/bin")
	looked := alice.sbatch("-J", "looked_at", "-o", "/dev/null", "--array=1-2", "--mem=100",
		"--wrap", "until [ -e "+done+" ]; do sleep 0.2; done").reaches("R")
	screen := looked.on().sees("One that is running", "Memory")
	screen.strike("i").sees("the driver is broken", "busiest processes")
	must(t, os.WriteFile(done, nil, 0o644))
	looked.reaches("")
	const recorded = `sacct -n -P -j "$1" -o JobName,State,ExitCode,DerivedExitCode | grep -v ^batch | sort -u`
	eventually(t, "accounting has the look, and no failure", func() bool {
		return alice.sh(recorded, looked.id) == "hpcq|COMPLETED|0:0|\nlooked_at|COMPLETED|0:0|0:0"
	})
}
