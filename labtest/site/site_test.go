//go:build lab

package site

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"hpcq/internal/await"
)

const siteScript = "../../testdata/lab/site"

var binary string

func TestMain(m *testing.M) {
	await.Patience = 4 * time.Minute
	// The site shares /tmp, whatever TMPDIR is.
	folder, err := os.MkdirTemp("/tmp", "hpcq-sitetest")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	binary = filepath.Join(folder, "hpcq")
	const prepare = `"$2" as root 'scontrol ping' || { echo "the site is not up; as root, run $2 up"; exit 1; }
		chmod 755 "$1"; CGO_ENABLED=0 go build -buildvcs=false -o "$1/hpcq" ../..`
	code := 1
	if out, err := exec.Command("sh", "-ec", prepare, "sh", folder, siteScript).CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "preparing the site: %v\n%s", err, out)
	} else {
		code = m.Run()
	}
	_ = os.RemoveAll(folder)
	os.Exit(code)
}

// as runs a script that must succeed as one of the site's users, and returns the lines that it printed.
func as(t *testing.T, user, script string) []string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(siteScript, "as", user, "set -e; export HPCQ_CACHE=off; "+script)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("as %s, %.300s: %v\n%s%s", user, script, err, out, stderr.String())
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
}

// seed empties the site and seeds it, now and again when the test ends.
func seed(t *testing.T) {
	t.Helper()
	reseed(t)
	t.Cleanup(func() { reseed(t) })
}

func emptyQueue(t *testing.T) {
	t.Helper()
	as(t, "root", `for user in alice bob carol; do scancel -Q -u $user; done`)
	await.Until(t, "the queue is empty", func() bool { return len(as(t, "root", "squeue -h")) == 0 })
}

func reseed(t *testing.T) {
	t.Helper()
	emptyQueue(t)
	as(t, "root", "sacctmgr -i modify account chem set RawUsage=0")
	endReservations(t)
	if out, err := exec.Command(siteScript, "seed").CombinedOutput(); err != nil {
		t.Fatalf("seeding: %v\n%s", err, out)
	}
}

func endReservations(t *testing.T) {
	as(t, "root", `for name in $(scontrol -o show reservation | grep -oP '^ReservationName=\K\S+'); do
		scontrol delete reservation=$name; done`)
}

// letTimePass does what the hours would: the seeded jobs and the reservations end, and every start time comes.
func letTimePass(t *testing.T, jobs []*job) {
	as(t, "root", `squeue -h -o '%F %k' | awk '$2 == "runs" || $2 == "waits" { print $1 }' |
		sort -u | xargs -r scancel`)
	endReservations(t)
	// scontrol makes the change, and then complains of a job that its partition cannot run.
	as(t, "root", "for id in "+idsOf(jobs, " ")+"; do scontrol update JobId=$id StartTime=now || true; done")
	early := as(t, "root", `SLURM_TIME_FORMAT=%s squeue -h -n drawn -O JobID,EligibleTime |
		awk -v now=$(date +%s) '$2 + 0 > now'`)
	if len(early) > 0 {
		t.Fatalf("some jobs still have a start time: %q", early)
	}
}

// settle waits until nothing runs, and the backfill scheduler has had several turns and started nothing.
func settle(t *testing.T) {
	const quietCycles = 3
	var lastQueue string
	var since int
	await.Until(t, "Slurm starts no more jobs", func() bool {
		// The backfill scheduler skips its turn unless something has changed.
		lines := as(t, "root", `scontrol update PartitionName=batch Hidden=NO
			sdiag | awk '/^Backfilling stats/ { b = 1 } b && /Total cycles/ { print $3 }'; squeue -h -S i -o '%i %t'`)
		cycles, _ := strconv.Atoi(lines[0])
		queue := strings.Join(lines[1:], "\n")
		if isBusy := strings.Count(queue, " PD") < len(lines)-1; isBusy || queue != lastQueue {
			lastQueue = queue
			since = cycles
		}
		return cycles >= since+quietCycles || queue == ""
	})
}

type job struct {
	id, user, options string
}

func (j *job) String() string { return fmt.Sprintf("job %s of %s (%s)", j.id, j.user, j.options) }

func idsOf(jobs []*job, separator string) string {
	ids := make([]string, len(jobs))
	for i, j := range jobs {
		ids[i] = j.id
	}
	return strings.Join(ids, separator)
}

// waiting is Slurm's reason for each job that is still pending.
func waiting(t *testing.T) map[string]string {
	reasons := map[string]string{}
	for _, line := range as(t, "root", `squeue -h -t PD -o '%i %r'`) {
		id, reason, _ := strings.Cut(line, " ")
		reasons[id] = reason
	}
	return reasons
}

// answer is what hpcq why says.
type answer struct {
	Outlook, Summary, Fix string
	Obstacles             []string
}

func (a answer) String() string { return a.Outlook + ": " + strings.Join(a.Obstacles, "; ") }

// why asks about each job as its owner.
func why(t *testing.T, jobs []*job) map[*job]answer {
	t.Helper()
	byUser := map[string][]*job{}
	for _, j := range jobs {
		byUser[j.user] = append(byUser[j.user], j)
	}
	answers := map[*job]answer{}
	for user, own := range byUser {
		lines := as(t, user, "for id in "+idsOf(own, " ")+"; do "+binary+" why --json $id; done")
		for i, j := range own {
			var found answer
			if err := json.Unmarshal([]byte(lines[i]), &found); err != nil {
				t.Fatalf("%s: %v in %s", j, err, lines[i])
			}
			answers[j] = found
		}
	}
	return answers
}
