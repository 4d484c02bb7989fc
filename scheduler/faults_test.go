package scheduler

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/sshtest"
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

// A stub squeue answers with whatever separator it is given.
const squeueAnswer = `for arg; do case $arg in --Format=*) sep=${arg#*:}; sep=${sep%%,*};; esac; done
answer() { for id in JOBID 1 2 3; do
	for cell in $id name alice acct cpu normal RUNNING None cpu=1 N/A N/A N/A 1 cn1 100 200 300 0:01 1:00 '(null)' 0 /w 1; do printf %s "$cell$sep"; done; echo .
done; }`

var pollStubs = map[model.Scheduler]struct{ program, answer, outage string }{
	model.Slurm:      {"squeue", squeueAnswer, "slurm_load_jobs error: Socket timed out on send/recv operation"},
	model.GridEngine: {"qstat", `answer() { cat "$data/gridengine/qstat-r.xml"; }`, "error: commlib error: got select error (Connection refused)"},
	model.PBS:        {"qstat", `answer() { cat "$data/openpbs/qstat-f-w-t.txt"; }`, "qstat: cannot connect to server pbs01 (errno=15010)"},
	model.Torque: {"qstat", `answer() { echo "<Data>$(for i in 1 2 3 4 5; do echo "<Job><Job_Id>$i.srv</Job_Id><job_state>R</job_state></Job>"; done)</Data>"; }`,
		"qstat: cannot connect to server srv (errno=111)"},
}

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

func await(t *testing.T, w *Watch, what string, holds func(Snapshot) bool) Snapshot {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	var last Snapshot
	for {
		update, err := w.Next(ctx)
		if err != nil {
			t.Fatalf("gave up waiting until %s; the last error was %v", what, last.Err)
		}
		if last = update.Snapshots[0]; len(update.Changed) > 0 {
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

func watchStub(t *testing.T, kind model.Scheduler, overSSH bool, more map[string]string) (w *Watch, bin string, server *sshtest.Server) {
	stub := pollStubs[kind]
	scripts := map[string]string{"squeue": "exit 1", "qstat": "exit 1", "sinfo": "exit 1", "qhost": "exit 1", "pbsnodes": "exit 1", "scontrol": "exit 1"}
	scripts[stub.program] = stub.answer + "\noutage='" + stub.outage + `'; case $* in *" -j "*) exit;; esac; . "$bin/mode"`
	for name, script := range more {
		scripts[name] = script
	}
	bin = stubs(t, scripts)
	write(t, bin+"/mode", "answer")
	target := Target{Scheduler: kind}
	if overSSH {
		server = sshtest.Start(t, &ssh.ServerConfig{NoClientAuth: true})
		target.Host = server.Destination
	}
	fleet := Open(Options{Targets: []Target{target}, Timeout: 700 * time.Millisecond})
	t.Cleanup(fleet.Close)
	return fleet.Watch(t.Context(), Scope{All: true}, time.Millisecond), bin, server
}

func TestFaults(t *testing.T) {
	for kind, stub := range pollStubs {
		for _, overSSH := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/ssh=%t", kind, overSSH), func(t *testing.T) {
				w, bin, _ := watchStub(t, kind, overSSH, nil)
				good := rows(await(t, w, "the first poll", fresh(time.Time{})).Jobs)
				for _, fault := range faults {
					write(t, bin+"/mode", fault.script)
					want := strings.NewReplacer("$outage", stub.outage, "$program", stub.program).Replace(fault.want)
					w.Refresh()
					stale := await(t, w, "it is seen that the command "+fault.name, func(s Snapshot) bool { return s.Err != nil && strings.Contains(s.Err.Error(), want) })
					same(t, "rows when it "+fault.name, rows(stale.Jobs), good)
					write(t, bin+"/mode", "answer")
					same(t, "rows after it "+fault.name, rows(await(t, w, "it recovers", fresh(time.Now())).Jobs), good)
				}
			})
		}
	}
}

func TestADroppedLinkRecoversByItself(t *testing.T) {
	w, bin, server := watchStub(t, model.Slurm, true, nil)
	for range 5 {
		await(t, w, "a poll", fresh(time.Now()))
	}
	same(t, "logins for five polls", server.Logins.Load(), 1)
	write(t, bin+"/mode", `echo answer >"$bin/mode"; exec sleep 600`)
	await(t, w, "a poll is on its way", func(s Snapshot) bool { return !s.Asking.IsZero() })
	server.Drop()
	same(t, "rows", len(await(t, w, "the rows are stale", func(s Snapshot) bool { return s.Err != nil }).Jobs), 3)
	await(t, w, "it recovers", fresh(time.Now()))
	same(t, "logins", server.Logins.Load(), 2)
}

func TestAClockThatIsOffIsAllowedFor(t *testing.T) {
	ahead := time.Now().Add(3 * time.Hour)
	w, _, _ := watchStub(t, model.GridEngine, true, map[string]string{"date": fmt.Sprint("echo ", ahead.Unix())})
	if off := await(t, w, "a poll", fresh(time.Time{})).AsOf.In(time.UTC).Sub(ahead).Abs(); off > 10*time.Minute {
		t.Errorf("the listing's time is %s from the cluster's", off)
	}
}

func TestTheUsersFormatVariablesChangeNothing(t *testing.T) {
	t.Setenv("SQUEUE_FORMAT", "%i")
	t.Setenv("SQUEUE_STATES", "PD")
	for _, overSSH := range []bool{false, true} {
		w, _, _ := watchStub(t, model.Slurm, overSSH, map[string]string{"squeue": squeueAnswer + "\n" + `[ -z "$SQUEUE_FORMAT$SQUEUE_STATES" ] && [ "$SLURM_TIME_FORMAT" = %s ] && answer`})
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
	stubs(t, map[string]string{"squeue": squeueAnswer + "\nanswer", "qstat": "exit 1", "sacct": "echo 'Slurm accounting storage is disabled' >&2; exit 1"})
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
