package scheduler

import (
	"fmt"
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// NodeOutcome is the verified result of a change to one node.
type NodeOutcome struct {
	Cluster, Node string
	Result        model.Result
	// Words follow the name of this node or of many, as in "not drained: Invalid user id", so they never say "it".
	Words string

	fault nodeFault // that a resume leaves
}

// nodeFault is the Fault of a model.Service.
type nodeFault struct {
	cluster *Cluster
	words   string
}

// cure says what an admin can do about it on these nodes. It is empty where nothing is known to help.
func (f nodeFault) cure(nodes []string) string {
	if f.words == "" {
		return ""
	}
	mender, knows := f.cluster.backend.(backend.NodeMender)
	if !knows {
		return ""
	}
	cure := mender.Cure(f.words, nodes)
	if len(cure.Args) == 0 {
		return cure.First
	}
	command := f.cluster.place.Locate(shell.Command{Args: cure.Args}.String())
	return cure.First + ", an admin can run: " + command
}

// DescribeNodes gives one line to the nodes that fared alike: "gpu[01-04] drained".
func DescribeNodes(outcomes []NodeOutcome) (done, undone []string) {
	return describeNodes(outcomes, hostList)
}

func describeNodes(outcomes []NodeOutcome, nameAll func([]string) string) (done, undone []string) {
	var verdicts []NodeOutcome // without their nodes
	names := map[NodeOutcome][]string{}
	for _, outcome := range outcomes {
		verdict := outcome
		verdict.Node = ""
		if names[verdict] == nil {
			verdicts = append(verdicts, verdict)
		}
		names[verdict] = append(names[verdict], outcome.Node)
	}
	elsewhere := func(verdict NodeOutcome) bool { return verdict.Cluster != verdicts[0].Cluster }
	namesClusters := slices.ContainsFunc(verdicts, elsewhere)
	for _, verdict := range verdicts {
		line := nameAll(names[verdict]) + " " + joinClauses(verdict.Words, verdict.fault.cure(names[verdict]))
		if namesClusters {
			line = verdict.Cluster + ": " + line
		}
		if verdict.Result == model.Done {
			done = append(done, line)
		} else {
			undone = append(undone, line)
		}
	}
	return done, undone
}

func hostList(names []string) string { return string(model.JoinHosts(names)) }

// NameNodes gives a host list, unless that is too long for a question.
func NameNodes(names []string) string {
	const longest = 60
	if list := hostList(names); len(list) <= longest || len(names) == 1 {
		return list
	}
	return model.Plural(len(names), "node") + " (" + model.Abridge(names, 3) + ")"
}

func nodeWordsOf(change backend.NodeChange) ActionWords {
	if change.Drains() {
		return ActionWords{Verb: "drain", Done: "drained"}
	}
	return ActionWords{Verb: "resume", Done: "resumed"}
}

// quoted sets a reason off, and unlike %q leaves it word for word.
func quoted(reason string) string { return `"` + reason + `"` }

func withReason(state, reason string) string {
	if reason == "" {
		return state
	}
	return state + " (" + quoted(reason) + ")"
}

func joinClauses(clauses ...string) string {
	return strings.Join(slices.DeleteFunc(clauses, func(clause string) bool { return clause == "" }), "; ")
}

// partsOutOfService reads "low.q@cn1 stays disabled apart from any drain". It is empty if there is no such part.
func partsOutOfService(node model.Service, verb string) string {
	var clauses []string
	for _, part := range node.Parts {
		switch {
		case part.Apart:
			clauses = append(clauses, part.Name+" "+verb+" disabled apart from any drain")
		case part.Trouble != "":
			clauses = append(clauses, part.Name+" "+verb+" "+part.Trouble)
		}
	}
	return model.Abridge(clauses, 3)
}

// notes says what the change would overwrite, and what it would leave as it is. Like nodes share a sentence.
func (b *nodeBatch) notes() []string {
	const most = 5
	var remarks []NodeOutcome
	for _, node := range b.nodes {
		if words := b.note(node); words != "" {
			remarks = append(remarks, NodeOutcome{Node: node.Node, Words: words + "."})
		}
	}
	_, notes := describeNodes(remarks, func(names []string) string {
		return NameNodes(names) + pick.If(len(names) == 1, " is", " are")
	})
	if len(notes) > most {
		notes = append(notes[:most], fmt.Sprintf("There are %d more such remarks.", len(notes)-most))
	}
	return notes
}

func (b *nodeBatch) note(node model.Service) string {
	var state []string
	if node.Drained {
		state = append(state, "drained")
	}
	if node.Fault != "" {
		state = append(state, node.Fault)
	}
	standing := withReason(strings.Join(state, " and "), node.Reason)
	switch drains := b.change.Drains(); {
	case drains && node.Reason != "" && len(state) == 0:
		return "in service with the remark " + quoted(node.Reason) + ", which the new reason replaces"
	case drains && node.Reason != "":
		return standing + ", and the new reason replaces that one"
	case drains && len(state) > 0:
		return standing + " already"
	case drains:
		return ""
	case node.Fault != "":
		return standing + "; this lifts only the drain"
	}
	return joinClauses(standing, partsOutOfService(node, "stays"))
}
