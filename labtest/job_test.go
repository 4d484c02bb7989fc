//go:build lab

package labtest

import (
	"fmt"
	"slices"
	"strings"
)

// job is one that a test submitted, or found among the seeded ones.
type job struct {
	owner               account
	scheduler, id, name string
}

// sbatch and qsub submit a job that is cancelled when the test ends.
func (a account) sbatch(args ...string) job {
	a.t.Helper()
	id := a.sh(`sbatch --parsable "$@"`, args...)
	a.t.Cleanup(func() { a.run("scancel", id) })
	return job{a, "slurm", id, args[slices.Index(args, "-J")+1]}
}

func (a account) qsub(args ...string) job {
	a.t.Helper()
	id, _, _ := strings.Cut(a.sh(`qsub -terse -b y "$@"`, args...), ".")
	// Unless forced, a job that has only just started keeps its slot for another minute.
	a.t.Cleanup(func() { as(a.t, "root").run("qdel", "-f", id) })
	return job{a, "gridengine", id, args[slices.Index(args, "-N")+1]}
}

// held submits a held job to each scheduler.
func (a account) held(name string) []job {
	return []job{a.sbatch("-H", "-J", name+"_s", "--wrap", "true"), a.qsub("-h", "-N", name+"_g", "/bin/true")}
}

func (a account) seeded(scheduler, name string) job {
	script := `squeue -h --me -t all -n "$1" -o %i | sed "s/[_+].*//" | sort -n | tail -n 1`
	if scheduler == "gridengine" {
		script = `qstat -j "$1" | awk '/^job_number/ { print $2 }'`
	}
	return job{a, scheduler, a.sh(script, name), name}
}

// states is the scheduler's own word on the job's tasks, such as "PD R". It is empty once the job has left the queue.
func (j job) states() string {
	script := `squeue -h -r --me -o '%F %t' | awk -v id="$1" '$1 == id && $2 != "CG" { print $2 }' | sort -u`
	if j.scheduler == "gridengine" {
		script = `qstat | awk -v id="$1" '$1 == id && $5 !~ /^d/ { print $5 }' | sort -u`
	}
	return strings.Join(strings.Fields(j.owner.sh(script, j.id)), " ")
}

func (j job) reaches(states string) job {
	j.owner.t.Helper()
	what := fmt.Sprintf("%s job %s is %q", j.scheduler, j.id, states)
	eventually(j.owner.t, what, func() bool { return j.states() == states })
	return j
}

func (j job) hpcq(command string, args ...string) result {
	return j.owner.hpcq(append([]string{command, "--scheduler", j.scheduler, j.id}, args...)...)
}
