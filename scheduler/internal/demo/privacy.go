package demo

import (
	"context"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Secrets implements backend.PrivacyChecker. The Slurm cluster has PrivateData=jobs, and the user coordinates the
// accounts of everyone who is simulated. So the demo has a crowd to show, and says that there may be more.
func (b *Backend) Secrets(context.Context, string, model.Subject) (backend.Secrets, error) {
	isPrivate := b.Scheduler == model.Slurm
	return backend.Secrets{
		model.OthersJobs:         isPrivate,
		model.OthersHistory:      isPrivate,
		model.OthersUsage:        false,
		model.OthersReservations: false,
	}, nil
}
