//go:build lab

package labtest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

// medians runs the tries in turn, several times over, so that a slow spell of the machine hits all alike.
func medians(rounds int, tries ...func() time.Duration) []float64 {
	times := make([][]time.Duration, len(tries))
	for range rounds {
		for i, try := range tries {
			times[i] = append(times[i], try())
		}
	}
	ms := make([]float64, len(tries))
	for i := range times {
		slices.Sort(times[i])
		ms[i] = times[i][rounds/2].Seconds() * 1000
	}
	return ms
}

func timed(do func()) func() time.Duration {
	return func() time.Duration {
		start := time.Now()
		do()
		return time.Since(start)
	}
}

func report(b *testing.B, figures map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, value := range figures {
		b.ReportMetric(value, unit)
	}
}

// untilShown times a launch up to the moment that the screen has the phrase.
func untilShown(a account, phrase string, args ...string) func() time.Duration {
	return func() time.Duration {
		start := time.Now()
		screen := a.screenOf(160, 45, args...)
		defer screen.Close()
		screen.awaitBytes(phrase)
		return time.Since(start)
	}
}

func (term *terminal) peakMB() float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", term.Process.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	kilobytes, _ := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	return kilobytes * 1024 / 1e6
}

// cpuTime is that of hpcq's own threads, without the scheduler's commands.
func (term *terminal) cpuTime() (total time.Duration) {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", term.Process.Process.Pid))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		nanoseconds, _ := strconv.ParseInt(strings.Fields(string(text))[0], 10, 64)
		total += time.Duration(nanoseconds)
	}
	return total
}

func BenchmarkFirstFrame(b *testing.B) {
	hung := filepath.Dir(script(b, "exec sleep 600"))
	must(b, os.Rename(hung+"/script", hung+"/squeue"))
	withHungSqueue := as(b, "alice", "PATH="+hung+":/usr/bin:/bin")
	ms := medians(21, untilShown(as(b, "alice"), "History"), untilShown(withHungSqueue, "History"))
	report(b, map[string]float64{"ms": ms[0], "hung-ms": ms[1]})
}

// BenchmarkLeftAlone watches 50 jobs, here and over SSH, for the ten minutes after hpcq has eased off.
func BenchmarkLeftAlone(b *testing.B) {
	alice := as(b, "alice")
	log := scratch(b) + "/log"
	server := startSSHD(b, nil)
	for range 35 {
		alice.sbatch("-H", "-J", "idle", "--wrap", "true")
	}
	screen := alice.screenOf(160, 45, "--debug-log", log).sees("train", "feat2_pre")
	remote := as(b, "root").screenOf(160, 45, "-F", server.config, "-H", "own").sees("train", "feat2_pre")
	time.Sleep(2 * time.Minute)
	const span, clusters = 10 * time.Minute, 2
	cpu := screen.cpuTime()
	remoteCPU := remote.cpuTime()
	commands := countIn(log, "\n")
	time.Sleep(span)
	report(b, map[string]float64{
		"%core":                100 * float64(screen.cpuTime()-cpu) / float64(span),
		"ssh-%core":            100 * float64(remote.cpuTime()-remoteCPU) / float64(span),
		"commands/min/cluster": float64(countIn(log, "\n")-commands) / span.Minutes() / clusters,
		"peak-MB":              screen.peakMB(),
		"ssh-logins":           float64(countIn(server.log, "Accepted")),
	})
}

// bigQueue starts a controller of its own with so many jobs, unless it is there already. It returns its SLURM_CONF.
func bigQueue(b *testing.B, jobs int) string {
	root := as(b, "root", "LAB="+labDir, "PATH=/usr/sbin:/usr/bin:/bin")
	cmd := root.command("bash", labScript, "big", fmt.Sprint(jobs))
	cmd.Dir = "."
	cmd.Stderr = os.Stderr
	conf, err := cmd.Output()
	must(b, err)
	return strings.TrimSpace(string(conf))
}

func BenchmarkWarmSSH(b *testing.B) {
	b.Run("lab", func(b *testing.B) { pollOverSSH(b, "/etc/slurm/slurm.conf", 55) })
	for _, size := range []int{2000, 20_000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) { pollOverSSH(b, bigQueue(b, size), 5+100_000/(size+2000)) })
	}
}

func pollOverSSH(b *testing.B, conf string, rounds int) {
	b.Setenv("SLURM_CONF", conf)
	targets := []scheduler.Target{
		{Scheduler: model.Slurm},
		{Host: "lab", Scheduler: model.Slurm, Setup: "export SLURM_CONF=" + conf},
	}
	fleet := scheduler.Open(scheduler.Options{SSHConfig: labConfig, Targets: targets})
	defer fleet.Close()
	clusters, failures := fleet.Clusters(b.Context())
	if len(failures) > 0 {
		b.Fatal(failures)
	}
	poll := func(c *scheduler.Cluster) func() time.Duration {
		return timed(func() {
			_, _, err := c.Jobs(b.Context(), scheduler.Scope{All: true})
			must(b, err)
		})
	}
	ms := medians(rounds, poll(clusters[0]), poll(clusters[1]))
	report(b, map[string]float64{"local-ms": ms[0], "ssh-ms": ms[1], "ssh/local": ms[1] / ms[0]})
}
