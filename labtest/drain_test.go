//go:build lab

package labtest

import (
	"os"
	"slices"
	"testing"
)

func TestANodeIsDrainedAndResumed(t *testing.T) {
	const reason = "fan; $(id)"
	root, alice := as(t, "root", "HOME="+scratch(t)), as(t, "alice")
	node, err := os.Hostname()
	must(t, err)
	t.Cleanup(func() {
		root.run("scontrol", "update", "NodeName="+node, "State=UNDRAIN")
		root.run("qmod", "-e", "all.q@"+node)
	})
	root.hpcq("drain", node, "--reason", reason, "-y").exits(1, "choose one with --cluster")
	for _, c := range []struct{ scheduler, closed, before, drained, refusal string }{
		{
			"slurm", `sinfo -h -N -p cpu -t drain -n "$1" -o %E`,
			"", reason, "Invalid user id",
		},
		{
			"gridengine", `qselect -qs d -q "*@$1" | sed 's/@.*//' | sort | xargs`,
			"low.q", "all.q low.q", "you have no permission",
		},
	} {
		drain := []string{"drain", node, "--scheduler", c.scheduler, "--reason", reason, "-y"}
		resume := []string{"resume", node, "--scheduler", c.scheduler, "-y"}
		shows := func(want string) {
			t.Helper()
			if got := root.sh(c.closed, node); got != want {
				t.Fatalf("%s shows %q, want %q", c.scheduler, got, want)
			}
		}
		alice.hpcq(drain...).exits(1, "not drained", c.refusal)
		root.hpcq(drain[:len(drain)-1]...).exits(1, "needs a yes")
		root.hpcq(append(drain, "--read-only")...).exits(1, "read-only")
		root.hpcq(append(drain, "--dry-run")...).exits(0)
		shows(c.before)

		root.hpcq(drain...).exits(0, node+" drained: "+reason)
		listed := root.hpcq("nodes", "--json", "--scheduler", c.scheduler).records("nodes")
		if !slices.ContainsFunc(listed, func(n record) bool { return n.Name == node && n.Reason == reason }) {
			t.Errorf("%s lists %v", c.scheduler, listed)
		}
		alice.hpcq(resume...).exits(1, "not resumed", c.refusal)
		shows(c.drained)

		root.hpcq(resume...).exits(0, node+" resumed", reason)
		shows(c.before)
	}
}

func TestAJobIsSuspendedAndResumed(t *testing.T) {
	alice := as(t, "alice")
	for _, c := range []struct {
		job       job
		suspended string
	}{
		{alice.sbatch("-J", "pausable", "--mem", "10", "-o", "/dev/null", "--wrap", "sleep 600").reaches("R"), "S"},
		{alice.qsub("-N", "pausable", "-o", "/dev/null", "-j", "y", "/bin/sleep", "600").reaches("r"), "s"},
	} {
		running := c.job.states()
		byRoot, byBob := c.job, c.job
		byRoot.owner, byBob.owner = as(t, "root"), as(t, "bob")
		byBob.hpcq("suspend", "-y").exits(1, "not suspended", "permission")
		byRoot.hpcq("suspend", "-y").exits(0, c.job.id+" suspended")
		c.job.reaches(c.suspended)
		byRoot.hpcq("resume", "-y").exits(0, c.job.id+" resumed")
		c.job.reaches(running)
	}
}
