package pbs

import (
	"context"
	"io"
	"regexp"

	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/parse/script"
	"hpcq/scheduler/internal/backend"
)

var _ backend.Submitter = (*Backend)(nil)

// Origin implements backend.Submitter. An array's parent has all of its submission; Torque's tasks have theirs.
func (b *Backend) Origin(ctx context.Context, job *model.Job) (script.Origin, error) {
	ask := func(scheduler model.Scheduler, args ...string) (script.Origin, error) {
		read := func(r io.Reader) (script.Origin, error) { return pbs.ReadOrigin(r, scheduler) }
		return backend.ReadValue(ctx, b.Runner, append([]string{"qstat"}, args...), read)
	}
	if b.torque {
		return ask(model.Torque, "-x", job.ID)
	}
	origin, err := ask(model.PBS, "-x", "-f", "-w", job.Whole().ID)
	if backend.Said(err, noHistory) {
		return ask(model.PBS, "-f", "-w", job.Whole().ID)
	}
	return origin, err
}

var newID = regexp.MustCompile(`(?m)^(\d+(?:\[\])?(?:\.\S+)?)$`)

// Submit implements backend.Submitter.
func (b *Backend) Submit(ctx context.Context, dir string, command script.Command) (string, error) {
	return b.Runner.Submit(ctx, dir, command, newID)
}
