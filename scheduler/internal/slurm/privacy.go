package slurm

import (
	"context"
	"io"

	"hpcq/parse/model"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/backend"
)

// Secrets implements backend.PrivacyChecker. The controller and the database each have a PrivateData of their own.
func (b *Backend) Secrets(ctx context.Context, user string, subject model.Subject) (backend.Secrets, error) {
	if user == "root" {
		return backend.Secrets{subject: false}, nil
	}
	args, read := b.args("scontrol", "show", "config"), slurm.ReadControllerPrivacy
	subjects := []model.Subject{model.OthersJobs, model.OthersUsage, model.OthersReservations}
	if subject == model.OthersHistory {
		args, read = []string{"sacctmgr", "show", "config"}, slurm.ReadDatabasePrivacy
		subjects = []model.Subject{model.OthersHistory}
	}
	privacy, err := backend.ReadValue(ctx, b.Runner, args, read)
	if err != nil {
		return nil, err
	}
	isOperator := false
	if privacy.Hides(subject, user) {
		isOperator, err = b.isOperator(ctx, user)
	}
	secrets := backend.Secrets{}
	for _, other := range subjects {
		// Unless it is known whether the user is an operator, only what nobody is denied is settled.
		if privacy.Hides(subject, user) || !privacy.Hides(other, user) {
			secrets[other] = privacy.Hides(other, user) && !isOperator
		}
	}
	return secrets, err
}

func (b *Backend) isOperator(ctx context.Context, user string) (bool, error) {
	args := b.args("scontrol", "show", "assoc_mgr", "flags=users", "users="+user)
	return backend.ReadValue(ctx, b.Runner, args, func(r io.Reader) (bool, error) {
		return slurm.ReadIsOperator(r, user)
	})
}
