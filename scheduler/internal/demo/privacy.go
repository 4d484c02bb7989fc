package demo

import (
	"context"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Secrets implements backend.PrivacyChecker. The small cluster stands in for a site that shows the user only some
// of the others' jobs. The large one hides none, since why its room is idle would then be unknown.
func (b *Backend) Secrets(context.Context, string, model.Subject) (backend.Secrets, error) {
	isPrivate := b.Scheduler == model.GridEngine
	return backend.Secrets{
		model.OthersJobs:         isPrivate,
		model.OthersHistory:      isPrivate,
		model.OthersUsage:        false,
		model.OthersReservations: false,
	}, nil
}
