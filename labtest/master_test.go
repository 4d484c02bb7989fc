//go:build lab

package labtest

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

// BenchmarkControlMaster keeps a screen open on the user's ControlMaster for ten minutes, while other runs of hpcq
// come, and go in every way. The server allows few sessions, so that one left behind would soon be missed.
func BenchmarkControlMaster(b *testing.B) {
	const span = 10 * time.Minute
	folder := scratch(b)
	masterLog := folder + "/log"
	server := startSSHD(b, []string{"MaxSessions 3", "LogLevel VERBOSE"}, "ControlPath "+folder+"/master")
	root := as(b, "root", "XDG_CACHE_HOME="+folder, "XDG_RUNTIME_DIR="+folder)
	master := root.command("ssh", "-F", server.config, "-E", masterLog, "-MN", "own")
	must(b, master.Start())
	b.Cleanup(func() {
		_ = master.Process.Kill()
		_ = master.Wait()
	})
	masterAnswers := func() bool { return root.run("ssh", "-F", server.config, "-O", "check", "own").exit == 0 }
	eventually(b, "the master listens", masterAnswers)
	sessions := func() int { return countIn(server.log, "Starting session") }
	openSessions := func() int { return sessions() - countIn(server.log, "Close session") }
	open := func() *terminal { return root.screen("-F", server.config, "-H", "own").sees("slurm", "enter open") }

	start := time.Now()
	lasting := open()
	endings := []syscall.Signal{syscall.SIGKILL, syscall.SIGHUP, syscall.SIGTERM}
	runs := 1
	for round := 0; time.Since(start) < span; round++ {
		server.list(b).exits(0)
		passing := open()
		must(b, passing.Process.Process.Signal(endings[round%len(endings)]))
		passing.WaitForExit()
		runs += 2
		eventually(b, "only the lasting screen has a session", func() bool { return openSessions() == 1 })
		time.Sleep(30 * time.Second)
	}
	lasting.sees("!stale").press("q").WaitForExit()
	eventually(b, "no session is left", func() bool { return openSessions() == 0 })

	complaints, err := os.ReadFile(masterLog)
	must(b, err)
	logins := countIn(server.log, "Accepted publickey")
	if !masterAnswers() || len(complaints) > 0 || logins != 1 || sessions() != runs {
		b.Errorf("%d logins and %d sessions for %d runs; the master logged %q", logins, sessions(), runs, complaints)
	}
	report(b, map[string]float64{
		"minutes":       time.Since(start).Minutes(),
		"runs":          float64(runs),
		"sessions":      float64(sessions()),
		"sessions-left": float64(openSessions()),
		"logins":        float64(logins),
		"complaints":    float64(strings.Count(string(complaints), "\n")),
	})
}
