package detail

import (
	"context"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/jobkeys"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// Tree shows what a job waits for and what waits for it. It follows the polls, and asks a cluster only when it is
// opened or refreshed.
type Tree struct {
	named *model.Job // as it was opened
	job   *model.Job // as the last poll has it

	asking    part.Serial
	relatives scheduler.Relatives
	asked     time.Time // zero until the cluster has answered

	laying    part.Latest
	isLaidOut bool
	outdates  bool // some of its jobs are not in the poll
	rows      []listing.TreeRow
	cursor    widget.Cursor
	table     listing.Table[listing.TreeRow]
}

// OpenTree is the request for the tree of a row's job. The row may be missing.
func OpenTree(s part.State, row listing.Row) part.Request {
	switch {
	case row.Job == nil:
		return nil
	case row.Workflow() != nil:
		return jobkeys.ChooseOne(s, row)
	}
	return part.Open{Pane: &Tree{named: row.Job, job: row.Job}}
}

// Bindings implements part.Part. None acts on a job, since the rows need not be the poll's.
func (t *Tree) Bindings(part.State) []part.Binding {
	return []part.Binding{
		part.Hint(keys.Back, "back"),
		{Action: keys.Open, Hint: "open", Run: t.openCurrent},
		{Action: keys.Dependencies, Hint: "its tree", Run: t.turnToCurrent},
		part.Hint(keys.Refresh, "refresh"),
	}
}

// current is nil if the tree has no rows.
func (t *Tree) current() *model.Job {
	if t.cursor.At >= len(t.rows) {
		return nil
	}
	return t.rows[t.cursor.At].Link.Job
}

func (t *Tree) openCurrent(s part.State) part.Request {
	job := t.current()
	switch {
	case job == nil:
		return nil
	case job.User == "":
		return part.Warn("nothing more is known of job " + job.ID)
	}
	row, isPolled := s.Poll.Index.Row(job)
	if !isPolled {
		row = listing.Row{Job: job}
	}
	return part.Open{Pane: New(s, row, Why, isPolled)}
}

func (t *Tree) turnToCurrent(s part.State) part.Request {
	job := t.current()
	if job != nil && job.User == "" {
		return part.Warn("nothing more is known of job " + job.ID)
	}
	return OpenTree(s, listing.Row{Job: job})
}

// Move implements part.Part. The cursor stops only on a job.
func (t *Tree) Move(by int) {
	t.cursor.Move(by, len(t.rows))
	direction := 1
	if by < 0 {
		direction = -1
	}
	for _, step := range []int{direction, -direction} {
		for at := t.cursor.At; at >= 0 && at < len(t.rows); at += step {
			if t.rows[at].Link.Job != nil {
				t.cursor.At = at
				return
			}
		}
	}
}

// Click implements part.Clickable.
func (t *Tree) Click(_ part.State, at part.Point) part.Request {
	return t.cursor.Click(at, len(t.rows))
}

// Update implements part.Pane.
func (t *Tree) Update(s part.State, event part.Event) part.Request {
	if event == part.Polled {
		return t.layOut(s)
	}
	job, poll := t.named, t.poll(s)
	return t.asking.Fetch(func(ctx context.Context) part.Finish {
		relatives := poll.Cluster.Relatives(ctx, job, poll)
		return func(s part.State) part.Request {
			t.relatives, t.asked = relatives, s.Now
			return t.layOut(s)
		}
	})
}

// poll is the last of the job's cluster.
func (t *Tree) poll(s part.State) scheduler.Snapshot {
	at := slices.IndexFunc(s.Snapshots, func(poll scheduler.Snapshot) bool { return poll.Name == t.job.Cluster })
	if at < 0 {
		return scheduler.Snapshot{Cluster: s.Fleet.Cluster(t.job.Cluster)}
	}
	return s.Snapshots[at]
}

func (t *Tree) layOut(s part.State) part.Request {
	if t.asked.IsZero() {
		return nil
	}
	job, poll, relatives := t.named, t.poll(s), t.relatives
	return t.laying.Compute(func(context.Context) part.Finish {
		tree, outdates := relatives.Tree(job, poll), relatives.Outdates(poll)
		rows := listing.TreeRows(tree)
		return func(part.State) part.Request {
			t.job, t.outdates, t.isLaidOut = tree.Job, outdates, true
			t.setRows(rows)
			return nil
		}
	})
}

// setRows keeps the cursor on its job.
func (t *Tree) setRows(rows []listing.TreeRow) {
	before := t.current()
	isSame := func(row listing.TreeRow) bool {
		return before != nil && row.Link.Job != nil && row.Link.Job.Base == before.Base
	}
	hasStayed := t.cursor.At < len(rows) && isSame(rows[t.cursor.At])
	if at := slices.IndexFunc(rows, isSame); at >= 0 && !hasStayed {
		t.cursor.At = at
	}
	t.rows = rows
	t.table.Forget()
	t.Move(0)
}

// Close implements part.Closer.
func (t *Tree) Close() {
	t.asking.Drop()
	t.laying.Drop()
}
