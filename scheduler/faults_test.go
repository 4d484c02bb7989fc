package scheduler

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	patience "hpcq/internal/await"
	"hpcq/internal/sshtest"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/kinds"
)

// stubs puts scripts first on PATH. Each may read the recordings under $data, and the test's own files under $bin.
func stubs(t *testing.T, scripts map[string]string) (bin string) {
	t.Helper()
	data, err := filepath.Abs("../testdata")
	if err != nil {
		t.Fatal(err)
	}
	bin = t.TempDir()
	for name, script := range scripts {
		write(t, filepath.Join(bin, name), fmt.Sprintf("#!/bin/sh\nbin='%s' data='%s'\n%s\n", bin, data, script))
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	return bin
}

func write(t *testing.T, file, text string) {
	t.Helper()
	if err := os.WriteFile(file+".new", []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(file+".new", file); err != nil {
		t.Fatal(err)
	}
}

// pollStub is the shell text that defines a scheduler's answer and outage.
func pollStub(t *testing.T, scheduler model.Scheduler) string {
	t.Helper()
	text, err := os.ReadFile("../testdata/polls/" + scheduler.String() + ".sh")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var outageLine = regexp.MustCompile(`outage='(.*)'`)

// Each fault is a script, and words that the error must hold.
var faults = []struct{ name, script, want string }{
	{"hangs", "exec sleep 600", "no answer in"},
	{"is killed halfway", "answer | head -c 700 | sed '$d'; kill -KILL $$", "killed"},
	{"prints half a record", "answer | head -c 250", "cut off"},
	{"prints an error with exit 0", `echo "$outage" >&2`, "$outage"},
	{"loses its controller", `echo "$outage" >&2; exit 1`, "$outage"},
	{"prints garbage", "echo 'Segmentation fault (core dumped)'", "$program"},
	{"never stops printing", "yes 'still here'", "$program"},
}

func await(t *testing.T, w stubbed, what string, holds func(Snapshot) bool) Snapshot {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	var last Snapshot
	for {
		update, err := w.Next(ctx)
		if err != nil {
			t.Fatalf("gave up waiting until %s; the last error was %v", what, last.Err)
		}
		last = update.Snapshots[0]
		if len(update.Changed) > 0 {
			t.Errorf("before %s, these were said to have changed: %s", what, rows(update.Changed))
		}
		if holds(last) {
			return last
		}
	}
}

func fresh(since time.Time) func(Snapshot) bool {
	return func(s Snapshot) bool { return s.Err == nil && s.Polled.After(since) }
}

// stubbed is a watch of a scheduler whose listing program does what the file mode says.
type stubbed struct {
	*Watch
	mode   string
	server *sshtest.Server
}

func watchStub(t *testing.T, scheduler model.Scheduler, overSSH bool, more map[string]string) stubbed {
	scripts := map[string]string{}
	for _, program := range append(listingPrograms(), "sinfo", "qhost", "pbsnodes", "scontrol") {
		scripts[program] = "exit 1"
	}
	const obeyMode = `case $* in *" -j "*) exit;; esac; . "$bin/mode"`
	scripts[kinds.Of(scheduler).Signs.Program] = pollStub(t, scheduler) + obeyMode
	maps.Copy(scripts, more)
	s := stubbed{mode: stubs(t, scripts) + "/mode"}
	write(t, s.mode, "answer")
	target := Target{Scheduler: scheduler}
	if overSSH {
		s.server = sshtest.Start(t, &ssh.ServerConfig{NoClientAuth: true})
		target.Host = s.server.Destination
	}
	fleet := Open(Options{Targets: []Target{target}, Timeout: 700 * time.Millisecond})
	t.Cleanup(fleet.Close)
	s.Watch = fleet.Watch(t.Context(), Scope{All: true}, time.Millisecond)
	return s
}

func TestFaults(t *testing.T) {
	for _, kind := range kinds.All {
		for _, overSSH := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/ssh=%t", kind.Scheduler, overSSH), func(t *testing.T) { tryFaults(t, kind, overSSH) })
		}
	}
}

func tryFaults(t *testing.T, kind backend.Kind, overSSH bool) {
	w := watchStub(t, kind.Scheduler, overSSH, nil)
	outage := outageLine.FindStringSubmatch(pollStub(t, kind.Scheduler))[1]
	good := rows(await(t, w, "the first poll", fresh(time.Time{})).Jobs)
	for _, fault := range faults {
		write(t, w.mode, fault.script)
		want := strings.NewReplacer("$outage", outage, "$program", kind.Signs.Program).Replace(fault.want)
		w.Refresh()
		tells := func(s Snapshot) bool { return s.Err != nil && strings.Contains(s.Err.Error(), want) }
		stale := await(t, w, "it is seen that the command "+fault.name, tells)
		same(t, "rows when it "+fault.name, rows(stale.Jobs), good)
		write(t, w.mode, "answer")
		same(t, "rows after it "+fault.name, rows(await(t, w, "it recovers", fresh(time.Now())).Jobs), good)
	}
}

func TestADroppedLinkRecoversByItself(t *testing.T) {
	w := watchStub(t, model.Slurm, true, nil)
	for range 5 {
		await(t, w, "a poll", fresh(time.Now()))
	}
	same(t, "logins for five polls", w.server.Logins.Load(), 1)
	write(t, w.mode, `echo answer >"$bin/mode"; exec sleep 600`)
	// A link that dropped any sooner would leave the hang for the next poll.
	patience.Until(t, "a poll hangs", func() bool {
		mode, _ := os.ReadFile(w.mode)
		return string(mode) == "answer\n"
	})
	w.server.Drop()
	same(t, "rows", len(await(t, w, "the rows are stale", func(s Snapshot) bool { return s.Err != nil }).Jobs), 3)
	await(t, w, "it recovers", fresh(time.Now()))
	same(t, "logins", w.server.Logins.Load(), 2)
}

func TestAClockThatIsOffIsAllowedFor(t *testing.T) {
	ahead := time.Now().Add(3 * time.Hour)
	w := watchStub(t, model.GridEngine, true, map[string]string{"date": fmt.Sprint("echo ", ahead.Unix())})
	off := await(t, w, "a poll", fresh(time.Time{})).AsOf.In(time.UTC).Sub(ahead).Abs()
	if off > 10*time.Minute {
		t.Errorf("the listing's time is %s from the cluster's", off)
	}
}

func TestTheUsersFormatVariablesChangeNothing(t *testing.T) {
	t.Setenv("SQUEUE_FORMAT", "%i")
	t.Setenv("SQUEUE_STATES", "PD")
	for _, overSSH := range []bool{false, true} {
		const ifClean = `[ -z "$SQUEUE_FORMAT$SQUEUE_STATES" ] && [ "$SLURM_TIME_FORMAT" = %s ] && answer`
		w := watchStub(t, model.Slurm, overSSH, map[string]string{"squeue": pollStub(t, model.Slurm) + ifClean})
		same(t, "jobs", len(await(t, w, "a poll", fresh(time.Time{})).Jobs), 3)
	}
}

func onlyCluster(t *testing.T, kind model.Scheduler) *Cluster {
	t.Helper()
	fleet := Open(Options{Targets: []Target{{Scheduler: kind}}})
	t.Cleanup(fleet.Close)
	clusters, failures := fleet.Clusters(t.Context())
	if len(clusters) != 1 {
		t.Fatal(failures)
	}
	return clusters[0]
}

func TestWithoutAccountingTheQueueStillWorks(t *testing.T) {
	stubs(t, map[string]string{
		"squeue": pollStub(t, model.Slurm) + "answer",
		"qstat":  "exit 1",
		"sacct":  "echo 'Slurm accounting storage is disabled' >&2; exit 1",
	})
	c := onlyCluster(t, model.Slurm)
	_, err := c.History(t.Context(), Scope{}, time.Hour)
	same(t, "history", err, ErrNoHistory)
	jobs, _, _ := c.Jobs(t.Context(), Scope{All: true})
	same(t, "jobs", len(jobs), 3)
}

func TestTorqueMayPrintNothingForAnEmptyQueue(t *testing.T) {
	stubs(t, map[string]string{"qstat": ""})
	if jobs, _, err := onlyCluster(t, model.Torque).Jobs(t.Context(), Scope{}); len(jobs) > 0 || err != nil {
		t.Errorf("got %v, %v", jobs, err)
	}
}

func TestDetectionAsksQstatWhatItIs(t *testing.T) {
	for script, want := range map[string]string{
		`[ "$1" = -help ] && echo 'SGE 8.1.9'`:                    "[gridengine] <nil>",
		`[ "$1" = -help ] && echo 'AGE 2023.1.1 (8.8.1)'`:         "[gridengine] <nil>",
		`[ "$1" = --version ] && cat "$data/openpbs/version.txt"`: "[pbs] <nil>",
		`[ "$1" = --version ] && echo 'Version: 6.1.3' >&2`:       "[torque] <nil>",
		`echo 'Usage: qstat [-f] [-a|-i|-r] [-n [-1]] [-u user]'`: "[] found a qstat that does not say",
	} {
		stubs(t, map[string]string{"qstat": script})
		sh := Open(Options{}).hosts[0].shell
		found, err := detector{shell: sh, programs: map[string]bool{"qstat": true}}.schedulers(t.Context())
		if got := fmt.Sprint(model.Names(found), " ", err); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s", script, got)
		}
		besideSlurm := detector{shell: sh, programs: map[string]bool{"qstat": true, "squeue": true}}
		found, _ = besideSlurm.schedulers(t.Context())
		if err != nil && len(found) != 1 {
			t.Errorf("Slurm's look-alike made %v", found)
		}
	}
	if _, err := (detector{}).schedulers(t.Context()); !strings.Contains(fmt.Sprint(err), "--demo") {
		t.Errorf("with no scheduler: %v", err)
	}
}
