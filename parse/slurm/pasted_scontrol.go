package slurm

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

var (
	// ofShownJob and ofShownNode match attributes that scontrol shows, and that no slurm.conf or script has.
	ofShownJob = lazy.Compile(`^(JobId|JobName|ArrayJobId|ArrayTaskId|UserId|GroupId|JobState|Restarts|BatchFlag|` +
		`ExitCode|RunTime|TimeMin|SubmitTime|EligibleTime|AccrueTime|SuspendTime|LastSchedEval|AllocNode:Sid|` +
		`ReqNodeList|ExcNodeList|BatchHost|NumNodes|NumCPUs|NumTasks|ReqTRES|MinCPUsNode|MinMemoryNode|MinMemoryCPU|` +
		`DelayBoot|WorkDir|StdErr|StdIn|StdOut|TresPerNode|TresPerJob|TresPerTask)$`)
	ofShownNode = lazy.Compile(`^(Arch|CPUAlloc|CPUEfctv|CPUTot|CPULoad|AvailableFeatures|ActiveFeatures|AllocMem|` +
		`FreeMem|Partitions|BootTime|SlurmdStartTime|LastBusyTime|CfgTRES|CurrentWatts|GresUsed|Owner)$`)
	alsoOfJob = lazy.Compile(`^(Priority|Account|QOS|Reason|Dependency|Requeue|TimeLimit|StartTime|EndTime|Partition|` +
		`NodeList|TRES|AllocTRES|Socks/Node|Features|OverSubscribe|Command|Power|MailUser|PreemptTime)$`)
	alsoOfNode = lazy.Compile(`^(NodeName|Gres|NodeAddr|OS|RealMemory|State|AllocTRES|CapWatts|ExtSensorsJoules|` +
		`Reason|ReservationName|Comment|Extra|Instance(Id|Type))$`)
	// onlyNames matches what a job's record has above its state.
	onlyNames = lazy.Compile(`^(\w*Job(Id|Name|Offset|IdSet)|ArrayTask\w+|` +
		`UserId|GroupId|MCS_label|Priority|Nice|Account|QOS|WCKey)$`)
	shownNodeState = lazy.Compile(`^(IDLE|MIXED|ALLOCATED|RESERVED|COMPLETING|MAINT|[A-Z]+[*~#]|[A-Z]+[*~#]?\+)`)

	showsOneJob = lazy.Compile(`^\S*scontrol\s+(?:-\S+\s+)*show\s+(?:-\S+\s+)*job(?:id|s)?[= ]\s*` +
		`(?:-\S+\s+)*(\d+(?:[_+]\d+)?)\s*(?:$|[|>-])`)
	showsOneNode = lazy.Compile(`^\S*scontrol\s+(?:-\S+\s+)*show\s+nodes?[= ]\s*(\w[\w.-]*)\s*(?:$|[|>-])`)
)

func isOfJob(name string) bool  { return ofShownJob.MatchString(name) || alsoOfJob.MatchString(name) }
func isOfNode(name string) bool { return ofShownNode.MatchString(name) || alsoOfNode.MatchString(name) }

func (a attributes) count(names *lazy.Regexp) int {
	count := 0
	for _, field := range a {
		if names.MatchString(field.Name) {
			count++
		}
	}
	return count
}

func showsJob(a attributes) bool {
	hasState := readState(a.get("JobState")) != meaning{}
	return !a.has("NodeName") && (hasState || a.count(ofShownJob) > 1 || a.has("JobId") && a.has("Reason"))
}

func showsNode(a attributes) bool {
	state := a.get("State")
	hasState := shownNodeState.MatchString(state) || state == "DOWN" && endsInStamp.MatchString(a.get("Reason"))
	isNamedWithReason := a.has("NodeName") && endsInStamp.MatchString(a.get("Reason"))
	return !a.has("PartitionName", "JobState") && (hasState || isNamedWithReason || a.count(ofShownNode) > 1)
}

// shownKind is what scontrol shows of one kind of thing, as it is found in a message.
type shownKind struct {
	recordKind
	noun  string
	isOwn func(name string) bool
	shows func(attributes) bool
	// named is the pattern of a command that shows one of them, and unnamed is what one with no name is called.
	named   *lazy.Regexp
	unnamed string
	whole   string
	read    func(recordKind, io.Reader, *time.Location, *model.Listing) error
}

var (
	pastedJobs = shownKind{
		recordKind: shownJobs, noun: "job", isOwn: isOfJob, shows: showsJob,
		named: showsOneJob, unnamed: model.UnknownID, whole: "scontrol show job ID", read: recordKind.readJobs,
	}
	pastedNodes = shownKind{
		recordKind: shownNodes, noun: "node", isOwn: isOfNode, shows: showsNode,
		named: showsOneNode, whole: "scontrol show node", read: recordKind.readNodes,
	}
)

// find takes a run of records that are all whole, all partial, or all without the line that names them.
func (k shownKind) find(passage saved.Passage) (saved.Block, bool) {
	first := recordAt(passage.Lines, k.isOwn)
	if first.taken == 0 || !k.shows(first.fields) {
		return saved.Block{}, false
	}
	block := saved.Block{Lines: first.taken, Name: "scontrol show " + k.noun, Read: k.readWhole}
	lines, strays, records := first.lines, first.strays, 1
	for {
		at, more := pastGap(passage.Lines, block.Lines)
		next := recordAt(passage.Lines[at:], k.isOwn)
		isAlike := k.isNamed(next) == k.isNamed(first) && k.isWhole(next) == k.isWhole(first)
		if !more || !k.shows(next.fields) || !isAlike {
			break
		}
		lines = append(lines, next.lines...)
		strays = append(strays, next.strays...)
		records++
		block.Lines = at + next.taken
		if rest := passage.Lines[block.Lines:]; records == trustedAfter && k.isWhole(first) && k.areAsPrinted(rest) {
			lines = append(lines, rest...)
			block.Lines = len(passage.Lines)
		}
	}
	if !k.isWhole(first) {
		block.Name = "part of " + block.Name
		block.Whole = k.whole
		block.Read = k.readPart
	}
	if !slices.ContainsFunc(first.fields, func(f model.Field) bool { return !onlyNames.MatchString(f.Name) }) {
		block.Doubt = "it stops before the " + k.noun + "'s state"
	}
	if len(strays) > 0 {
		block.Read = warningOf(strays, block.Read)
	}
	block.Text = text.OfLines(lines)
	if !k.isNamed(first) {
		k.name(&block, passage.Command, records)
	}
	return block, true
}

func warningOf(strays []string, read saved.Reader) saved.Reader {
	return func(r io.Reader, zone *time.Location, out *model.Listing) error {
		out.Warning = fmt.Sprintf("not read: %s within scontrol's records, starting with %.60q",
			model.Plural(len(strays), "other line"), strings.TrimSpace(strays[0]))
		return read(r, zone, out)
	}
}

var recordAfterWords = lazy.Compile(`\s(JobId=\d+ (?:(?:Array|Het)\w+=\S+ )*JobName=.*)`)

// findJobAfterWords finds a job's record that starts within a line, as a ticket's form leaves it.
func findJobAfterWords(passage saved.Passage) (saved.Block, bool) {
	if len(passage.Lines) == 0 || !strings.Contains(passage.Lines[0], "JobId=") {
		return saved.Block{}, false
	}
	line := passage.Lines[0]
	parts := recordAfterWords.FindStringSubmatch(line)
	if parts == nil {
		return saved.Block{}, false
	}
	passage.Lines[0] = parts[1] // a copy of all the lines would make the search quadratic
	block, found := pastedJobs.find(passage)
	passage.Lines[0] = line
	return block, found && block.Doubt == ""
}

// areAsPrinted reports, at a glance, whether the lines are only more records with their indents.
func (k shownKind) areAsPrinted(lines []string) bool {
	isOther := func(line string) bool {
		isIndented := strings.HasPrefix(line, "   ") && strings.Contains(line, "=")
		return !isIndented && !strings.HasPrefix(line, k.start) && !text.Blank(line)
	}
	return !slices.ContainsFunc(lines, isOther)
}

func (k shownKind) readWhole(r io.Reader, zone *time.Location, out *model.Listing) error {
	return k.read(k.recordKind, r, zone, out)
}

// readPart takes records that lack any of their lines.
func (k shownKind) readPart(r io.Reader, zone *time.Location, out *model.Listing) error {
	return k.read(recordKind{start: k.start}, r, zone, out)
}

func (k shownKind) isNamed(record pastedRecord) bool {
	return len(record.fields) > 0 && record.fields[0].Name+"=" == k.start && !isRedacted(record.fields[0].Value)
}

func (k shownKind) isWhole(record pastedRecord) bool {
	return k.isNamed(record) && record.fields.has(k.closing...) && record.fields.has("JobState", "State")
}

// name gives a record the first line that it lacks, if the command above it tells.
func (k shownKind) name(block *saved.Block, command string, records int) {
	name := k.unnamed
	if named := k.named.FindStringSubmatch(command); named != nil {
		name = named[1]
	}
	rest := block.Text
	if text.HasPrefixFold(strings.TrimSpace(rest), k.start) { // the name is blacked out
		words := strings.SplitAfterN(strings.TrimLeft(rest, " \t"), " ", 2)
		rest = strings.Join(slices.Delete(words, 0, 1), "")
	}
	switch {
	case records > 1:
		block.Doubt = "its lines are of several " + k.noun + "s, and do not say which"
	case name == "":
		block.Doubt = "it does not say which " + k.noun + " it is of"
	default:
		block.Text = k.start + name + "\n" + rest
	}
}
