//go:build lab

package site

import (
	"os"
	"strings"
	"testing"

	"hpcq/internal/await"
	"hpcq/labtest/internal/sweep"
)

// workplace is a folder of alice's with one script, job.sh, whose jobs have a name of their own.
type workplace struct {
	t            *testing.T
	folder, name string
}

func newWorkplace(t *testing.T, name, script string) workplace {
	t.Helper()
	folder := as(t, "alice", "mktemp -d /tmp/hpcq-morning.XXXXXX")[0]
	w := workplace{t: t, folder: folder, name: name}
	t.Cleanup(func() {
		w.run("scancel --me --name " + name)
		_ = os.RemoveAll(folder)
	})
	if err := os.WriteFile(folder+"/job.sh", []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w workplace) run(script string) string {
	w.t.Helper()
	return strings.Join(as(w.t, "alice", "cd "+w.folder+"; "+script), "\n")
}

func (w workplace) submit(options string) (id string) {
	w.t.Helper()
	return w.run("sbatch --parsable -J " + w.name + " " + options + " job.sh")
}

// awaitNone waits until the controller has none of its jobs in these states.
func (w workplace) awaitNone(states string) {
	w.t.Helper()
	await.Until(w.t, "no job "+w.name+" is in "+states, func() bool {
		return w.run("sleep 1; squeue -h --me -n "+w.name+" -t "+states) == ""
	})
}

const live = "PD,CF,R,CG,RQ,RH"

func TestAForgottenSweepIsGroupedAndRunAgain(t *testing.T) {
	t.Parallel()
	script, err := os.ReadFile("../../testdata/lab/sweep")
	if err != nil {
		t.Fatal(err)
	}
	w := newWorkplace(t, "morning", string(script))
	id := w.submit("-a 1-9%3 -t 2 --mem 200M -o %x-%A_%03a.out -e %x-%A_%03a.err")
	w.awaitNone("all")
	sweep.CheckGroups(t, w.run(binary+" why --json "+id), w.run)

	w.run("touch mended; " + binary + " rerun " + id + " --yes")
	w.awaitNone(live)
	sweep.CheckRuns(t, w.run("cat runs"))
}

func TestAJobCompletesWithTheRequestThatIsProposed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ options, work, cause string }{
		// Slurm looks at time limits twice a minute, so this is stopped after 60 to 90 seconds.
		"slow": {"-t 1 --mem 100M", "sleep 105", "ran out of time"},
		"large": {
			"-t 2 --mem 100M",
			`python3 -c 'import time; held = b"x" * (300 << 20); time.sleep(10)'`,
			"ran out of memory",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkplace(t, "too-"+name, "#!/bin/sh\n"+c.work+" && touch done\n")
			id := w.submit(c.options)
			w.awaitNone("all")
			if why := w.run(binary + " why " + id); !strings.Contains(why, c.cause) {
				t.Fatalf("want %q in:\n%s", c.cause, why)
			}
			said := w.run(binary + " rerun " + id + " --yes 2>&1")
			w.awaitNone(live)
			if _, err := os.Stat(w.folder + "/done"); err != nil {
				t.Errorf("it did not complete after:\n%s\n%s", said, w.run("cat slurm-*"))
			}
		})
	}
}
