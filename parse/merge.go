package parse

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/merge"
	"hpcq/parse/internal/message"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/pbs"
)

// Picture is what a saved text tells beside its jobs and nodes.
type Picture struct {
	Message Message
	// Rules has no Book if the text does not hold them. They are those of the cluster RulesOf.
	Rules   Rules
	RulesOf string

	merged    merge.Picture
	ruleLines ruleLines
	// isWhole says that the text is one block, which lacks nothing.
	isWhole bool
}

// ReadPicture reads a message as it was sent, or clean output, into out: each job and each node once.
// Times without a zone are taken to be in zone. The Picture has its Message even with an error.
func ReadPicture(r io.Reader, zone *time.Location, out *model.Listing) (*Picture, error) {
	found, err := readMessage(r, zone, out.Cluster)
	p := &Picture{Message: found}
	if err != nil {
		return p, err
	}
	p.ruleLines, err = takeRules(&p.Message, zone, out.Cluster)
	if err != nil {
		return p, err
	}
	p.Message.Unread = slices.DeleteFunc(p.Message.Unread, saysNothing)
	doubtEmptyTables(p.Message)
	for _, part := range p.Message.Parts {
		pbs.NoteTorque(part.Listing)
	}
	if err := p.mergeParts(out); err != nil {
		return p, err
	}
	p.doubtStates(out)
	if isCutOff(p.Message) {
		return p, text.ErrCutOff
	}
	if err := weighQueues(p.Message.Parts, out); err != nil {
		return p, err
	}
	p.RulesOf = p.onlyClusterOf(p.ruleLines.scheduler, out)
	if p.RulesOf == "" && out.Cluster != "" || p.ruleLines.scheduler == 0 || p.merged.NodesDiffer {
		return p, nil
	}
	return p, p.readRules(zone, out)
}

func (p *Picture) mergeParts(out *model.Listing) error {
	parts := p.Message.Parts
	isSound := func(part message.Part) bool {
		return faultOf(part) == nil && (part.Listing.Unreadable == 0 || holdsAny(part))
	}
	if first := parts[0]; len(parts) == 1 && !slices.ContainsFunc(first.Listing.Jobs, lacksID) {
		p.isWhole = !isExcerpt(first)
		return cmp.Or(refusalOf(first), addAsItIs(first.Listing, out))
	}
	var blocks []merge.Block
	for _, part := range parts {
		if part.Listing.Scheduler != 0 && (holdsAny(part) || part.Listing.Unreadable > 0) {
			where := part.Name + " (" + lineNumbers(part.Span) + ")"
			blocks = append(blocks, merge.Block{
				Where: where, IsExcerpt: isExcerpt(part), Quoted: part.Quoted, Listing: part.Listing,
			})
		}
	}
	out.Scheduler = parts[0].Listing.Scheduler
	var err error
	p.merged, err = merge.Into(out, blocks)
	if !slices.ContainsFunc(parts, isSound) {
		return cmp.Or(refusalOf(parts[0]), err)
	}
	return err
}

// isCutOff reports whether the text is only what scontrol printed, and stops within a line or within a later record.
// The first lines of one record are an excerpt.
func isCutOff(m Message) bool {
	if len(m.Parts) == 0 || len(m.Parts) > 2 || len(m.Unread)+len(m.Cuts)+len(m.Jobless) > 0 {
		return false
	}
	first, last := m.Parts[0], m.Parts[len(m.Parts)-1]
	if first.First > 1 || last.Command != "" || !strings.HasPrefix(last.Name, "part of scontrol show") {
		return false
	}
	stopsInLine := strings.Contains(last.Text, "\n   ") && !strings.HasSuffix(last.Text, "\n")
	return len(m.Parts) == 1 && stopsInLine || last.Name == "part of "+first.Name
}

func addAsItIs(read, out *model.Listing) error {
	out.Scheduler = read.Scheduler
	out.Cluster = read.Cluster
	out.Jobs = append(out.Jobs, read.Jobs...)
	out.Nodes = append(out.Nodes, read.Nodes...)
	if len(out.Details) == 0 {
		out.Details = slices.Clip(read.Details) // they are large, and a copy would add to the peak of memory
	} else {
		out.Details = append(out.Details, read.Details...)
	}
	out.Unreadable += read.Unreadable
	out.FirstUnreadable = cmp.Or(out.FirstUnreadable, read.FirstUnreadable)
	out.Warning = cmp.Or(out.Warning, read.Warning)
	return out.CheckSize()
}

// saysNothing reports whether unread lines are only rulers and the like.
func saysNothing(run message.Unread) bool {
	isWritten := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	isAllKept := run.Last-run.First < 100
	return isAllKept && !strings.ContainsFunc(strings.Join(run.Lines, ""), isWritten)
}

// startsAsRow is an id and some more cells, under whatever marks.
var startsAsRow = lazy.Compile(`^\W*\d\S*(?:\s+\S+){3}`)

// doubtEmptyTables keeps a header whose rows were not read from passing for an empty queue.
func doubtEmptyTables(found Message) {
	const farthest = 2 // a mail program may double the line ends
	rowsAt := map[int]bool{}
	for _, run := range found.Unread {
		if len(run.Lines) > 0 && startsAsRow.MatchString(run.Lines[0]) {
			rowsAt[run.First] = true
		}
	}
	for i, part := range found.Parts {
		isEmpty := !holdsAny(part) && faultOf(part) == nil && part.Listing.Unreadable == 0
		if isEmpty && (rowsAt[part.Last+1] || rowsAt[part.Last+farthest]) {
			found.Parts[i].Doubt = "no row under its header could be read"
			found.Parts[i].Whole = cmp.Or(part.Whole, "the output as it was printed, in a file")
		}
	}
}

func lacksID(job *model.Job) bool { return job.ID == model.UnknownID }

func holdsAny(part message.Part) bool { return len(part.Listing.Jobs)+len(part.Listing.Nodes) > 0 }

func isExcerpt(part message.Part) bool { return part.Whole != "" || part.IsCut }

// faultOf is why a part was not read, or not to its end.
func faultOf(part message.Part) error {
	if part.Doubt != "" {
		return errors.New(part.Doubt)
	}
	return part.Err
}

// refusalOf is the fault of a part with the next step, for a message of which nothing else could be read.
func refusalOf(part message.Part) error {
	if part.Doubt != "" && part.Whole != "" {
		return errors.New(part.Doubt + "; run, or ask the sender for, " + part.Whole)
	}
	return faultOf(part)
}

// onlyClusterOf is empty where a scheduler has several, since nothing then tells whose the rules are.
func (p *Picture) onlyClusterOf(scheduler model.Scheduler, out *model.Listing) string {
	clusters := map[string]bool{}
	only := ""
	note := func(cluster string) {
		if p.SchedulerOf(cluster, out).Family() == scheduler {
			clusters[cluster] = true
			only = cluster
		}
	}
	if scheduler == 0 {
		return ""
	}
	for _, job := range out.Jobs {
		note(job.Cluster)
	}
	for _, node := range out.Nodes {
		note(node.Cluster)
	}
	switch len(clusters) {
	case 0:
		return out.Cluster
	case 1:
		return only
	}
	return ""
}

// SchedulerOf is that of a cluster in the listing that was read. A message may hold the output of several.
func (p *Picture) SchedulerOf(cluster string, read *model.Listing) model.Scheduler {
	return cmp.Or(p.merged.Schedulers[cluster], read.Scheduler)
}

// HasRecord reports whether a job's detail, if it has one, is the scheduler's whole record.
func (p *Picture) HasRecord(job *model.Job) bool {
	return p.isWhole || p.merged.Recorded[model.Key{Cluster: job.Cluster, Base: job.Base}]
}

// Remarks has sentences on how the blocks that tell of a job were put together, where that was not plain.
func (p *Picture) Remarks(job *model.Job) []string {
	return p.merged.Remarks[model.Key{Cluster: job.Cluster, Base: job.Base}]
}

// HasOutputOf reports whether a command stands in the message with all that it printed, whether or not that was read.
func (p *Picture) HasOutputOf(command string) bool {
	wanted := unquotedWords(command)
	isIt := func(typed string) bool { return slices.Equal(unquotedWords(typed), wanted) }
	isWholeOutput := func(part message.Part) bool {
		return isIt(part.Command) && !isExcerpt(part) && faultOf(part) == nil
	}
	if slices.ContainsFunc(p.Message.Parts, func(part message.Part) bool { return isIt(part.Command) }) {
		return slices.ContainsFunc(p.Message.Parts, isWholeOutput)
	}
	return slices.ContainsFunc(p.Message.Loose, func(run Loose) bool { return isIt(run.Typed) })
}

var withoutQuotes = strings.NewReplacer(`'`, "", `"`, "", `\`, "")

// unquotedWords is the same for each way to keep the brackets of an id from the shell.
func unquotedWords(command string) []string { return strings.Fields(withoutQuotes.Replace(command)) }

// IsMessage reports whether the text is other than the whole output of one command, or of those for a site's rules.
func (p *Picture) IsMessage() bool {
	return !p.isPlain() || slices.ContainsFunc(p.Message.Parts, isExcerpt)
}

// isPlain reports whether there is nothing to tell of how the text was read.
func (p *Picture) isPlain() bool {
	m := p.Message
	isFaulty := func(part message.Part) bool { return faultOf(part) != nil }
	if len(m.Unread)+len(m.Cuts)+len(m.Remarks)+m.StoppedAt+len(p.merged.Differences) > 0 {
		return false
	}
	if len(m.Jobless) > 0 {
		return len(m.Parts)+len(m.Jobless) == 1
	}
	if len(m.Parts) < 2 {
		return len(p.ruleLines.spans) == 0 || p.Rules.Book != nil
	}
	isOther := func(part message.Part) bool { return part.Name != m.Parts[0].Name }
	return !slices.ContainsFunc(m.Parts, isFaulty) && (p.Rules.Book != nil || !slices.ContainsFunc(m.Parts, isOther))
}
