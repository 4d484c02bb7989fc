package gridengine

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"hpcq/parse/gridengine"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// Nodes implements backend.Backend.
func (b *Backend) Nodes(ctx context.Context, out *model.Listing) error {
	briefly, cancel := shell.WithTimeout(ctx, drainLogPatience)
	defer cancel()
	drains, _ := b.loggedDrains(briefly) // without the log, a reason stays what the scheduler shows
	if err := b.hosts(ctx, out); err != nil {
		return err
	}
	addReasons(out.Nodes, b.standingDrains(ctx, drains, out.Nodes))
	return nil
}

func (b *Backend) hosts(ctx context.Context, out *model.Listing) error {
	read := func(r io.Reader) error { return gridengine.ReadHostsXML(r, out) }
	return b.List(ctx, []string{"qhost", "-xml", "-q", "-F"}, out, read)
}

// NodesOf implements backend.NodePicker.
func (b *Backend) NodesOf(ctx context.Context, job *model.Job, out *model.Listing) error {
	hosts := job.Hosts.Names()
	if len(hosts) > backend.MaxNodesNamed {
		return errors.ErrUnsupported
	}
	read := func(r io.Reader) error { return gridengine.ReadHostsXML(r, out) }
	return b.List(ctx, []string{"qhost", "-xml", "-q", "-h", strings.Join(hosts, ",")}, out, read)
}

// Queues implements backend.Backend.
func (b *Backend) Queues(ctx context.Context) ([]model.Queue, error) {
	var hosts model.Listing
	if err := b.hosts(ctx, &hosts); err != nil {
		return nil, err
	}
	queues := queuesOn(hosts.Nodes)
	if len(queues) == 0 {
		return nil, nil
	}
	var names []string
	for _, queue := range queues {
		names = append(names, queue.Name)
	}
	args := []string{"qconf", "-sq", strings.Join(names, ",")}
	limits, err := backend.ReadValue(ctx, b.Runner, args, gridengine.ReadQueueLimits)
	for i := range queues {
		queues[i].Limits = limits[queues[i].Name]
	}
	return queues, err
}

// queuesOn gives each queue the state of its best instance, so that it is up if any of them is.
func queuesOn(nodes []model.Node) []model.Queue {
	var queues []model.Queue
	for _, node := range nodes {
		for _, instance := range node.Instances {
			queue := model.Queue{Name: instance.Queue, State: instance.State, RawState: instance.RawState}
			at := slices.IndexFunc(queues, func(known model.Queue) bool { return known.Name == queue.Name })
			switch {
			case at < 0:
				queues = append(queues, queue)
			case queue.State < queues[at].State:
				queues[at] = queue
			}
		}
	}
	return queues
}
