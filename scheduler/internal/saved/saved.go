// Package saved is the backend for scheduler output that was saved to a file.
package saved

import (
	"context"
	"errors"
	"slices"

	"hpcq/parse"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// Backend answers from what the file holds.
type Backend struct {
	// Suggest spells an hpcq command that reads the same file. It must be set before the Backend is used.
	Suggest func(args ...string) string

	listing model.Listing
	rules   parse.Rules
	picture *parse.Picture
	// These are of the whole text, which may hold other clusters too.
	hasAnyJobs, hasAnyNodes bool
}

// absent is the error for what saved output does not hold.
type absent string

func (a absent) Error() string      { return "saved output holds no " + string(a) }
func (absent) Is(target error) bool { return target == errors.ErrUnsupported }

// Name is the cluster's.
func (b *Backend) Name() string { return b.listing.Cluster }

// Scheduler is the one that printed the output.
func (b *Backend) Scheduler() model.Scheduler { return b.listing.Scheduler }

// Listing is all that was read of the cluster. It must not be changed.
func (b *Backend) Listing() *model.Listing { return &b.listing }

// copyDamage passes on what was amiss in the file.
func (b *Backend) copyDamage(out *model.Listing) {
	out.Unreadable = b.listing.Unreadable
	out.FirstUnreadable = b.listing.FirstUnreadable
	out.Warning = b.listing.Warning
}

// Jobs implements backend.Backend.
func (b *Backend) Jobs(_ context.Context, _ backend.Query, out *model.Listing) error {
	if !b.hasAnyJobs && b.hasAnyNodes {
		return absent("jobs, only nodes; see them with " + b.Suggest("nodes"))
	}
	out.Jobs = slices.Clone(b.listing.Jobs)
	b.copyDamage(out)
	return nil
}

// History implements backend.Backend.
func (b *Backend) History(ctx context.Context, query backend.Query, out *model.Listing) error {
	return b.Jobs(ctx, query, out)
}

// Detail implements backend.Backend.
func (b *Backend) Detail(_ context.Context, job *model.Job) (model.Detail, error) {
	detail, err := backend.DetailOf(job, b.listing.Details)
	if err != nil {
		return model.Detail{Job: job}, nil
	}
	detail.Job = job
	return detail, nil
}

// Aliases implements backend.AliasResolver, for the tasks whose records give their own numbers.
func (b *Backend) Aliases(context.Context, []*model.Job, bool) (map[string]*model.Job, error) {
	parts := map[string]*model.Job{}
	for _, detail := range b.listing.Details {
		if number := detail.OwnNumber(); number != "" && number != detail.Job.Base {
			parts[number] = detail.Job
		}
	}
	return parts, nil
}

// Described lists the jobs that have a detail.
func (b *Backend) Described() []*model.Job {
	jobs := make([]*model.Job, len(b.listing.Details))
	for i, detail := range b.listing.Details {
		jobs[i] = detail.Job
	}
	return jobs
}

// Pasted implements backend.MessageReader.
func (b *Backend) Pasted(job *model.Job) *backend.Pasted {
	hasLooseNodes := b.rules.Book != nil && !b.rules.HasNodes && len(b.listing.Nodes) > 0
	if !b.picture.IsMessage() && !hasLooseNodes {
		return nil
	}
	_, err := backend.DetailOf(job, b.listing.Details)
	hasRecord := err == nil && b.picture.HasRecord(job)
	pasted := &backend.Pasted{
		Remarks: b.picture.Remarks(job), HasDetail: err == nil, HasRecord: hasRecord,
		Nodes: b.listing.Nodes, AreJudged: b.rules.HasNodes && hasRecord,
		HasRules: b.rules.Book != nil, HasOutputOf: b.picture.HasOutputOf,
	}
	for _, name := range job.Queues() {
		if queue, isListed := b.picture.ListedQueue(b.Name(), name); isListed {
			pasted.Queues = append(pasted.Queues, queue)
		}
	}
	return pasted
}

// Nodes implements backend.Backend.
func (b *Backend) Nodes(_ context.Context, out *model.Listing) error {
	if !b.hasAnyNodes {
		return absent("nodes; save the output of sinfo, qhost or pbsnodes -a")
	}
	out.Nodes = b.listing.Nodes
	b.copyDamage(out)
	return nil
}

// Queues implements backend.Backend.
func (*Backend) Queues(context.Context) ([]model.Queue, error) { return nil, absent("queues") }

// Book implements backend.RuleReader.
func (b *Backend) Book(context.Context, string) (rules.Book, error) {
	if b.rules.Book == nil {
		return nil, absent("rules")
	}
	return b.rules.Book, nil
}

// Entries implements backend.RuleReader. A job of which there is only a row in a table has none.
func (b *Backend) Entries(context.Context, backend.Query) ([]rules.Entry, error) {
	entries := slices.Clone(b.rules.Entries)
	for i, entry := range entries {
		entries[i].Job = new(*entry.Job) // the caller stamps it
	}
	return entries, nil
}

// Script implements backend.Backend.
func (*Backend) Script(context.Context, model.Detail) (string, error) { return "", absent("script") }

// Version implements backend.Backend.
func (*Backend) Version(context.Context) (string, error) { return "saved output", nil }

// Plan implements backend.Backend.
func (*Backend) Plan(model.Change, []*model.Job) ([]backend.Step, error) {
	return nil, absent("live jobs")
}

// Do implements backend.Backend.
func (*Backend) Do(context.Context, backend.Step) ([]string, error) { return nil, absent("live jobs") }

// ReadTail implements backend.Files. The paths in saved output are those of another machine.
func (*Backend) ReadTail(context.Context, string, int64, int64) (shell.Chunk, error) {
	return shell.Chunk{}, absent("files")
}

// ReadTails implements backend.Files.
func (*Backend) ReadTails(context.Context, []shell.File, int64) ([]shell.Tail, error) {
	return nil, absent("files")
}

// CheckPath implements backend.Files.
func (*Backend) CheckPath(context.Context, string, bool) (shell.PathReport, error) {
	return shell.PathReport{}, absent("files")
}

// CheckOnNode implements backend.Files.
func (*Backend) CheckOnNode(_ context.Context, node string, _ []string) []model.PathCheck {
	return []model.PathCheck{{Node: node, Status: model.PathUnreachable, Words: absent("live nodes").Error()}}
}

// Pager implements backend.Files.
func (*Backend) Pager(string) []string { return []string{"false"} }
