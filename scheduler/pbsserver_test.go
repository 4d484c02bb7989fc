package scheduler

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/pbs"
	"hpcq/scheduler/internal/shell"
)

// pbsServer stands in for OpenPBS, with the costs and faults that were measured on a real one.
type pbsServer struct {
	shell.Shell
	t       *testing.T
	version string
	manager bool

	mu          sync.Mutex
	jobs        []*pbsRecord
	connections []time.Time
	changes     []string // the commands other than qstat
	listedAt    map[string]time.Time
	oldestCheck time.Duration
	before      func(args []string) // called with the lock held
	down        bool
}

// pbsRecord is a job or a subjob.
type pbsRecord struct {
	*model.Job
	state, holds string
}

func newPBSServer(t *testing.T) *pbsServer {
	return &pbsServer{t: t, version: "23.06.06", listedAt: map[string]time.Time{}, before: func([]string) {}}
}

func (s *pbsServer) submit(id, state, holds string) {
	s.jobs = append(s.jobs, &pbsRecord{Job: pbsJob(id+".s", model.Unknown), state: state, holds: holds})
}

// submitEach takes a format such as "7[%d]".
func (s *pbsServer) submitEach(format string, first, last int) {
	for i := first; i <= last; i++ {
		s.submit(fmt.Sprintf(format, i), "Q", "n")
	}
}

func (s *pbsServer) fleet() *Fleet {
	runner := backend.Runner{Files: shell.Files{Shell: s}}
	at := backend.Host{Runner: runner, Answer: "pbs_version = " + s.version, Contact: "help@example.org"}
	c := &Cluster{Name: "c1", Scheduler: model.PBS, User: "alice", backend: pbs.Kind.Open(at), now: time.Now}
	return &Fleet{hosts: []*host{{name: c.Name, shell: s, clusters: []*Cluster{c}}}}
}

func (s *pbsServer) Run(_ context.Context, cmd shell.Command, read func(io.Reader) error) (shell.Result, error) {
	time.Sleep(20 * time.Millisecond) // on the simulated clock
	s.mu.Lock()
	defer s.mu.Unlock()
	s.before(cmd.Args)
	if s.down {
		return shell.Result{Exit: 255, Stderr: "cannot connect to server"}, read(strings.NewReader(""))
	}
	program := cmd.Args[0]
	ids := slices.DeleteFunc(slices.Clone(cmd.Args), func(arg string) bool { return model.BaseOf(arg) == "" })
	connectsOnce := len(ids) == 0 || slices.Contains(cmd.Args, "-E") || program == "qdel" && s.version >= "22"
	for i := range max(1, len(ids)) {
		if i == 0 || !connectsOnce {
			s.connections = append(s.connections, time.Now())
		}
	}
	if program == "qstat" {
		return shell.Result{}, read(strings.NewReader(s.list(ids)))
	}
	s.changes = append(s.changes, strings.Join(cmd.Args, " "))
	var stderr strings.Builder
	for _, id := range ids {
		stderr.WriteString(s.change(cmd.Args, pbsJob(id, model.Unknown), len(ids) == 1))
	}
	return shell.Result{Stderr: stderr.String()}, read(strings.NewReader(""))
}

func (s *pbsServer) list(ids []string) string {
	named := map[string]bool{}
	for _, id := range ids {
		named[model.BaseOf(id)] = true
	}
	var text strings.Builder
	for _, job := range s.jobs {
		if len(ids) > 0 && !named[job.Base] || job.state == "F" {
			continue
		}
		s.listedAt[job.Base] = time.Now()
		state, substate := job.state, "10"
		if job.holds != "n" {
			substate = "20"
		}
		if job.holds != "n" && job.Shape == model.Single {
			state = "H"
		}
		const format = "Job Id: %s\n    Job_Owner = alice@s\n    job_state = %s\n    queue = q\n    mtime = 100\n" +
			"    stime = 100\n    Hold_Types = %s\n    substate = %s\n\n"
		fmt.Fprintf(&text, format, job.ID, state, job.holds, substate)
	}
	return text.String()
}

// change returns the complaint, if there is one.
func (s *pbsServer) change(args []string, named *model.Job, alone bool) string {
	s.oldestCheck = max(s.oldestCheck, time.Since(s.listedAt[named.Base]))
	lifted := "u"
	if args[1] == "-h" {
		lifted = args[2]
	}
	switch {
	case args[0] == "qdel" && named.InArray() && (!alone || strings.Contains(named.Task, ",")):
		s.t.Errorf("%q can crash the server", args)
	case args[0] != "qdel" && named.InArray():
		return args[0] + ": Invalid request " + named.ID + "\n"
	case lifted != "u" && !s.manager:
		return args[0] + ": Unauthorized Request  " + named.ID + "\n"
	}
	for _, job := range s.jobs {
		switch {
		case !job.Overlaps(named):
		case args[0] == "qdel" && job.InArray():
			job.state = "X"
		case args[0] == "qdel":
			job.state = "F"
		case args[0] == "qhold":
			job.holds = "u"
		case strings.Trim(job.holds, lifted) == "":
			job.holds = "n"
		}
	}
	return ""
}

// busiestMinute is the most connections that were made in any 60 seconds.
func (s *pbsServer) busiestMinute() int {
	most, first := 0, 0
	for last, at := range s.connections {
		for at.Sub(s.connections[first]) > time.Minute {
			first++
		}
		most = max(most, last-first+1)
	}
	return most
}

func (s *pbsServer) count(passes func(*pbsRecord) bool) int {
	return len(slices.DeleteFunc(slices.Clone(s.jobs), func(job *pbsRecord) bool { return !passes(job) }))
}

func numbers(first, last int) []string {
	var all []string
	for i := first; i <= last; i++ {
		all = append(all, strconv.Itoa(i))
	}
	return all
}

// proposeFor goes from ids to a proposal, as a command does.
func proposeFor(t *testing.T, fleet *Fleet, change model.Change, ids ...string) (Proposal, error) {
	t.Helper()
	jobs, err := fleet.Find(t.Context(), ids)
	same(t, "finding", err, nil)
	choices, err := fleet.Choose(t.Context(), jobs)
	same(t, "choosing", err, nil)
	change.OnlyWaiting = true
	return fleet.Propose(change, choices)
}

// tally reads "998 done, 2 refused".
func tally(outcomes []model.Outcome) string {
	counts := map[model.Result]int{}
	for _, outcome := range outcomes {
		counts[outcome.Result] += outcome.Job.Tasks.Or(1)
	}
	var words []string
	for result := range model.NotSent + 1 {
		if counts[result] > 0 {
			words = append(words, fmt.Sprint(counts[result], " ", result))
		}
	}
	return strings.Join(words, ", ")
}
