// Package pbs is the backend for OpenPBS, PBS Professional and Torque.
package pbs

import (
	"context"
	"io"
	"regexp"
	"strings"
	"sync/atomic"

	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/scheduler/internal/backend"
)

// Kind declares OpenPBS and PBS Professional.
var Kind = backend.Kind{
	Scheduler: model.PBS,
	Signs: backend.Signs{
		Program:    "qstat",
		Question:   "--version",
		Answer:     regexp.MustCompile(`pbs_version`),
		Companions: []string{"pbs_rstat"},
	},
	Questions: backend.Questions{
		Record: "qstat -f %s", Ending: "qstat -xf %s", Fate: "qstat -xf %s",
		Nodes: "pbsnodes -av", Queues: "qstat -Qf", Limits: "qstat -Qf",
	},
	Flags: backend.Flags{
		Time: "-l walltime=%s", GPUs: "ngpus=%d in its select", Memory: "mem=%sB", Array: "-J %s",
		WorkDir: "cd", Output: "-o", Probe: "qstat -f %s", OneSpanAtATime: true, NoSingleIndex: true,
		OtherMemory: "%s=%sB", Shell: "-S", OneCPU: "ncpus=1 in its select",
	},
	SplitID:         pbs.SplitID,
	SameServer:      pbs.SameServer,
	Open:            func(host backend.Host) backend.Backend { return open(host, model.PBS) },
	Scripts:         backend.Scripts{Read: pbs.ReadScript},
	Keeping:         keeping,
	ExtendsRunning:  true,
	ShowsAllOrOwn:   true,
	TakesMovedJobs:  true,
	FateOfDependent: fateOfDependent,
	Logs: backend.Logs{
		Sign:  regexp.MustCompile(`=>> PBS: |/mom_priv/jobs/`),
		Tasks: "ncpus and mpiprocs in its select", StartHere: "cd $PBS_O_WORKDIR",
	},
}

// TorqueKind declares Torque.
var TorqueKind = backend.Kind{
	Scheduler: model.Torque,
	Signs:     backend.Signs{Program: "qstat", Question: "--version", Answer: regexp.MustCompile(`(?i)^version:`)},
	Questions: backend.Questions{
		Record: "qstat -f %s", Ending: "tracejob -n 7 %s", Fate: "qstat -f %s",
		Nodes: "checkjob %s", Queues: "checkjob %s", Limits: "checkjob %s",
	},
	Flags: backend.Flags{
		Time: "-l walltime=%s", GPUs: "gpus=%d in its nodes", Memory: "-l mem=%sB", Array: "-t %s",
		WorkDir: "-d", Output: "-o", Probe: "qstat -f %s", OtherMemory: "-l %s=%sB", MemoryIsPerJob: true,
		Shell: "-S", OneCPU: "ppn=1 in its nodes",
	},
	SplitID:        pbs.SplitID,
	SameServer:     pbs.SameServer,
	Open:           func(host backend.Host) backend.Backend { return open(host, model.Torque) },
	Scripts:        backend.Scripts{Read: pbs.ReadTorqueScript},
	Keeping:        keeping,
	ExtendsRunning: true,
	ShowsAllOrOwn:  true,
	TakesMovedJobs: true,
	Logs:           backend.Logs{Tasks: "ppn in its nodes", StartHere: "cd $PBS_O_WORKDIR"},
}

// Backend talks to one PBS or Torque server.
type Backend struct {
	backend.Runner
	torque       bool
	deletesLists bool
	admins       string
	user         string
	pacer        *backend.Pacer
	// homeServer is what ends the ids that the server is known to answer for.
	homeServer atomic.Pointer[string]
}

// New returns a backend for model.PBS or model.Torque, of an unknown version.
func New(runner backend.Runner, scheduler model.Scheduler) *Backend {
	return open(backend.Host{Runner: runner}, scheduler)
}

func open(host backend.Host, scheduler model.Scheduler) *Backend {
	b := &Backend{
		Runner:       host.Runner,
		torque:       scheduler == model.Torque,
		deletesLists: deletesLists(host.Answer),
		admins:       backend.Admins(host.Contact),
		user:         host.User,
		pacer:        backend.NewPacer(),
	}
	b.Env = []string{"TZ=UTC"}
	b.Shell = pacedShell{host.Runner.Shell, b}
	return b
}

// Version implements backend.Backend. Torque answers on stderr.
func (b *Backend) Version(ctx context.Context) (string, error) {
	var out []byte
	stderr, err := b.Read(ctx, []string{"qstat", "--version"}, func(r io.Reader) (err error) {
		out, err = io.ReadAll(io.LimitReader(r, 4096))
		return err
	})
	version, _, _ := strings.Cut(string(out)+stderr, "\n")
	return version, err
}
