package slurm

import (
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
)

const (
	showPartitions = "scontrol show partition"
	// maxRuleLines is more than one record of a rule is wrapped into.
	maxRuleLines = 64
)

// ruleKind is a source of a Site that scontrol shows as records.
type ruleKind struct {
	command, start string
	// opening and closing are attributes near the two ends of a record, which slurm.conf and scontrol create do not
	// have together.
	opening, closing string
	isOwn            *lazy.Regexp
	// alone is why such records are of no use without others.
	alone string
}

const needsPartitions = "a site's rules are used only with its partitions"

var (
	partitionRules = ruleKind{
		command: showPartitions, start: "PartitionName=", opening: "AllocNodes", closing: "TotalNodes",
		isOwn: lazy.Compile(`^(PartitionName|Allow\w+|Deny\w+|AllocNodes|DefaultTime|MaxNodes|Nodes|NodeSets|` +
			`Priority\w*|OverTimeLimit|State|JobDefaults|DefMemPer\w+|TRES\w*)$`),
		alone: "this describes partitions, not jobs or nodes; save the output of sinfo instead, " +
			"or add that of scontrol show job or show node",
	}
	ruleKinds = []ruleKind{
		partitionRules,
		{
			command: "scontrol show reservation", start: "ReservationName=", opening: "Duration", closing: "NodeCnt",
			isOwn: lazy.Compile(`^(ReservationName|Nodes|TRES|Users|MaxStartDelay)$`), alone: needsPartitions,
		},
		{
			command: "scontrol show licenses", start: "LicenseName=", opening: "Total", closing: "Used",
			isOwn: lazy.Compile(`^(LicenseName|Total)$`), alone: needsPartitions,
		},
	}
)

// recordAt has no fields unless the lines start with a record of this kind.
func (k ruleKind) recordAt(lines []string) pastedRecord {
	if !strings.HasPrefix(strings.TrimSpace(lines[0]), k.start) {
		return pastedRecord{}
	}
	return recordAt(lines, k.isOwn.MatchString)
}

// startsPartition reports whether a line opens a whole record of scontrol show partition. Neither a part of one nor a
// line of slurm.conf does, since each rule that it lacks would be taken for no rule.
func startsPartition(line, below string) bool {
	lines := strings.SplitN(below, "\n", maxRuleLines)
	lines = append([]string{line}, lines[:min(len(lines), maxRuleLines-1)]...)
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], "\r")
	}
	fields := partitionRules.recordAt(lines).fields
	return fields.has(partitionRules.closing) || fields.has("Nodes") && fields.has("State") && fields.has("AllowGroups")
}

// findUnusedRules finds the records of rules that are left in a message, once those for a Site have been taken out.
func findUnusedRules(passage saved.Passage) (saved.Block, bool) {
	for _, kind := range ruleKinds {
		first := kind.recordAt(passage.Lines)
		if !first.fields.has(kind.opening) {
			continue
		}
		block := saved.Block{Lines: first.taken, Name: kind.command, Doubt: kind.alone}
		if kind.alone == needsPartitions {
			block.Whole = showPartitions
		}
		isWhole := first.fields.has(kind.closing)
		if !isWhole {
			block.Name, block.Whole = "part of "+kind.command, kind.command
			block.Doubt = "the site's rules are shown only in part, and one that is missing would be taken for no rule"
		}
		for at, more := pastGap(passage.Lines, block.Lines); more; at, more = pastGap(passage.Lines, block.Lines) {
			next := kind.recordAt(passage.Lines[at:])
			if next.taken == 0 || next.fields.has(kind.closing) != isWhole {
				break
			}
			block.Lines = at + next.taken
		}
		return block, true
	}
	return saved.Block{}, false
}
