package views

import (
	"context"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

// queues is each queue's limits and load.
type queues struct {
	sums sums[[]model.Queue, *listing.QueueLoad]
}

func newQueues() *queues {
	v := &queues{}
	v.sums.list = newRoster(listing.QueueKind, export.Queues,
		"name", "state", "cpus_free", "gpus_free", "running", "waiting")
	return v
}

func (v *queues) Info() Info {
	return Info{
		Name: "queues", Title: "Queues", Help: "Queues",
		NeedsEveryone: true,
		NeedsNodes:    true,
		Failures:      v.sums.failures,
	}
}

func (v *queues) Bindings(part.State) []part.Binding {
	own := []part.Binding{{Action: keys.Open, Hint: "its jobs", Run: v.listJobs}, part.Hint(keys.Refresh, "refresh")}
	return append(own, v.sums.list.bindings()...)
}

func (v *queues) Move(by int) { v.sums.list.move(by) }

func (v *queues) Click(s part.State, at part.Point) part.Request {
	return v.sums.list.table.Click(s, at)
}

func (v *queues) Update(s part.State, event part.Event) part.Request {
	return v.sums.update(s, event, v)
}

func (*queues) FetchFacts(ctx context.Context, c *scheduler.Cluster) ([]model.Queue, error) {
	return c.Queues(ctx)
}

func (*queues) AddUp(s scheduler.Snapshot, declared []model.Queue) []*listing.QueueLoad {
	return listing.QueueLoads(declared, s.Nodes, s.Jobs, s.AsOf)
}

func (v *queues) listJobs(s part.State) part.Request {
	queue, ok := v.sums.list.table.Current()
	if !ok {
		return nil
	}
	return listJobsOf(s, "queue:"+queue.Name, queue.Cluster)
}

func (v *queues) Draw(f part.Frame) []string {
	return v.sums.list.draw(f, f.Tables.QueueColumns(), noRowsYet(f))
}
