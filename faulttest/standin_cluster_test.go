package faulttest

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"hpcq/parse/model"
)

// standInPrograms includes those that have no answer, so that none of a real scheduler on this machine is ever run.
var standInPrograms = strings.Fields(`squeue sacct sinfo scontrol scancel sacctmgr sbatch scrontab sdiag sprio srun
	sshare sstat qstat qacct qalter qconf qdel qhold qhost qmod qrls qsub pbsnodes`)

const socketVariable = "FAULTTEST_SOCKET"

// command is a program and its arguments.
type command []string

func (c command) String() string { return strings.Join(c, " ") }

// is reports whether the command has the program, and all the arguments, of a line such as "scontrol hold".
func (c command) is(line string) bool {
	words := strings.Fields(line)
	lacks := func(word string) bool { return !slices.Contains(c, word) }
	return c[0] == words[0] && !slices.ContainsFunc(words, lacks)
}

// reply is what a command prints, and its exit code.
type reply struct {
	Stdout, Stderr string
	Exit           int
}

func refusal(words string) reply { return reply{Stderr: words + "\n", Exit: 1} }

// relay is the whole of a stand-in program: the test's cluster gives the answer.
func relay(program string) {
	conn, err := net.Dial("unix", os.Getenv(socketVariable))
	exitOn(err)
	exitOn(gob.NewEncoder(conn).Encode(append(command{program}, os.Args[1:]...)))
	var answer reply
	exitOn(gob.NewDecoder(conn).Decode(&answer))
	fmt.Print(answer.Stdout)
	fmt.Fprint(os.Stderr, answer.Stderr)
	os.Exit(answer.Exit)
}

// call is one run of a stand-in program.
type call struct {
	command
	answered bool
	gone     bool // its process has ended
}

// cluster is a stand-in scheduler, and the home of the user who runs hpcq on it.
type cluster struct {
	t     *testing.T
	home  string
	user  string
	flags []string // with which hpcq reaches it
	env   []string

	mu      sync.Mutex
	table   table
	calls   []*call
	stalled map[string]chan struct{} // by program; closed when it may answer
}

func slurmCluster(t *testing.T, queue ...job) *cluster { return newCluster(t, model.Slurm, queue) }

func gridEngineCluster(t *testing.T, queue ...job) *cluster {
	return newCluster(t, model.GridEngine, queue)
}

func newCluster(t *testing.T, scheduler model.Scheduler, queue []job) *cluster {
	me, err := user.Current()
	must(t, err)
	// The path of t.TempDir can be too long for a socket.
	home, err := os.MkdirTemp("", "hpcq")
	must(t, err)
	c := &cluster{
		t: t, home: home, user: me.Username, flags: []string{"--scheduler", scheduler.String()},
		table: table{queue: queue}, stalled: map[string]chan struct{}{},
	}
	c.env = []string{
		"HOME=" + home, "USER=" + c.user, "PATH=" + c.searchPath(), "SHELL=/bin/sh", "LANG=C.UTF-8",
		"TERM=xterm-256color", socketVariable + "=" + c.path("socket"),
		"GORACE=atexit_sleep_ms=0", "GOCOVERDIR=" + os.Getenv("GOCOVERDIR"),
	}
	listener, err := net.Listen("unix", c.path("socket"))
	must(t, errors.Join(err, os.Mkdir(c.path("bin"), 0o700)))
	t.Cleanup(func() {
		_ = listener.Close()
		_ = os.RemoveAll(home)
	})
	go c.accept(listener)
	return c
}

func (c *cluster) path(name string) string { return filepath.Join(c.home, name) }

func (c *cluster) searchPath() string { return c.path("bin") + ":" + os.Getenv("PATH") }

func (c *cluster) accept(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go c.serve(conn)
	}
}

func (c *cluster) serve(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	asked := &call{}
	if err := gob.NewDecoder(conn).Decode(&asked.command); err != nil {
		return
	}
	c.mu.Lock()
	c.calls = append(c.calls, asked)
	resumed, stalled := c.stalled[asked.command[0]]
	c.mu.Unlock()
	gone := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		c.mu.Lock()
		defer c.mu.Unlock()
		asked.gone = true
		close(gone)
	}()
	if stalled {
		select {
		case <-resumed:
		case <-gone:
			return
		case <-c.t.Context().Done():
			return
		}
	}
	_ = gob.NewEncoder(conn).Encode(c.answer(asked)) // a command that was killed needs no answer
	<-gone
}

func (c *cluster) answer(asked *call) reply {
	c.mu.Lock()
	defer c.mu.Unlock()
	asked.answered = true
	programs := map[string]func(args []string) reply{
		"squeue": c.squeue, "sacct": c.sacct, "sinfo": c.sinfo, "scontrol": c.scontrol, "scancel": c.scancel,
		"qstat": c.qstat, "qacct": c.qacct,
	}
	program, args := asked.command[0], asked.command[1:]
	if answer := programs[program]; answer != nil {
		return answer(args)
	}
	return refusal(program + ": error: the stand-in has no such command")
}

// edit changes the table between two commands.
func (c *cluster) edit(change func(*table)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.table)
}

// stall keeps a program from answering until resume is called, or the test ends.
func (c *cluster) stall(program string) (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	resumed := make(chan struct{})
	c.stalled[program] = resumed
	return func() { close(resumed) }
}

// callsOf is the calls so far whose command is the line, as command.is takes it.
func (c *cluster) callsOf(line string) []call {
	c.mu.Lock()
	defer c.mu.Unlock()
	var calls []call
	for _, made := range c.calls {
		if made.is(line) {
			calls = append(calls, *made)
		}
	}
	return calls
}

func (c *cluster) unanswered(line string) []call {
	return slices.DeleteFunc(c.callsOf(line), func(made call) bool { return made.answered })
}

// answersMore gives a condition that holds once the command has been answered that many times from now.
func (c *cluster) answersMore(line string, times int) func() bool {
	answers := func() int {
		return len(slices.DeleteFunc(c.callsOf(line), func(made call) bool { return !made.answered }))
	}
	before := answers()
	return func() bool { return answers() >= before+times }
}

// expectNamed checks the ids that all the calls of a command have named.
func (c *cluster) expectNamed(line string, want ...string) {
	c.t.Helper()
	var got []string
	for _, made := range c.callsOf(line) {
		got = append(got, slurmIDsIn(made.command)...)
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		c.t.Errorf("%s named %q, want %q", line, got, want)
	}
}
