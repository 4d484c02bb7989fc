// Package pbs is the backend for OpenPBS, PBS Professional and Torque.
package pbs

import (
	"context"
	"io"
	"regexp"
	"strings"
	"time"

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
	Flags: backend.Flags{
		Time: "-l walltime=%s", GPUs: "ngpus=%d in its select", Memory: "mem=%sB", Array: "-J %s",
		WorkDir: "cd", Output: "-o", OneSpanAtATime: true,
	},
	SplitID: pbs.SplitID,
	Open:    func(host backend.Host) backend.Backend { return New(host.Runner, model.PBS) },
}

// TorqueKind declares Torque.
var TorqueKind = backend.Kind{
	Scheduler: model.Torque,
	Signs:     backend.Signs{Program: "qstat", Question: "--version", Answer: regexp.MustCompile(`(?i)^version:`)},
	Flags: backend.Flags{
		Time: "-l walltime=%s", GPUs: "gpus=%d in its nodes", Memory: "-l mem=%sB", Array: "-t %s",
		WorkDir: "-d", Output: "-o",
	},
	SplitID: pbs.SplitID,
	Open:    func(host backend.Host) backend.Backend { return New(host.Runner, model.Torque) },
}

// Backend talks to one PBS or Torque server.
type Backend struct {
	backend.Runner
	torque bool
}

// New returns a backend for model.PBS or model.Torque.
func New(runner backend.Runner, scheduler model.Scheduler) *Backend {
	runner.Env = []string{"TZ=UTC"}
	return &Backend{Runner: runner, torque: scheduler == model.Torque}
}

// Nodes implements backend.Backend.
func (b *Backend) Nodes(ctx context.Context, out *model.Listing) error {
	if b.torque {
		read := func(r io.Reader) error { return pbs.ReadXML(r, pbs.Options{Zone: time.UTC}, out) }
		return b.List(ctx, []string{"pbsnodes", "-x"}, out, read)
	}
	read := func(r io.Reader) error { return pbs.ReadNodes(r, time.UTC, out) }
	return b.List(ctx, []string{"pbsnodes", "-av"}, out, read)
}

// Queues implements backend.Backend.
func (b *Backend) Queues(ctx context.Context) ([]model.Queue, error) {
	args := []string{"qstat", "-Q", "-f"}
	if !b.torque {
		args = append(args, "-w")
	}
	return backend.ReadValue(ctx, b.Runner, args, pbs.ReadQueues)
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
