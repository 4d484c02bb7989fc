package scheduler

import (
	"context"
	"errors"
	"fmt"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// LookAtNode lists the GPUs and the user's busiest processes on a running job's first node, as lines of text.
// It runs a command there, so it is for when the user asks. It cannot change how the job ends.
func (c *Cluster) LookAtNode(ctx context.Context, job *model.Job) ([]string, error) {
	looker, canLook := c.backend.(backend.NodeLooker)
	switch {
	case c.ReadOnly != nil:
		return nil, c.ReadOnly
	case !job.IsOneRun():
		return nil, fmt.Errorf("job %s is %s, so it has no node", job.ID, job.State)
	case job.User != c.User:
		return nil, fmt.Errorf("job %s is %s's, and only its owner may run a command on its node", job.ID, job.User)
	case !canLook:
		return nil, errors.New("there is no node to look at from here")
	case !c.looking.CompareAndSwap(false, true):
		return nil, errors.New("the last look at a node is still under way; wait for its answer")
	}
	defer c.looking.Store(false)
	return looker.LookAtNode(ctx, job)
}
