//go:build lab

package labtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// counted puts a script before each scheduler command on the account's PATH, which notes the call in a file named
// after its scheduler. The count then owes nothing to hpcq's own log.
func (a account) counted(folder string) account {
	bin := scratch(a.t)
	for scheduler, programs := range map[string]string{
		"slurm":      "squeue sinfo sacct sstat scontrol sacctmgr sshare sprio sbatch srun",
		"gridengine": "qstat qhost qacct qconf qrstat qalter qquota",
	} {
		for program := range strings.FieldsSeq(programs) {
			path, err := exec.LookPath(program)
			must(a.t, err)
			const wrapper = "#!/bin/sh\necho %s \"$*\" >>%s\nexec %s \"$@\"\n"
			text := fmt.Appendf(nil, wrapper, program, filepath.Join(folder, scheduler), path)
			must(a.t, os.WriteFile(filepath.Join(bin, program), text, 0o755))
		}
	}
	return as(a.t, a.name, append(a.env, "PATH="+bin+":/usr/bin:/bin")...)
}

// BenchmarkFiveWindows leaves five windows alone beside a status bar, on both schedulers, while jobs come and go.
// It counts the commands of the six minutes after the last window has eased off.
func BenchmarkFiveWindows(b *testing.B) {
	const span, barEvery, jobsEvery = 6 * time.Minute, 3 * time.Second, 90 * time.Second
	calls := scratch(b)
	alice := as(b, "alice")
	watcher := alice.withCache().counted(calls)
	for range 5 {
		watcher.screenOf(160, 45).sees("train")
		time.Sleep(7 * time.Second) // windows are not opened in step
	}
	runBar := func(lasting time.Duration) {
		var submitted time.Time
		for end := time.Now().Add(lasting); time.Now().Before(end); time.Sleep(barEvery) {
			watcher.hpcq("list", "--summary", "--max-age", "1m").exits(0)
			if time.Since(submitted) >= jobsEvery {
				submitted = time.Now()
				alice.sbatch("-J", "passing", "-t", "3", "-o", "/dev/null", "--wrap", "sleep 70; false")
				alice.qsub("-N", "passing", "-o", "/dev/null", "-j", "y", "sleep", "70")
			}
		}
	}
	runBar(2*time.Minute + 30*time.Second)
	before := map[string]int{}
	for _, scheduler := range []string{"slurm", "gridengine"} {
		before[scheduler] = countIn(filepath.Join(calls, scheduler), "\n")
	}
	runBar(span)
	figures := map[string]float64{}
	for scheduler, earlier := range before {
		text, err := os.ReadFile(filepath.Join(calls, scheduler))
		must(b, err)
		lines := strings.Split(strings.TrimSpace(string(text)), "\n")[earlier:]
		figures[scheduler+"-commands/min"] = float64(len(lines)) / span.Minutes()
		for i, line := range lines {
			lines[i] = line[:min(len(line), 30)]
		}
		b.Logf("%s: %q", scheduler, lines)
	}
	report(b, figures)
}
