//go:build lab

package labtest

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"
)

func TestTheSeededQueueAtASmallSize(t *testing.T) {
	alice := as(t, "alice")
	first := alice.seeded("gridengine", "feat5_stop_long_name")
	screen := alice.screenOf(80, 24).sees(
		"5 errored", "errored no-gpu-asked", "errored too-long", "errored stage2",
		"errored feat5_stop_long_name", "errored bad_output",
	)
	screen.press("/state:running,pending,held"+enter).sees(
		"filter state:running,pending,held", "enter for more", "held feat3_film",
		"waits for "+first.id, "3 running, 497", `a|b, c "données" 流体`,
	)
	columns := map[int]bool{}
	for line := range strings.Lines(screen.Text()) {
		if at := strings.LastIndex(line, "  "+alice.sh("hostname -s")); at > 0 {
			columns[ansi.StringWidth(line[:at])] = true
		}
	}
	if len(columns) != 1 || strings.Count(screen.Text(), "sweep") != 1 {
		t.Errorf("hosts start at %v on:\n%s", columns, screen.Text())
	}
	screen.press(escape).sees("!filter state")
	screen.press("/feat5"+enter+enter).sees("can't chdir to /no/such/dir", "/no does not exist")
}

// tasksPerJob prints, for each job of either scheduler, its count of tasks, scheduler, id and user.
const tasksPerJob = `{
	squeue -h -r -t all -o 'slurm %i %u'
	qstat -u '*' -g d | awk 'NR > 2 { print "gridengine", $1, $4 }'
} | sed 's/_[0-9]* / /' | sort | uniq -c | sort | xargs`

func TestTheListingAgreesWithTheSchedulers(t *testing.T) {
	const name = "two\nlines \x1b[31m"
	odd := as(t, "bob").sbatch("-H", "-J", name, "--wrap", "true")
	alice := as(t, "alice")
	theirs := func() string { return alice.sh(tasksPerJob) }
	ours := func() string {
		tasks := map[string]int{}
		for _, job := range as(t, "alice", "SQUEUE_PARTITION=gpu").hpcq("list", "-a", "--json").records("jobs") {
			base, _, _ := strings.Cut(strings.ReplaceAll(job.ID, ".", "_"), "_")
			tasks[job.Scheduler+" "+base+" "+job.User] += job.Tasks
			if job.Scheduler == "slurm" && job.ID == odd.id && job.Name != name {
				t.Errorf("the odd name came as %q", job.Name)
			}
		}
		var lines []string
		for _, key := range slices.Sorted(maps.Keys(tasks)) {
			lines = append(lines, fmt.Sprintf("%7d %s", tasks[key], key))
		}
		return alice.sh(`printf '%s\n' "$@" | sort | xargs`, lines...)
	}
	// A job may be purged between the two listings, so they are compared while the queue stands still.
	if got, want := atRest(ours, theirs); got != want {
		t.Errorf("hpcq has\n%s\nand the schedulers have\n%s", got, want)
	}
	if table := alice.hpcq("list", "-a").exits(0, "two␊lines ␛[31m"); strings.Contains(table.stdout, "\x1b") {
		t.Error("an escape reached the table")
	}
}

func TestAnOutageOfSlurm(t *testing.T) {
	root, alice := as(t, "root"), as(t, "alice")
	screen := alice.screen("--interval", "1s").sees("train", "feat2_pre")
	root.sh(`kill "$(cat "$1/slurmctld.pid")"`, labDir)
	t.Cleanup(func() { root.run("/usr/sbin/slurmctld") })
	screen.sees("no answer for").press("?").sees("─ Help").press(escape).sees("!─ Help")
	alice.qsub("-h", "-N", "meanwhile", "/bin/true")
	screen.sees("meanwhile", "running train")
	alice.hpcq("list").exits(1, "feat2_pre", "Unable to contact")
	screen.sees("stale, from", "Unable to contact", "running train")
	root.sh("/usr/sbin/slurmctld")
	screen.sees("!stale", "!no answer", "running train")
}

func TestHpcqLeavesNothingBehind(t *testing.T) {
	for name, end := range map[string]func(*terminal){
		"q":       func(term *terminal) { term.strike("q") },
		"Ctrl-C":  func(term *terminal) { term.press(ctrlC) },
		"SIGTERM": func(term *terminal) { _ = term.Process.Process.Signal(syscall.SIGTERM) },
		"SIGHUP":  func(term *terminal) { _ = term.Process.Process.Signal(syscall.SIGHUP) },
		"closed":  (*terminal).Close,
	} {
		t.Run(name, func(t *testing.T) {
			bin := scratch(t)
			must(t, os.WriteFile(bin+"/squeue", []byte("#!/bin/sh\nsleep 600 & echo $! >"+bin+"/pid; wait\n"), 0o755))
			screen := as(t, "alice", "PATH="+bin+":/usr/bin:/bin").screen().sees("feat2_pre")
			eventually(t, "squeue hangs", func() bool { return countIn(bin+"/pid", "\n") == 1 })
			end(screen)
			screen.WaitForExit()
			pid, _ := os.ReadFile(bin + "/pid")
			status := "/proc/" + strings.TrimSpace(string(pid)) + "/status"
			eventually(t, "its child is gone", func() bool { return countIn(status, "sleeping") == 0 })
			if name == "closed" {
				return
			}
			eventually(t, "the screen is put back", func() bool { return !screen.Emulator.IsAltScreen() })
			modes, err := unix.IoctlGetTermios(int(screen.PTY.Fd()), unix.TCGETS)
			if err != nil || modes.Lflag&unix.ECHO == 0 {
				t.Errorf("echo is still off; %v", err)
			}
		})
	}
}

func TestHpcqEndsEvenWhileAPagerHasTheTerminal(t *testing.T) {
	pager := script(t, "trap '' HUP; echo paging; while kill -0 $PPID; do sleep 0.1; done")
	as(t, "alice", "PAGER="+pager).seeded("slurm", "train").on().strike("e").sees("paging").Close()
}

func TestControlZStopsHpcqWhereAShellCanResumeIt(t *testing.T) {
	alice := as(t, "alice")
	alice.screen().sees("train").press("\x1a").sees("none to go back to")
	shell := alice.terminal(120, 40, "bash", "--norc", "-i")
	shell.press(binary + enter).sees("train")
	shell.press("\x1a").sees("Stopped")
	shell.press("fg" + enter).sees("train").press("?").sees("─ Help")
}

func TestAClosedPipeIsQuiet(t *testing.T) {
	if r := as(t, "alice").run("sh", "-c", binary+" list --demo -a --json | head -n 1"); r.stderr != "" {
		t.Error(r.stderr)
	}
}

func TestSavedOutputFromAPipeOpensTheScreen(t *testing.T) {
	screen := as(t, "alice").terminal(120, 40, "sh", "-c", "squeue | "+binary+" --from -")
	screen.sees("saved: stdin", "four-gpu", "!x cancel")
	screen.press("?").sees("─ Help")
}

func TestNotifyCommandFiresOnce(t *testing.T) {
	folder := scratch(t)
	alice := as(t, "alice").withConfig("notify_command = 'cat >>" + folder + "/events'\n")
	job := alice.sbatch("-H", "-J", "$(touch "+folder+"/ran)", "-o", "/dev/null", "--wrap", "exit 7")
	log := folder + "/log"
	screen := alice.screen("--scheduler", "slurm", "--interval", "1s", "--debug-log", log).sees("held $(touch")
	alice.sh(`scontrol release "$1"`, job.id)
	screen.sees("failed: exit 7")
	polls := countIn(log, "squeue")
	eventually(t, "some more polls", func() bool { return countIn(log, "squeue") > polls+4 })
	if _, err := os.Stat(folder + "/ran"); err == nil || countIn(folder+"/events", `"event": "failed"`) != 1 {
		t.Errorf("events: %s", alice.sh("cat "+folder+"/events"))
	}
}
