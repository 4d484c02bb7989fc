//go:build lab

package cell

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"hpcq/internal/await"
)

// folder holds the binary, and in mute/ a qalter that gives no opinion.
var folder string

func TestMain(m *testing.M) {
	await.Patience = 4 * time.Minute
	var err error
	folder, err = os.MkdirTemp("", "hpcq-celltest")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	const prepare = `go build -buildvcs=false -o "$1/hpcq" ../..
		mkdir "$1/mute"; ln -s /bin/false "$1/mute/qalter"; chmod -R a+rX "$1"`
	code := 1
	if out, err := exec.Command("sh", "-ec", prepare, "sh", folder).CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "building hpcq: %v\n%s", err, out)
	} else {
		code = m.Run()
	}
	_ = os.RemoveAll(folder)
	os.Exit(code)
}

func hpcq(command string) string {
	return filepath.Join(folder, "hpcq") + " " + command + " --scheduler gridengine "
}

// outputOf runs a script as a user.
func outputOf(user, script string) ([]byte, error) {
	var stderr strings.Builder
	cmd := exec.Command("su", "-s", "/bin/bash", user, "-c", "set -e; cd; export HPCQ_CACHE=off; "+script)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("as %s, %.300s: %w\n%s%s", user, script, err, out, stderr.String())
	}
	return out, nil
}

// as runs a script that must succeed, and returns the lines that it printed.
func as(t *testing.T, user, script string) []string {
	t.Helper()
	out, err := outputOf(user, script)
	if err != nil {
		t.Fatal(err)
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
}

// addRules adds them until the test ends. Their jobs go with them.
func addRules(t *testing.T) {
	rules := func(verb string) string {
		out, err := exec.Command("./rules.sh", verb).CombinedOutput()
		if err != nil {
			t.Fatalf("rules.sh %s: %v\n%s", verb, err, out)
		}
		return string(out)
	}
	before := rules("show")
	t.Cleanup(func() {
		said := rules("remove")
		if rules("show") != before {
			t.Errorf("the configuration is not as it was:\n%s", said)
		}
	})
	rules("add")
}

type job struct {
	id, user, options string
}

func (j *job) String() string { return fmt.Sprintf("job %s of %s (%s)", j.id, j.user, j.options) }

func idsOf(jobs []*job) string {
	ids := make([]string, len(jobs))
	for i, j := range jobs {
		ids[i] = j.id
	}
	return strings.Join(ids, " ")
}

func qsub(t *testing.T, user, options, command string) *job {
	t.Helper()
	id := as(t, user, "qsub -terse -b y -N drawn -o /dev/null -j y "+options+" "+command)[0]
	return &job{id: id, user: user, options: options}
}

// states has Grid Engine's letters for those of the jobs that are still in the queue.
func states(t *testing.T, jobs ...*job) map[*job]string {
	found := map[*job]string{}
	for _, line := range as(t, "root", `qstat -u '*' | awk 'NR > 2 { print $1, $5 }'`) {
		id, letters, _ := strings.Cut(line, " ")
		if at := slices.IndexFunc(jobs, func(j *job) bool { return j.id == id }); at >= 0 {
			found[jobs[at]] = letters
		}
	}
	return found
}

// settle waits until a pass of the scheduler, with none of the jobs running, has started none. It returns those left.
func settle(t *testing.T, jobs []*job) (left map[*job]string) {
	await.Until(t, "Grid Engine starts no more jobs", func() bool {
		before := states(t, jobs...)
		probe := qsub(t, "bob", "-P probe -q probe.q", "/bin/true")
		await.Until(t, "a later job has run", func() bool { return len(states(t, probe)) == 0 })
		left = states(t, jobs...)
		for j, letters := range before {
			if letters != "qw" || left[j] != "qw" {
				return false
			}
		}
		return true
	})
	return left
}

// answer is what hpcq why says.
type answer struct {
	Outlook, Fix string
	Obstacles    []string
}

func (a answer) String() string { return a.Outlook + ": " + strings.Join(a.Obstacles, "; ") }

// why asks about each job as its owner, after a line of shell.
func why(t *testing.T, jobs []*job, setup string) map[*job]answer {
	t.Helper()
	found := make([]answer, len(jobs))
	var asking errgroup.Group
	asking.SetLimit(8)
	for i, j := range jobs {
		asking.Go(func() error {
			out, err := outputOf(j.user, setup+"\n"+hpcq("why")+"--json "+j.id)
			if err != nil {
				return err
			}
			return json.Unmarshal(out, &found[i])
		})
	}
	if err := asking.Wait(); err != nil {
		t.Fatal(err)
	}
	answers := map[*job]answer{}
	for i, j := range jobs {
		answers[j] = found[i]
	}
	return answers
}
