//go:build lab

package labtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// The schedulers' own totals, each as one line for a node, a queue or a user.
const (
	slurmNodeTotals  = `sinfo -hN -o '%N/%C' | awk -F/ '{ print $1, $2, $5 }'`
	slurmQueueTotals = `sinfo -h -o '%R/%C' | while IFS=/ read -r q a i o all; do
		echo $q $i $all $(squeue -hr -p $q -t R,CG | wc -l) $(squeue -hr -p $q -t PD | wc -l)
	done`
	slurmUserTotals = `squeue -h -t R,CG -o '%u %C' |
		awk '{ n[$1]++; cpus[$1] += $2 } END { for (u in n) print u, n[u], cpus[u] }'`
	gridEngineQueueTotals = `qstat -g c | awk 'NR > 2 { print $1, $3, $5, $6 }'`
)

func slurmNodeLine(n record) string { return fmt.Sprint(n.Name, " ", n.CPUsUsed, n.CPUs) }

func slurmQueueLine(q record) string {
	return fmt.Sprint(q.Name, " ", q.CPUsFree, q.CPUs, q.Running, q.Waiting)
}

func slurmUserLine(u record) string {
	if u.Running == 0 {
		return ""
	}
	return fmt.Sprint(u.Name, " ", u.Running, u.CPUs)
}

func gridEngineQueueLine(q record) string {
	return fmt.Sprint(q.Name, " ", q.Running, q.CPUsFree, q.CPUs)
}

func TestTotalsEqualTheSchedulersOwn(t *testing.T) {
	alice := as(t, "alice")
	lines := func(kind, scheduler string, show func(record) string) string {
		var all []string
		for _, r := range alice.hpcq(kind, "--json", "--scheduler", scheduler).records(kind) {
			if line := show(r); line != "" {
				all = append(all, line)
			}
		}
		slices.Sort(all)
		return strings.Join(all, "\n")
	}
	for _, c := range []struct {
		kind, scheduler string
		show            func(record) string
		theirs          string
	}{
		{"nodes", "slurm", slurmNodeLine, slurmNodeTotals},
		{"queues", "slurm", slurmQueueLine, slurmQueueTotals},
		{"users", "slurm", slurmUserLine, slurmUserTotals},
		{"queues", "gridengine", gridEngineQueueLine, gridEngineQueueTotals},
	} {
		ours := func() string { return lines(c.kind, c.scheduler, c.show) }
		theirs := func() string { return alice.sh(c.theirs + " | sort -u") }
		got, want := atRest(ours, theirs)
		if got != want {
			t.Errorf("%s of %s: got\n%s\nwant\n%s", c.kind, c.scheduler, got, want)
		}
	}
	alice.hpcq("problems").exits(0, "6 nodes down: power supply (cn[01-06])", "cannot reach /no/such/dir")
}

func TestFitAndDemand(t *testing.T) {
	alice := as(t, "alice")
	for _, fit := range alice.hpcq("fit", "--gpus", "8", "--json").records("queues") {
		if fit.Fits != "never" || !strings.Contains(fit.Why, "needs 8 GPUs") {
			t.Errorf("8 GPUs: %+v", fit)
		}
	}
	oneCPU := map[string]string{"cpu": "now", "all.q": "now", "gpu": "never", "bigmem": "later", "low.q": "later"}
	for _, fit := range alice.hpcq("fit", "--cpus", "1", "--json").records("queues") {
		if want := oneCPU[fit.Queue]; fit.Fits != want {
			t.Errorf("1 CPU: %+v, want %s", fit, want)
		}
	}
	alice.hpcq("demand", "--scheduler", "slurm").exits(0, "1 × 32cpu-4gpu")
}

func TestCheckPathThroughSSH(t *testing.T) {
	// The lab's one node is this machine, whose sshd is on a port of its own.
	ssh := script(t, `while [ "$1" != -- ]; do shift; done
		shift 2
		exec /usr/bin/ssh -F `+labConfig+` lab "$@"`)
	root := as(t, "root")
	root.sh(`mv "$1" "${1%/*}/ssh"`, ssh)
	root.env = []string{"PATH=" + strings.TrimSuffix(ssh, "/script") + ":/usr/bin:/bin"}
	root.hpcq("nodes", "--scheduler", "slurm", "--check-path", "/home").exits(0, " ok", "skipped")
	root.hpcq("nodes", "--scheduler", "slurm", "--check-path", "/home", "/no/such/dir").exits(1, " ok", "missing")
}
