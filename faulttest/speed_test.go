package faulttest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

// BenchmarkProblems compares problems -a with list -a at 100,000 jobs, as the number of different requests grows.
func BenchmarkProblems(b *testing.B) {
	for _, requests := range []int{1000, 10_000, bigJobs} {
		b.Run(fmt.Sprint(requests, "-requests"), func(b *testing.B) {
			folder := b.TempDir()
			newBigSite(requests).install(b, folder)
			hpcq := func(args ...string) *exec.Cmd {
				cmd := exec.Command("hpcq", append(args, "-a", "--scheduler", "slurm")...)
				cmd.Env = []string{"HOME=" + folder, "PATH=" + folder + ":" + os.Getenv("PATH")}
				cmd.Stderr = os.Stderr
				return cmd
			}
			var lists, problems []time.Duration
			for range 5 {
				lists = append(lists, timeOf(b, hpcq("list")))
				problems = append(problems, timeOf(b, hpcq("problems")))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(medianMS(lists), "list-ms")
			b.ReportMetric(medianMS(problems), "problems-ms")
			b.ReportMetric(medianMS(problems)/medianMS(lists), "problems/list")
			reportGroups(b, hpcq("problems", "--json"))
		})
	}
}

func timeOf(b *testing.B, cmd *exec.Cmd) time.Duration {
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatal(err)
	}
	return time.Since(start)
}

func medianMS(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
}

// reportGroups shows that the speed does not come of leaving jobs unjudged.
func reportGroups(b *testing.B, cmd *exec.Cmd) {
	out, err := cmd.Output()
	if err != nil {
		b.Fatal(err)
	}
	var report struct {
		Waiting []struct {
			Group string
			Tasks int
		}
	}
	if err := json.Unmarshal(out, &report); err != nil {
		b.Fatal(err)
	}
	var tasks, unknown float64
	for _, group := range report.Waiting {
		tasks += float64(group.Tasks)
		if strings.HasPrefix(group.Group, "unknown") {
			unknown += float64(group.Tasks)
		}
	}
	b.ReportMetric(float64(len(report.Waiting)), "groups")
	b.ReportMetric(100*unknown/tasks, "%unknown")
}
