package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// NodeProposal is a change to nodes as it is put to the user.
type NodeProposal struct {
	Plan     *Plan
	Deed     string        // "drain gpu[01-04]"; empty if the plan is
	Commands []string      // what the plan would run, as it could be typed
	Notes    []string      // what to read before saying yes
	Running  []*model.Job  // everyone's, on the nodes to be drained
	Excluded []NodeOutcome // the nodes that the plan does nothing to
}

const maxReasonBytes = 500

// CheckReason says why a text cannot be the reason for a drain on any scheduler, if it cannot.
func CheckReason(reason string) error {
	switch {
	case strings.TrimSpace(reason) == "":
		return errors.New("a drain needs a reason")
	case len(reason) > maxReasonBytes:
		return fmt.Errorf("a reason may have %d bytes, and this one has %d", maxReasonBytes, len(reason))
	case !utf8.ValidString(reason) || model.Printable(reason) != reason:
		return errors.New("a reason must be one line of UTF-8 text, with no tabs or other control characters")
	case strings.TrimSpace(reason) != reason:
		return errors.New("a reason cannot start or end with a space, which would be lost")
	}
	return nil
}

// ProposeDrain plans to keep new jobs off nodes, and finds out what runs there. It changes nothing.
func ProposeDrain(ctx context.Context, nodes []NodeChoice, reason string) (NodeProposal, error) {
	if err := CheckReason(reason); err != nil {
		return NodeProposal{}, err
	}
	return proposeForNodes(ctx, backend.NodeChange{Reason: reason}, nodes)
}

// ProposeResume plans to undo the drain of nodes, and nothing else that keeps them out of service.
func ProposeResume(ctx context.Context, nodes []NodeChoice) (NodeProposal, error) {
	return proposeForNodes(ctx, backend.NodeChange{}, nodes)
}

func proposeForNodes(ctx context.Context, change backend.NodeChange, nodes []NodeChoice) (NodeProposal, error) {
	proposal := NodeProposal{Plan: &Plan{}}
	words := nodeWordsOf(change)
	batches := batchesOf(change, nodes)
	var subjects []string
	for _, b := range batches {
		if b.cluster.ReadOnly != nil {
			return NodeProposal{}, fmt.Errorf("cannot %s: %w", words.Verb, b.cluster.ReadOnly)
		}
		proposal.Excluded = append(proposal.Excluded, b.dropUnsuited()...)
		if len(b.nodes) == 0 {
			continue
		}
		plan, err := b.drainer().PlanNodes(change, b.nodes)
		if err != nil {
			return NodeProposal{}, fmt.Errorf("cannot %s: %w", words.Verb, err)
		}
		proposal.Plan.batches = append(proposal.Plan.batches, b)
		subject := NameNodes(backend.NodeNames(b.nodes))
		if len(batches) > 1 {
			subject += " of " + b.cluster.Name
		}
		subjects = append(subjects, subject)
		if change.Drains() {
			tenants := b.cluster.tenantsOf(ctx, backend.NodeNames(b.nodes))
			proposal.Running = append(proposal.Running, tenants.jobs...)
			proposal.Notes = append(proposal.Notes, tenants.describe(subject, len(b.nodes), b.cluster.now()))
		}
		proposal.Notes = slices.Concat(proposal.Notes, b.notes(), plan.Notes)
	}
	if len(subjects) > 0 {
		proposal.Deed = words.Verb + " " + strings.Join(subjects, " and ")
	}
	var err error
	proposal.Commands, err = proposal.Plan.Commands()
	return proposal, err
}

func batchesOf(change backend.NodeChange, nodes []NodeChoice) []*nodeBatch {
	var batches []*nodeBatch
	for _, node := range nodes {
		at := slices.IndexFunc(batches, func(b *nodeBatch) bool { return b.cluster == node.cluster })
		if at < 0 {
			at = len(batches)
			batches = append(batches, &nodeBatch{cluster: node.cluster, change: change})
		}
		batches[at].nodes = append(batches[at].nodes, node.service)
	}
	return batches
}

// dropUnsuited takes out the nodes that the change makes no sense for.
func (b *nodeBatch) dropUnsuited() []NodeOutcome {
	var dropped []NodeOutcome
	b.nodes = slices.DeleteFunc(b.nodes, func(node model.Service) bool {
		err := b.objection(node)
		if err != nil {
			dropped = append(dropped, b.refused(node, err))
		}
		return err != nil
	})
	return dropped
}

func (b *nodeBatch) objection(node model.Service) error {
	drains := b.change.Drains()
	switch {
	case drains && node.Drained && node.Reason == b.change.Reason:
		return errors.New("already drained for that reason")
	case drains || node.Drained:
		return b.drainer().NodeObjection(b.change, node)
	case node.Fault != "":
		return errors.New("not drained but " + withReason(node.Fault, node.Reason))
	}
	return errors.New(joinClauses("there is no drain to lift", partsOutOfService(node, "is")))
}
