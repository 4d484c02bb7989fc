package faulttest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"hpcq/internal/sshtest"
	"hpcq/parse/slurm"
)

const linkJobs = 20_000

// BenchmarkPollOverSSH runs list -a --summary on 20,000 jobs, login and all, and counts what the server sends.
func BenchmarkPollOverSSH(b *testing.B) {
	for _, queue := range []struct {
		name string
		jobs []cells
	}{{"alike", alikeJobs()}, {"varied", variedJobs()}} {
		b.Run(queue.name, func(b *testing.B) {
			server, list := serveQueue(b, queue.jobs)
			list()
			sent := server.BytesSent.Load()
			server.BytesPerSecond.Store(megabit)
			times := []time.Duration{list(), list(), list()}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(sent)/1000, "kB")
			b.ReportMetric(medianMS(times)/1000, "s-at-1Mbit")
		})
	}
}

// serveQueue puts an squeue that prints the jobs behind a login. list runs hpcq on it, and gives the time.
func serveQueue(b *testing.B, jobs []cells) (server *sshtest.Server, list func() time.Duration) {
	home := b.TempDir()
	for name, text := range map[string]string{
		"queue.txt": printed(slurm.Separator(savedSeparator).QueueFormat(), jobs),
		"squeue":    "#!/bin/sh\nexec replay \"$HOME/queue.txt\" \"$@\"",
	} {
		if err := os.WriteFile(filepath.Join(home, name), []byte(text), 0o700); err != nil {
			b.Fatal(err)
		}
	}
	path := home + ":" + os.Getenv("PATH")
	server = sshtest.Listen(b, &ssh.ServerConfig{NoClientAuth: true}, sshtest.Host{Home: home, Path: path})
	server.WriteSSH(b, home)
	return server, func() time.Duration {
		var out strings.Builder
		cmd := exec.Command("hpcq", "list", "-a", "--summary", "--scheduler", "slurm", "-H", server.Destination)
		cmd.Env = []string{"HOME=" + home, "PATH=" + path}
		cmd.Stdout, cmd.Stderr = &out, os.Stderr
		took := timeOf(b, cmd)
		if listed := sumOfNumbers(out.String()); listed != linkJobs {
			b.Fatalf("it listed %d jobs: %s", listed, out.String())
		}
		return took
	}
}

func sumOfNumbers(text string) (sum int) {
	for word := range strings.FieldsSeq(text) {
		var number int
		_, _ = fmt.Sscan(word, &number)
		sum += number
	}
	return sum
}

// alikeJobs are one user's, and differ in their ids and names.
func alikeJobs() []cells {
	s := &bigSite{now: time.Now().Unix()}
	for len(s.jobs) < linkJobs {
		s.add(bigRequest{queue: "cpu", cpus: 4, memory: 16_384, nodes: 1, hours: 24},
			cells{"State": "PENDING", "Reason": "Priority"})
	}
	return s.jobs
}

// variedJobs are those of 500 users, in submissions of 1 to 100 that each have their own request. Every job has a
// random name, a fifth of them run, and in one submission of ten each has a folder named by a hash, as in Nextflow.
func variedJobs() []cells {
	s := &bigSite{random: rand.New(rand.NewPCG(1, 2)), now: time.Now().Unix()}
	steps := strings.Fields("align call dedup qc train eval relax md fold merge sim fit scan prep plot index")
	word := func() string { return steps[s.random.IntN(len(steps))] }
	for submitted := s.now - 200_000; len(s.jobs) < linkJobs; submitted += s.random.Int64N(300) {
		request, step, priority := s.draw(s.random.IntN(bigUsers)), word(), s.random.IntN(100_000)
		project := fmt.Sprintf("/scratch/%s/%s_%s%d", request.owner(), word(), word(), s.random.IntN(100))
		hasHashes, runs := s.random.IntN(10) == 0, s.random.IntN(5) == 0
		for range min(s.oneOf(1, 1, 2, 5, 10, 20, 50, 100), linkJobs-len(s.jobs)) {
			submitted += s.random.Int64N(2)
			job := cells{
				"State": "PENDING", "Reason": "Priority", "Name": fmt.Sprintf("%s_S%05d", step, s.random.IntN(100_000)),
				"WorkDir": project, "SubmitTime": fmt.Sprint(submitted), "PriorityLong": fmt.Sprint(priority),
			}
			if hasHashes {
				job["WorkDir"] += fmt.Sprintf("/work/%016x%016x", s.random.Uint64(), s.random.Uint64())
			}
			if runs {
				used := s.random.Int64N(3600)
				job["State"], job["Reason"] = "RUNNING", "None"
				job["NodeList"] = fmt.Sprintf("n%04d", s.random.IntN(1000))
				job["StartTime"] = fmt.Sprint(s.now - used)
				job["EndTime"] = fmt.Sprint(s.now - used + int64(request.hours)*3600)
				job["TimeUsed"] = fmt.Sprintf("%d:%02d", used/60, used%60)
			}
			s.add(request, job)
		}
	}
	return s.jobs
}
