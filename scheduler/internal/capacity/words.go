package capacity

import (
	"fmt"
	"strconv"
	"strings"

	"hpcq/parse/model"
)

// Phrase words a shortfall. subject leads it where it tells what the job needs, as in "it needs 4 GPUs on a node".
func (s Shortfall) Phrase(subject string) string {
	free := ""
	if s.OfFree {
		free = "free "
	}
	if subject != "" {
		subject += " "
	}
	switch s.Obstacle {
	case NoNodes:
		return "the queue has no nodes"
	case NotTogether:
		return fmt.Sprintf("no one node has all that it needs %sat once", free)
	case TooFewNodes:
		return fmt.Sprintf("%sneeds %d nodes with enough %sresources, and there are %d",
			subject, s.NodesWanted, free, s.NodesFitting)
	}
	var clauses []string
	for _, lack := range s.Lacks {
		clauses = append(clauses, fmt.Sprintf("needs %s on a node, and the most %son any is %s",
			lack.Resource.Amount(lack.Needed), free, Quantity(lack.Resource, lack.Most)))
	}
	return subject + strings.Join(clauses, "; ")
}

// Quantity is an amount of a resource without the resource's name: "2", "64G" or "12h".
func Quantity(resource model.Resource, n int64) string {
	switch resource {
	case model.Memory:
		return model.Bytes(n).String()
	case model.WallTime:
		return resource.Amount(n)
	}
	return strconv.FormatInt(n, 10)
}

// Outages describes the nodes that are out of service, one line for each reason: `cn[01-06] down: power supply`.
func Outages(nodes []*model.Node) []string {
	var reasons []string // in the order of their first nodes
	names := map[string][]string{}
	for _, node := range nodes {
		if node.State != model.NodeDown && node.State != model.NodeDraining {
			continue
		}
		reason := node.State.String()
		if node.Reason != "" {
			reason += ": " + node.Reason
		}
		if names[reason] == nil {
			reasons = append(reasons, reason)
		}
		names[reason] = append(names[reason], node.Name)
	}
	var lines []string
	for _, reason := range reasons {
		lines = append(lines, string(model.JoinHosts(names[reason]))+" "+reason)
	}
	return lines
}
