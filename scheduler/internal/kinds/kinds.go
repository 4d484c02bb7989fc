// Package kinds lists the schedulers that hpcq has a backend for.
package kinds

import (
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/gridengine"
	"hpcq/scheduler/internal/pbs"
	"hpcq/scheduler/internal/slurm"
)

// All is in the order in which a host's clusters are listed.
// Of those that share a program, the last is assumed when nothing tells them apart.
var All = []backend.Kind{
	slurm.Kind,
	gridengine.Kind,
	pbs.Kind,
	pbs.TorqueKind,
}

// Of is the kind of a scheduler. For none, it is one that reads no id.
func Of(scheduler model.Scheduler) backend.Kind {
	for _, kind := range All {
		if kind.Scheduler == scheduler {
			return kind
		}
	}
	return backend.Kind{SplitID: func(string, *model.Job) bool { return false }}
}
