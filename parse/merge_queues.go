package parse

import (
	"errors"
	"slices"

	"hpcq/internal/lazy"
	"hpcq/parse/gridengine"
	"hpcq/parse/internal/message"
	"hpcq/parse/model"
)

// selectsQueues matches a command that leaves some of Grid Engine's queue instances out.
var selectsQueues = lazy.Compile(`\||\s-(qs|l|h|ne)\b|qstat.*\s-q\b`)

// weighQueues holds Grid Engine's waiting jobs against the queues that other blocks list, unless those show only some.
func weighQueues(parts []message.Part, out *model.Listing) error {
	var summaries []string
	hasInstances := func(node model.Node) bool { return len(node.Instances) > 0 }
	listsQueues, listsAll := false, true
	for _, part := range parts {
		isSummary := part.Name == gridengine.SummaryName
		if isSummary {
			summaries = append(summaries, part.Text)
		}
		isOfGridEngine := part.Listing.Scheduler == model.GridEngine
		if isSummary || isOfGridEngine && slices.ContainsFunc(part.Listing.Nodes, hasInstances) {
			listsQueues = true
			listsAll = listsAll && !isExcerpt(part) && !selectsQueues.MatchString(part.Command)
		}
	}
	if len(summaries) > 0 && len(summaries) == len(parts) {
		return errors.New("this is a summary of queues, with no jobs or nodes; " +
			"save the output of qstat -f -u '*' instead")
	}
	if listsQueues && listsAll && len(parts) > 1 {
		gridengine.ExplainWaits(out, summaries)
	}
	return nil
}

// ListedQueue is what the tables of nodes say of a queue. It is not found if they differ, as they may for two queues
// whose names were cut to the same.
func (p *Picture) ListedQueue(cluster, name string) (queue model.ListedQueue, found bool) {
	for _, part := range p.Message.Parts {
		for _, listed := range part.Listing.Queues {
			if listed.Cluster != cluster || listed.Name != name {
				continue
			}
			if found && listed != queue {
				return model.ListedQueue{}, false
			}
			queue, found = listed, true
		}
	}
	return queue, found
}
