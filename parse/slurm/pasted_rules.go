package slurm

import (
	"io"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/model"
)

// ruleBlock is the output of one source of a Site. Its Text is for SplitSaved, and it has no jobs or nodes to Read.
func ruleBlock(name string, lines []string, taken int) (saved.Block, bool) {
	listsNothing := func(io.Reader, *time.Location, *model.Listing) error { return nil }
	return saved.Block{Lines: taken, Name: name, Text: asText(lines), Read: listsNothing}, taken > 0
}

// ruleRecords is a source that scontrol shows as records.
type ruleRecords struct {
	command, start string
	// closing is an attribute near the end of a record, which slurm.conf and scontrol create do not have.
	closing string
	// opening, if there is one, is the same for the start of a record.
	opening *lazy.Regexp
	isOwn   *lazy.Regexp
}

var ruleRecordKinds = []ruleRecords{
	{
		command: "scontrol show partition", start: "PartitionName=", closing: "TotalNodes",
		opening: lazy.Compile(`^PartitionName=\S+ AllowGroups=\S+ (Allow|Deny)Accounts=\S+ (Allow|Deny)Qos=\S+ AllocNodes=`),
		isOwn: lazy.Compile(`^(PartitionName|Allow\w+|Deny\w+|AllocNodes|DefaultTime|MaxNodes|Nodes|NodeSets|Priority\w*|OverTimeLimit|` +
			`State|JobDefaults|DefMemPer\w+|TRES\w*)$`),
	},
	{
		command: "scontrol show reservation", start: "ReservationName=", closing: "NodeCnt",
		isOwn: lazy.Compile(`^(ReservationName|Nodes|TRES|Users|MaxStartDelay)$`),
	},
	{command: "scontrol show licenses", start: "LicenseName=", closing: "Used", isOwn: lazy.Compile(`^(LicenseName|Total)$`)},
}

func findRuleRecords(passage saved.Passage) (saved.Block, bool) {
	for _, kind := range ruleRecordKinds {
		if len(passage.Lines) > 0 && strings.HasPrefix(strings.TrimSpace(passage.Lines[0]), kind.start) {
			return kind.find(passage.Lines)
		}
	}
	return saved.Block{}, false
}

func (k ruleRecords) find(lines []string) (saved.Block, bool) {
	var kept []string
	taken := 0
	for at, more := 0, true; more; at, more = pastGap(lines, taken) {
		if !strings.HasPrefix(strings.TrimSpace(lines[at]), k.start) {
			break
		}
		record := recordAt(lines[at:], k.isOwn.MatchString)
		oneLine := collapsed(strings.Join(record.lines, " "))
		if record.fields.has(k.closing) {
			kept, taken = append(kept, oneLine), at+record.taken
			continue
		}
		if taken == 0 && k.opening != nil && k.opening.MatchString(oneLine) {
			const doubt = "a rule that is missing from it would be taken for no rule"
			return saved.Block{Lines: record.taken, Name: "part of " + k.command, Doubt: doubt, Whole: k.command}, true
		}
		break
	}
	return ruleBlock(k.command, kept, taken)
}

// ruleLines is a source in which each line can be told by itself.
type ruleLines struct {
	source  Source
	command string
	// line matches each line after the first. It is nil for a source that is one line.
	line *lazy.Regexp
}

var (
	separatedRow = lazy.Compile(`^[^\s|]*\|\S*$`)

	ruleLineKinds = []ruleLines{
		{ReservationSource, "scontrol show reservation", nil},
		{LicenceSource, "scontrol show licenses", nil},
		{
			ConfigSource, "scontrol show config",
			lazy.Compile(`^([A-Z][\w\[\]]*\s+=( |$)|[A-Z][\w ]+ Configuration:$|Slurmctld\(\S+\) at \S+ (is|are) \S+$)`),
		},
		{
			UsageSource, "scontrol show assoc_mgr",
			lazy.Compile(`^([A-Z][\w/]*=|(User|Association|QOS) Records$|(Account|User) Limits$|No (Accounts|Users)$|` +
				`No \w+ currently cached in Slurm\.$)`),
		},
		{QOSFlagSource, "sacctmgr show qos", separatedRow},
		{QOSListSource, "sacctmgr show assoc", separatedRow},
	}
)

func findRuleLines(passage saved.Passage) (saved.Block, bool) {
	if len(passage.Lines) == 0 {
		return saved.Block{}, false
	}
	first := strings.TrimSpace(passage.Lines[0])
	for _, kind := range ruleLineKinds {
		isRecord := kind.line == nil && strings.Contains(first, "=")
		if !isRecord && sectionStarts[kind.source].MatchString(first) {
			return kind.find(passage.Lines)
		}
	}
	return saved.Block{}, false
}

func (k ruleLines) find(lines []string) (saved.Block, bool) {
	kept, taken := []string{lines[0]}, 1
	for at, more := pastGap(lines, taken); more && k.line != nil; at, more = pastGap(lines, taken) {
		switch {
		case k.holds(lines[at]):
			kept = append(kept, lines[at])
		case at+1 < len(lines) && k.holds(lines[at+1]) && k.source == UsageSource && isOneWord(lines[at]):
			kept = append(kept, lines[at]) // the account or user whose limits follow
		case at == taken && k.source == ConfigSource && mayBeWrapped(lines[at-1], lines[at]) && isOneWord(lines[at]),
			at == taken && k.source == ConfigSource && strings.HasSuffix(lines[at-1], "=") && isOneWord(lines[at]):
			kept[len(kept)-1] = rejoin(kept[len(kept)-1], lines[at])
		default:
			return ruleBlock(k.command, kept, taken)
		}
		taken = at + 1
	}
	return ruleBlock(k.command, kept, taken)
}

// holds reports whether a line is more of this source, and not the start of another.
func (k ruleLines) holds(line string) bool {
	line = strings.TrimSpace(line)
	if !k.line.MatchString(line) || startsRecord.MatchString(line) {
		return false
	}
	source, starts := sectionStartedBy(line)
	return !starts || source == k.source
}
