package scheduler

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// nodeBatch drains or resumes nodes of one cluster.
type nodeBatch struct {
	cluster *Cluster
	change  backend.NodeChange
	nodes   []model.Service // as they were shown
	sent    atomic.Bool
}

// drainer is sure to be there, since the nodes were listed by it.
func (b *nodeBatch) drainer() backend.Drainer { return b.cluster.backend.(backend.Drainer) }

func (*nodeBatch) jobs() []*model.Job { return nil }

func (b *nodeBatch) headway() Headway { return Headway{Total: len(b.nodes)} }

func (*nodeBatch) routine() bool { return false }

func (b *nodeBatch) host() string { return b.cluster.place.Host }

func (b *nodeBatch) commands() ([]string, error) {
	if b.cluster.ReadOnly != nil {
		return nil, b.cluster.ReadOnly
	}
	plan, err := b.drainer().PlanNodes(b.change, b.nodes)
	commands := make([]string, len(plan.Steps))
	for i, step := range plan.Steps {
		commands[i] = shell.Command{Args: step.Args}.String()
	}
	return commands, err
}

func (b *nodeBatch) apply(ctx context.Context, seen overseer) Report {
	report := Report{cluster: b.cluster.Name, begun: time.Now()}
	steps, spared := b.stillWanted(seen.wanted)
	report.Nodes = spared
	var sent []sentNode
	for _, step := range steps {
		if seen.wanted.Err() != nil {
			report.Nodes = append(report.Nodes, b.allUndone(step.Nodes, model.NotSent, errStopped)...)
			continue
		}
		sent = append(sent, b.send(ctx, step)...)
	}
	seen.headway(Headway{Sent: len(b.nodes), Total: len(b.nodes)})
	report.Nodes = append(report.Nodes, b.verify(ctx, sent)...)
	report.finished = time.Now()
	seen.portion(report)
	return report
}

// stillWanted lists the nodes again, and plans for those that stand as they were shown.
func (b *nodeBatch) stillWanted(ctx context.Context) (steps []backend.NodeStep, spared []NodeOutcome) {
	switch {
	case b.cluster.ReadOnly != nil:
		return nil, b.allUndone(b.nodes, model.Refused, b.cluster.ReadOnly)
	case b.sent.Swap(true):
		return nil, b.allUndone(b.nodes, model.Refused, errors.New("the change has already been sent"))
	}
	current, err := b.look(ctx)
	switch {
	case ctx.Err() != nil:
		return nil, b.allUndone(b.nodes, model.NotSent, errStopped)
	case err != nil:
		return nil, b.allUndone(b.nodes, model.NotSent, unchecked(err))
	}
	var kept []model.Service
	for _, shown := range b.nodes {
		now, isListed := current[shown.Node]
		switch err := b.objection(now); {
		case !isListed:
			spared = append(spared, b.undone(shown, model.Refused, nodeIsGone))
		case err != nil:
			spared = append(spared, b.refused(now, err))
		case !standsAsBefore(shown, now):
			why := "changed since the question, and now " + howItStands(now)
			spared = append(spared, b.undone(shown, model.Refused, why))
		default:
			kept = append(kept, now)
		}
	}
	plan, err := b.drainer().PlanNodes(b.change, kept)
	if err != nil {
		return nil, append(spared, b.allUndone(kept, model.Refused, err)...)
	}
	return plan.Steps, spared
}

const nodeIsGone = "no longer listed by the scheduler"

func (b *nodeBatch) look(ctx context.Context) (map[string]model.Service, error) {
	services, err := b.drainer().Services(ctx)
	byName := make(map[string]model.Service, len(services))
	for _, service := range services {
		byName[service.Node] = service
	}
	return byName, err
}

// standsAsBefore looks only at what the change would overwrite.
func standsAsBefore(shown, now model.Service) bool {
	samePart := func(x, y model.ServicePart) bool {
		return x.Name == y.Name && x.Closed == y.Closed && x.Apart == y.Apart
	}
	sameDrain := shown.Drained == now.Drained && shown.Reason == now.Reason
	return sameDrain && slices.EqualFunc(shown.Parts, now.Parts, samePart)
}

// howItStands reads `drained ("fan")`.
func howItStands(node model.Service) string {
	switch {
	case node.Drained:
		return withReason("drained", node.Reason)
	case node.Fault != "":
		return withReason(node.Fault, node.Reason)
	}
	return joinClauses(withReason("in service", node.Reason), partsOutOfService(node, "is"))
}

// sentNode is a node as it was just before its command, and what the scheduler said to that.
type sentNode struct {
	before model.Service
	said   reply
	// unlogged is why the note of the change was lost, if it was.
	unlogged string
}

func (b *nodeBatch) send(ctx context.Context, step backend.NodeStep) []sentNode {
	complaints, err := b.drainer().DoNodes(ctx, step)
	var unlogged string
	if errors.Is(err, backend.ErrUnlogged) {
		unlogged = err.Error()
		err = nil
	}
	about, general := sortNodeComplaints(complaints, step.Nodes)
	sent := make([]sentNode, len(step.Nodes))
	for i, node := range step.Nodes {
		sent[i] = sentNode{before: node, unlogged: unlogged}
		switch {
		case err != nil:
			sent[i].said = reply{complaint: err.Error(), interrupted: errors.Is(err, shell.ErrInterrupted)}
		case about[node.Node] != "":
			sent[i].said.complaint = about[node.Node]
		default:
			sent[i].said.complaint = general
		}
	}
	return sent
}

// sortNodeComplaints gives each node the first line that names it. The first that names none is general.
func sortNodeComplaints(lines []string, nodes []model.Service) (about map[string]string, general string) {
	about = map[string]string{}
	names := backend.NodeNames(nodes)
	endsWord := func(r rune) bool { return strings.ContainsRune(` ,:"'()@=`, r) }
	isNode := func(word string) bool { return slices.Contains(names, word) }
	for _, line := range slices.Backward(lines) {
		words := strings.FieldsFunc(line, endsWord)
		if at := slices.IndexFunc(words, isNode); at >= 0 {
			about[words[at]] = line
		} else {
			general = line
		}
	}
	return about, general
}

func (b *nodeBatch) outcome(node model.Service, result model.Result, words string) NodeOutcome {
	return NodeOutcome{Cluster: b.cluster.Name, Node: node.Node, Result: result, Words: words}
}

func (b *nodeBatch) undone(node model.Service, result model.Result, why string) NodeOutcome {
	done := nodeWordsOf(b.change).Done
	if result == model.Unconfirmed {
		return b.outcome(node, result, "may or may not be "+done+": "+why)
	}
	return b.outcome(node, result, "not "+done+": "+why)
}

// refused is for an objection. One to a resume of a node that is not drained comes with the way out of its fault.
func (b *nodeBatch) refused(node model.Service, objection error) NodeOutcome {
	outcome := b.undone(node, model.Refused, objection.Error())
	if !b.change.Drains() && !node.Drained {
		outcome.fault = nodeFault{b.cluster, node.Fault}
	}
	return outcome
}

func (b *nodeBatch) allUndone(nodes []model.Service, result model.Result, why error) []NodeOutcome {
	outcomes := make([]NodeOutcome, len(nodes))
	for i, node := range nodes {
		outcomes[i] = b.undone(node, result, why.Error())
	}
	return outcomes
}
