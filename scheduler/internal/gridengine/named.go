package gridengine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// jobsNamed lists the jobs of the owners of some, since a listing cannot be narrowed by id, and qstat -j tells
// no state. A job of which only the id is known is looked for among the user's own, and then asked for its owner.
func (b *Backend) jobsNamed(ctx context.Context, query backend.Query, out *model.Listing) error {
	before := *out
	owners := b.likelyOwners(query.Like)
	if err := b.jobsOf(ctx, strings.Join(owners, ","), query, out); err != nil || slices.Contains(owners, everyone) {
		return err
	}
	listed := backend.ByBase(out.Jobs)
	isSettled := func(job *model.Job) bool { return job.User != "" || listed[job.Base] != nil }
	missing := slices.DeleteFunc(slices.Clone(query.Like), isSettled)
	if len(missing) == 0 {
		return nil
	}
	described, err := b.describe(ctx, missing)
	lacksOwner := func(job *model.Job) bool { return job.User == "" }
	if err != nil || described.Unreadable > 0 || slices.ContainsFunc(described.Jobs, lacksOwner) {
		*out = before
		return b.jobsOf(ctx, everyone, query, out)
	}
	out.Details = described.Details
	isListed := func(owner string) bool { return slices.Contains(owners, owner) }
	others := slices.DeleteFunc(b.likelyOwners(described.Jobs), isListed)
	if len(others) == 0 {
		return nil
	}
	return b.jobsOf(ctx, strings.Join(others, ","), query, out)
}

func (b *Backend) likelyOwners(jobs []*model.Job) []string {
	owners := make([]string, len(jobs))
	for i, job := range jobs {
		owners[i] = cmp.Or(job.User, b.user, everyone)
	}
	slices.Sort(owners)
	return slices.Compact(owners)
}
