package scheduler

import (
	"context"
	"slices"
	"time"

	"hpcq/internal/pick"
	"hpcq/internal/sleep"
	"hpcq/parse/model"
)

// A resumed node counts as not responding until it has answered, so it is given longer than a job.
var nodeLookDelays = append(slices.Clip(lookDelays), 2*time.Second, 3*time.Second)

// verify judges each node by what the scheduler shows of it now.
func (b *nodeBatch) verify(ctx context.Context, sent []sentNode) []NodeOutcome {
	outcomes := make([]NodeOutcome, len(sent))
	var open []int
	for i, node := range sent {
		outcomes[i] = b.unverified(node, "hpcq was stopped before it could check")
		open = append(open, i)
	}
	for look, delay := range nodeLookDelays {
		if len(open) == 0 || !sleep.For(ctx, delay) {
			break
		}
		current, err := b.look(ctx)
		if err != nil {
			if look == 0 {
				for i, node := range sent {
					outcomes[i] = b.unverified(node, "the change was sent, and could not be checked: "+err.Error())
				}
			}
			break
		}
		open = slices.DeleteFunc(open, func(i int) (isFinal bool) {
			outcomes[i], isFinal = b.verdict(sent[i], current)
			return isFinal
		})
	}
	return outcomes
}

func (b *nodeBatch) unverified(node sentNode, why string) NodeOutcome {
	if node.said.objected() {
		return b.undone(node.before, model.Refused, node.said.complaint)
	}
	return b.undone(node.before, model.Unconfirmed, joinClauses(node.said.complaint, why))
}

// verdict is not final while the scheduler may yet show what was asked for.
func (b *nodeBatch) verdict(node sentNode, current map[string]model.Service) (outcome NodeOutcome, isFinal bool) {
	before, said := node.before, node.said
	now, isListed := current[before.Node]
	unchanged := standsAsBefore(before, now)
	switch {
	case !isListed:
		return b.unverified(node, nodeIsGone), true
	case unchanged && said.objected():
		return b.undone(before, model.Refused, said.complaint), true
	case unchanged:
		why := joinClauses("still "+howItStands(now), said.complaint)
		return b.undone(before, model.NoEffect, why), false
	case b.change.Drains():
		outcome = b.drainVerdict(node, now)
		return outcome, outcome.Result == model.Done || said.objected()
	}
	outcome = b.resumeVerdict(node, now)
	return outcome, outcome.Result == model.Done || said.objected() || before.Fault != "" && !now.Drained
}

func (b *nodeBatch) drainVerdict(node sentNode, now model.Service) NodeOutcome {
	before := node.before
	switch {
	case !now.Drained:
		return b.undone(before, model.NoEffect, joinClauses("now "+howItStands(now), node.said.complaint))
	case node.unlogged != "" && !node.said.objected():
		words := "drained, but without the reason: " + node.unlogged
		if apart := before.PartNames(func(part model.ServicePart) bool { return part.Apart }); len(apart) > 0 {
			words += "; a resume will not know that " + model.Abridge(apart, 3) + " had been disabled before"
		}
		return b.outcome(before, model.Done, words)
	case now.Reason != b.change.Reason:
		words := "closed to new jobs, but the reason reads " + quoted(now.Reason)
		return b.outcome(before, model.NoEffect, joinClauses(words, node.said.complaint))
	case before.Reason != "" && before.Reason != now.Reason:
		return b.outcome(before, model.Done, "drained: "+now.Reason+" (in place of "+quoted(before.Reason)+")")
	}
	return b.outcome(before, model.Done, "drained: "+now.Reason)
}

func (b *nodeBatch) resumeVerdict(node sentNode, now model.Service) NodeOutcome {
	before := node.before
	wasDrained := before.PartNames(func(part model.ServicePart) bool { return !part.Apart })
	leftClosed := now.PartNames(func(part model.ServicePart) bool {
		return part.Closed && slices.Contains(wasDrained, part.Name)
	})
	switch {
	case now.Drained:
		return b.undone(before, model.NoEffect, joinClauses("now "+howItStands(now), node.said.complaint))
	case len(leftClosed) > 0:
		words := "resumed only in part, without " + model.Abridge(leftClosed, 3)
		return b.outcome(before, model.NoEffect, joinClauses(words, node.said.complaint))
	case now.Fault != "":
		why := "no longer " + withReason("drained", pick.If(before.Reason == now.Reason, "", before.Reason))
		outcome := b.undone(before, model.NoEffect, why+", but "+withReason(now.Fault, now.Reason))
		outcome.fault = nodeFault{b.cluster, now.Fault}
		return outcome
	}
	var past string
	if before.Reason != "" {
		past = "the drain was for " + quoted(before.Reason)
	}
	return b.outcome(before, model.Done, joinClauses("resumed", past, partsOutOfService(now, "stays"), node.unlogged))
}
