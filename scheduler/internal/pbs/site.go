package pbs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
)

func (b *Backend) scheduler() model.Scheduler {
	if b.torque {
		return model.Torque
	}
	return model.PBS
}

// commandToPrint is that for one part of the site, as it binds a user.
func (b *Backend) commandToPrint(part pbs.Part, user string) []string {
	either := func(forPBS, forTorque []string) []string {
		if b.torque {
			return forTorque
		}
		return forPBS
	}
	switch part {
	case pbs.ServerPart:
		return []string{"qstat", "-B", "-f"}
	case pbs.QueuesPart:
		return either([]string{"qstat", "-Q", "-f", "-w"}, []string{"qstat", "-Q", "-f"})
	case pbs.NodesPart:
		return either([]string{"pbsnodes", "-av"}, []string{"pbsnodes", "-x"})
	case pbs.ReservationsPart:
		return []string{"pbs_rstat", "-f"}
	case pbs.JobsPart:
		return either(ofUser([]string{"qstat", "-f", "-w", "-t"}, user), []string{"qstat", "-t", "-x"})
	case pbs.GroupsPart:
		return []string{"id", "-Gn", "--", user}
	}
	return []string{"uname", "-n"}
}

// unlessNoNodes forgives pbsnodes a server that has none, as one in a cloud does while it is idle.
func unlessNoNodes(err error) error {
	if backend.Said(err, "Server has no node list", "No nodes found") {
		return nil
	}
	return err
}

// Nodes implements backend.Backend.
func (b *Backend) Nodes(ctx context.Context, out *model.Listing) error {
	return pbs.ListNodes(b.scheduler(), func(part pbs.Part, parse func(io.Reader) error) error {
		warning, err := b.readPart(ctx, part, "", parse)
		out.Warning = cmp.Or(out.Warning, warning)
		return err
	}, out)
}

// NodesOf implements backend.NodePicker.
func (b *Backend) NodesOf(ctx context.Context, job *model.Job, out *model.Listing) error {
	names := slices.Compact(slices.Sorted(slices.Values(job.Places())))
	switch {
	case b.torque && len(names) == 1:
		read := func(r io.Reader) error { return pbs.ReadXML(r, pbs.Options{Zone: time.UTC}, out) }
		return b.List(ctx, []string{"pbsnodes", "-x", names[0]}, out, read)
	case b.torque || len(names) > backend.MaxNodesNamed:
		return errors.ErrUnsupported
	}
	read := func(r io.Reader) error { return pbs.ReadNodes(r, time.UTC, out) }
	return b.List(ctx, append([]string{"pbsnodes", "-v"}, names...), out, read)
}

// readPart takes no output that comes with a complaint for an empty answer.
func (b *Backend) readPart(
	ctx context.Context, part pbs.Part, user string, parse func(io.Reader) error,
) (warning string, err error) {
	args := b.commandToPrint(part, user)
	var printed countingReader
	stderr, err := b.Read(ctx, args, func(r io.Reader) error {
		printed.Reader = r
		return parse(&printed)
	})
	if err == nil {
		err = backend.FailureIn(args[0], stderr, printed.bytes == 0)
	}
	if err != nil {
		return "", unlessNoNodes(err)
	}
	return backend.OneLine(stderr), nil
}

type countingReader struct {
	io.Reader
	bytes int
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += n
	return n, err
}

// Queues implements backend.Backend.
func (b *Backend) Queues(ctx context.Context) ([]model.Queue, error) {
	return backend.ReadValue(ctx, b.Runner, b.commandToPrint(pbs.QueuesPart, ""), pbs.ReadQueues)
}

// Secrets implements backend.PrivacyChecker. One setting hides both the jobs that are live and those that have ended.
func (b *Backend) Secrets(ctx context.Context, user string, subject model.Subject) (backend.Secrets, error) {
	if subject != model.OthersJobs && subject != model.OthersHistory {
		return nil, errors.ErrUnsupported
	}
	hides, err := pbs.HidesOthers(user, func(part pbs.Part, parse func(io.Reader) error) error {
		_, err := b.readPart(ctx, part, user, parse)
		return err
	})
	return backend.Secrets{model.OthersJobs: hides, model.OthersHistory: hides}, err
}

// Book implements backend.RuleReader.
func (b *Backend) Book(ctx context.Context, user string) (rules.Book, error) {
	return pbs.ReadBook(b.scheduler(), user, func(part pbs.Part, parse func(io.Reader) error) error {
		_, err := b.readPart(ctx, part, user, parse)
		return err
	})
}

// Entries implements backend.RuleReader.
func (b *Backend) Entries(ctx context.Context, query backend.Query) ([]rules.Entry, error) {
	user := cmp.Or(query.User, backend.Owner(query.Like))
	if query.Started && user == "" && !b.torque {
		return b.startedEntries(ctx)
	}
	return b.entries(ctx, b.commandToPrint(pbs.JobsPart, user), &model.Listing{Scheduler: b.scheduler()})
}

// startedEntries adds to what qstat takes for running the jobs that are exiting, or suspended by a user's activity.
func (b *Backend) startedEntries(ctx context.Context) ([]rules.Entry, error) {
	list := func(selection ...string) ([]rules.Entry, error) {
		args := append(b.commandToPrint(pbs.JobsPart, ""), selection...)
		return b.entries(ctx, args, &model.Listing{Scheduler: b.scheduler()})
	}
	entries, err := list("-r")
	if err != nil {
		return entries, err
	}
	ids, err := b.qselect(ctx, "-T", "-s", "EU")
	if err != nil || len(ids) > maxSelected {
		return list()
	}
	listed := map[string]bool{}
	for _, entry := range entries {
		listed[entry.Job.ID] = true
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return listed[id] })
	if len(ids) == 0 {
		return entries, nil
	}
	others, err := list(append([]string{"-E"}, ids...)...)
	return append(entries, others...), unlessGone(err)
}

// Census implements backend.CensusTaker.
func (b *Backend) Census(ctx context.Context, out *model.Listing) ([]rules.Entry, error) {
	return b.entries(ctx, b.commandToPrint(pbs.JobsPart, ""), out)
}

func (b *Backend) entries(ctx context.Context, args []string, out *model.Listing) (entries []rules.Entry, err error) {
	err = b.List(ctx, args, out, func(r io.Reader) (err error) {
		entries, err = pbs.ReadEntries(r, b.scheduler(), out)
		return err
	})
	return entries, err
}
