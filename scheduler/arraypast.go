package scheduler

import (
	"context"
	"errors"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/progress"
)

// Nobody has asked for an ArrayPast, so accounting is spared an array of which more tasks than this have no outcome.
const maxUnaskedRecords = 20_000

// ArrayPast is what is known of an array beyond its rows in the queue, which forgets ended tasks.
// Its methods leave it unchanged. The zero ArrayPast knows nothing.
type ArrayPast struct {
	past      progress.Past
	hasExtent bool // it has been asked for, and does not change
	noHistory bool
}

// Following takes in a poll's rows of the array, and gives its progress, or nil if that cannot be told.
// It runs no command. parts must be all that the queue lists of the array.
func (a ArrayPast) Following(parts []*model.Job, now model.Time) (ArrayPast, *model.Progress) {
	a.past = a.past.WithRows(parts)
	measured, isKnown := a.past.Measure(parts, now)
	if !isKnown {
		return a, nil
	}
	return a, &measured
}

// Lacks reports whether the cluster may have more to tell than the progress shows.
func (a ArrayPast) Lacks(measured model.Progress) bool {
	lacksOutcomes := measured.Unrecorded > 0 || !measured.HasTotal
	return !a.hasExtent || lacksOutcomes && !a.noHistory && measured.Unrecorded <= maxUnaskedRecords
}

// ReadArrayPast asks for what is lacking: the array's extent once, and its records if some outcome is not known.
// What cannot be read is left unknown.
func (c *Cluster) ReadArrayPast(ctx context.Context, known ArrayPast, parts []*model.Job) ArrayPast {
	array, _ := model.Summarize(parts)
	if !known.hasExtent {
		extents, err := backend.Extents(ctx, c.backend, []*model.Job{array})
		known.past = known.past.WithExtent(array, extents[array.Base])
		known.hasExtent = err == nil || errors.Is(err, errors.ErrUnsupported)
	}
	measured, isKnown := known.past.Measure(parts, c.Now())
	if !isKnown || !known.Lacks(measured) {
		return known
	}
	records, err := c.ended(ctx, backend.Query{User: array.User, Like: []*model.Job{array}})
	known.noHistory = errors.Is(err, ErrNoHistory)
	if err == nil {
		known.past = known.past.WithRecords(array, records)
	}
	return known
}
