package gridengine

import (
	"context"
	"regexp"

	"hpcq/parse/gridengine"
	"hpcq/parse/model"
	"hpcq/parse/script"
	"hpcq/scheduler/internal/backend"
)

var _ backend.ScriptForgetter = (*Backend)(nil)

// ForgetsScripts implements backend.ScriptForgetter.
func (b *Backend) ForgetsScripts() {}

// Origin implements backend.Submitter.
func (b *Backend) Origin(ctx context.Context, job *model.Job) (script.Origin, error) {
	detail, err := b.accountingRecord(ctx, job)
	if err != nil {
		return nil, err
	}
	customs, err := b.customs(ctx)
	if err != nil {
		return nil, err
	}
	return gridengine.OriginOf(detail, customs)
}

var newID = regexp.MustCompile(`(?m)^(\d+)(?:\.[\d:-]+)?$`)

// Submit implements backend.Submitter.
func (b *Backend) Submit(ctx context.Context, dir string, command script.Command) (string, error) {
	return b.Runner.Submit(ctx, dir, command, newID)
}
