package backend

import (
	"context"
	"errors"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// CalendarQuery says for whom reservations are listed.
type CalendarQuery struct {
	User string // empty for nobody in particular
}

// ReservationLister is a scheduler that tells of its reservations.
type ReservationLister interface {
	// Calendar takes one request where there are none, and at most three. It counts those that it made.
	Calendar(ctx context.Context, query CalendarQuery) (calendar model.Calendar, requests int, err error)
}

// Calendar asks a ReservationLister.
func Calendar(ctx context.Context, b Backend, query CalendarQuery) (model.Calendar, int, error) {
	if able, ok := b.(ReservationLister); ok {
		return able.Calendar(ctx, query)
	}
	return model.Calendar{}, 0, errors.ErrUnsupported
}

// SubmitLimiter is a scheduler with limits on submission that its Book does not have.
type SubmitLimiter interface {
	// SubmitLimits lists them, for a user or for everyone, in one command.
	SubmitLimits(ctx context.Context, user string) ([]rules.AuditLine, error)
}

// SubmitLimits is empty for a backend that is no SubmitLimiter.
func SubmitLimits(ctx context.Context, b Backend, user string) ([]rules.AuditLine, error) {
	if able, ok := b.(SubmitLimiter); ok {
		return able.SubmitLimits(ctx, user)
	}
	return nil, nil
}

// Lacks is errors.ErrUnsupported in a scheduler's own terms.
type Lacks string

func (l Lacks) Error() string { return string(l) }

// Is makes it errors.ErrUnsupported.
func (Lacks) Is(target error) bool { return target == errors.ErrUnsupported }
