package parse

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"hpcq/parse/internal/message"
	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/parse/rules"
	"hpcq/parse/slurm"
)

// Rules is what saved output tells of a site's rules, and of what its jobs ask for.
type Rules struct {
	Book    rules.Book
	Entries []rules.Entry
	// HasNodes says that the Book has nodes in it.
	HasNodes bool
}

const maxWithRules = 64 << 20

func holdsRules(text string) bool { return slurm.HoldsRules(text) || pbs.HoldsRules(text) }

// ruleLines is the output of the commands that tell of a site's rules, and where it stood in a message.
type ruleLines struct {
	scheduler model.Scheduler // zero if the message holds no rules
	text      string
	spans     []message.Span
}

// takeRules takes the rules out of a message that has jobs or nodes to go with them, and reads the rest again.
func takeRules(found *Message, zone *time.Location, cluster string) (ruleLines, error) {
	if !slurm.HoldsRules(found.Text) {
		return takePBSRules(found), nil
	}
	goesOn := func(line, _ string) bool { return slurm.GoesOnWithRules(line) }
	taken, rest := splitRules(found.Text, slurm.StartsRules, goesOn)
	taken.scheduler = model.Slurm
	if len(taken.spans) == 0 {
		return taken, nil
	}
	again, err := readMessage(strings.NewReader(rest), zone, cluster)
	// The text has lost the marks of quoting and of cuts.
	before := map[int]message.Part{}
	for _, part := range found.Parts {
		before[part.First] = part
	}
	for i, part := range again.Parts {
		again.Parts[i].Quoted = before[part.First].Quoted
		again.Parts[i].IsCut = before[part.First].IsCut
	}
	found.Parts, found.Unread, found.Repeats = again.Parts, again.Unread, again.Repeats
	return taken, err
}

// takePBSRules takes the blocks that its Finders have put in the form of qstat.
func takePBSRules(found *Message) ruleLines {
	isListing := func(part message.Part) bool { return part.Listing.Scheduler.Family() == model.PBS && holdsAny(part) }
	isRules := func(part message.Part) bool { return pbs.TellsOfRules(part.Name) && part.Doubt == "" }
	var taken ruleLines
	if found.Text == "" || !slices.ContainsFunc(found.Parts, isListing) {
		return taken
	}
	var text strings.Builder
	for _, part := range found.Parts {
		if isRules(part) {
			taken.scheduler = model.PBS
			taken.spans = append(taken.spans, part.Span)
			text.WriteString(part.Text)
		}
	}
	// The records of nodes are enough to judge a job by, with no queue or server.
	hasJobs := func(part message.Part) bool { return isListing(part) && len(part.Listing.Jobs) > 0 }
	hasNodes := func(part message.Part) bool { return isRecordOf(model.PBS, part) && len(part.Listing.Nodes) > 0 }
	if slices.ContainsFunc(found.Parts, hasJobs) && slices.ContainsFunc(found.Parts, hasNodes) {
		taken.scheduler = model.PBS
	}
	taken.text = text.String()
	found.Parts = slices.DeleteFunc(found.Parts, isRules)
	return taken
}

// splitRules leaves a blank line in the rest for each that it takes. Its tests get a line, and all that follows it.
func splitRules(text string, starts, goesOn func(line, below string) bool) (taken ruleLines, rest string) {
	var ours, others strings.Builder
	below := text
	number := 0
	isInRules := false
	for raw := range strings.Lines(text) {
		below = below[len(raw):]
		number++
		line := strings.TrimRight(raw, "\r\n")
		isBlank := strings.TrimSpace(line) == ""
		wasInRules := isInRules
		isInRules = starts(line, below) || wasInRules && (isBlank || goesOn(line, below))
		if !isInRules {
			others.WriteString(raw)
			continue
		}
		if !wasInRules {
			taken.spans = append(taken.spans, message.Span{First: number})
		}
		if !isBlank {
			taken.spans[len(taken.spans)-1].Last = number
		}
		ours.WriteString(raw)
		others.WriteByte('\n')
	}
	taken.text = ours.String()
	return taken, others.String()
}

// readRules makes a Book of the rules and the records of nodes, and gives the jobs of out their requests.
func (p *Picture) readRules(zone *time.Location, out *model.Listing) error {
	lines := strings.SplitAfter(p.Message.Text, "\n")
	var text strings.Builder
	text.WriteString(p.ruleLines.text)
	for _, part := range p.Message.Parts {
		if isRecordOf(p.ruleLines.scheduler, part) {
			text.WriteString("\n" + cmp.Or(part.Text, strings.Join(lines[part.First-1:min(part.Last, len(lines))], "")))
		}
	}
	if p.ruleLines.scheduler == model.PBS {
		return p.readPBSRules(text.String(), zone, out)
	}
	saved := slurm.SplitSaved(text.String(), zone)
	p.Rules = Rules{Book: saved.Site, HasNodes: saved.Nodes != ""}
	for _, detail := range out.Details {
		if entry, ok := slurm.EntryOf(detail, zone); ok && p.HasRecord(detail.Job) {
			p.Rules.Entries = append(p.Rules.Entries, entry)
		}
	}
	return nil
}

// isRecordOf leaves out tables, and excerpts, whose missing lines would pass for things that were not asked for.
func isRecordOf(scheduler model.Scheduler, part message.Part) bool {
	if part.Listing.Scheduler.Family() != scheduler || isExcerpt(part) {
		return false
	}
	if scheduler == model.Slurm {
		return len(part.Listing.Nodes) > 0 && (part.Text == "" || strings.Contains(part.Text, "NodeName="))
	}
	hasAttributes := part.Text == "" || strings.Contains(part.Text, " = ")
	return len(part.Listing.Details)+len(part.Listing.Nodes) > 0 && hasAttributes
}

func (p *Picture) readPBSRules(text string, zone *time.Location, out *model.Listing) error {
	saved, err := pbs.SplitSaved(text, zone)
	if err != nil {
		return err
	}
	if p.mayLackNodes() {
		saved.DoubtNodes()
	}
	var tied model.Listing
	if err := saved.ListNodes(&tied); err != nil {
		return err
	}
	queuesOf := map[string][]string{}
	for _, node := range tied.Nodes {
		queuesOf[node.Name] = node.Queues
	}
	for i, node := range out.Nodes {
		if queues, isTied := queuesOf[node.Name]; isTied {
			out.Nodes[i].Queues = queues
		}
	}
	p.Rules = Rules{Book: saved.Book, Entries: p.currentEntries(saved.Entries, out), HasNodes: len(tied.Nodes) > 0}
	return nil
}

// mayLackNodes takes a sender to have shown only some nodes, unless the command for them all stands above them.
func (p *Picture) mayLackNodes() bool {
	isSome := func(part message.Part) bool {
		isUnsure := part.Command != "" || len(p.Message.Unread) > 0
		return len(part.Listing.Nodes) > 0 && (isExcerpt(part) || isUnsure && !pbs.AsksForAllNodes(part.Command))
	}
	return slices.ContainsFunc(p.Message.Parts, isSome)
}

// currentEntries has each job once, and none by a record that another block has overtaken.
func (p *Picture) currentEntries(entries []rules.Entry, out *model.Listing) []rules.Entry {
	shown := map[model.Key]*model.Job{}
	for _, job := range out.Jobs {
		shown[model.Key{Base: job.Base, Task: job.Task}] = job
	}
	var current []rules.Entry
	taken := map[model.Key]bool{}
	for _, entry := range slices.Backward(entries) {
		key := model.Key{Base: entry.Job.Base, Task: entry.Job.Task}
		job := shown[key]
		isOvertaken := job != nil && (job.RawState != entry.Job.RawState || !p.HasRecord(job))
		if !taken[key] && !isOvertaken {
			taken[key] = true
			current = append(current, entry)
		}
	}
	slices.Reverse(current)
	return current
}
