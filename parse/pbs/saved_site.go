package pbs

import (
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// Saved is a file with the output of several commands.
type Saved struct {
	Book    rules.Book
	Entries []rules.Entry
	// Jobs is the text of the jobs, which is empty if there are none.
	Jobs string

	site  *site
	nodes model.Listing
}

// HoldsRules reports whether saved text has jobs or nodes, and beside them some other part of a site.
func HoldsRules(saved string) bool {
	if !strings.Contains(saved, " = ") {
		return false
	}
	parts := sectionsOf(saved).texts
	return len(parts) > 1 && (parts[JobsPart] != nil || parts[NodesPart] != nil)
}

var errNotSaved = errors.New("not in the saved output")

// SplitSaved reads the rules out of saved text. Its times are in the zone.
func SplitSaved(saved string, zone *time.Location) (*Saved, error) {
	found := sectionsOf(saved)
	s := &site{zone: zone, isSaved: true, server: &level{owner: serverOwner}, missed: map[Part]error{}}
	s.torque = torqueSigns.MatchString(saved)
	result := &Saved{Book: s, Jobs: found.text(JobsPart), site: s}
	fetch := func(part Part, parse func(io.Reader) error) error {
		if found.texts[part] == nil {
			return errNotSaved
		}
		return parse(strings.NewReader(found.text(part)))
	}
	nodes := newNodeSet(zone)
	s.missed[NodesPart] = fetch(NodesPart, func(r io.Reader) error { return nodes.readText(r, &result.nodes) })
	if err := s.missed[NodesPart]; err != nil && !errors.Is(err, errNotSaved) {
		return nil, err
	}
	s.vnodes = nodes.vnodes
	s.mayLackNodes = found.namesNodes || len(byHost(s.vnodes, false)) == 1 || result.nodes.Unreadable > 0
	s.missed[QueuesPart] = fetch(QueuesPart, s.readQueues)
	s.missed[ServerPart] = fetch(ServerPart, s.readServer)
	if found.texts[ReservationsPart] != nil || slices.ContainsFunc(s.queues, (*level).isReservation) {
		s.missed[ReservationsPart] = fetch(ReservationsPart, s.readReservations)
	}
	if slices.ContainsFunc(s.vnodes, (*vnode).hidesGPUUse) {
		s.missed[JobsPart] = errNotSaved
	}
	s.makeHosts()
	// A table of jobs has no requests in it, and what is amiss in their records is told when they are listed.
	result.Entries, _ = readEntries(strings.NewReader(result.Jobs), readJobs, zone, &model.Listing{})
	return result, nil
}

// ListNodes adds the hosts, with the queues that are tied to them.
func (s *Saved) ListNodes(out *model.Listing) error {
	if s.nodes.Unreadable > 0 && out.Unreadable == 0 {
		out.FirstUnreadable = s.nodes.FirstUnreadable
	}
	out.Unreadable += s.nodes.Unreadable
	s.site.tieQueues()
	return (&nodeSet{vnodes: s.site.vnodes}).finish(out)
}

// torqueSigns are attributes that only Torque prints, of a job, a node and the server.
var torqueSigns = lazy.Compile(`(?m)^[ \t]+(fault_tolerant|np|tcp_timeout) = `)

// sections is saved text, by the part that it tells of.
type sections struct {
	texts      map[Part]*strings.Builder
	namesNodes bool // a prompt shows that only some nodes were asked for
}

func (s sections) text(part Part) string {
	if s.texts[part] == nil {
		return ""
	}
	return s.texts[part].String()
}

var (
	pbsnodesCommand = lazy.Compile(`\bpbsnodes\b([^;|&]*)`)
	allNodesFlag    = lazy.Compile(`^\s*$|\s-[a-zA-Z]*a`)
	tableHeader     = lazy.Compile(`(?i)^\s*` + tableStart)
)

// sectionsOf leaves out what stands above the first section. Prompts are left for the readers to pass over.
func sectionsOf(saved string) sections {
	found := sections{texts: map[Part]*strings.Builder{}}
	var current *strings.Builder
	rest := saved
	for raw := range strings.Lines(saved) {
		rest = rest[len(raw):]
		line := strings.TrimRight(raw, "\r\n")
		if part, starts := partStartedBy(line, rest); starts {
			if found.texts[part] == nil {
				found.texts[part] = &strings.Builder{}
			}
			current = found.texts[part]
		} else if command := pbsnodesCommand.FindStringSubmatch(line); command != nil && text.IsPrompt(line) {
			found.namesNodes = found.namesNodes || !allNodesFlag.MatchString(command[1])
		}
		if current != nil {
			current.WriteString(raw)
		}
	}
	return found
}

// headings gives the words that open a record of each part, and the attributes that may come first in it.
var headings = []struct {
	part  Part
	start recordStart
	first []string
}{
	{ServerPart, idAfter("Server:"), []string{"server_state"}},
	{QueuesPart, idAfter("Queue:"), []string{"queue_type"}},
	{ReservationsPart, idAfter("Resv ID:"), []string{"reserve_name", "reserve_owner"}},
	{NodesPart, nodeName, []string{"mom", "state", "ntype"}},
}

// partStartedBy goes by the next line too, since a job's environment can hold any one line.
func partStartedBy(line, rest string) (Part, bool) {
	if text.Blank(line) || strings.Contains(line, " = ") {
		return JobsPart, false
	}
	for _, heading := range headings {
		if _, starts := heading.start(line); starts && slices.Contains(heading.first, firstAttribute(rest)) {
			return heading.part, true
		}
	}
	_, isJob := idAfter("Job Id:")(line)
	return JobsPart, isJob || tableHeader.MatchString(line)
}

// DoubtNodes has the Book allow for nodes that the text lacks.
func (s *Saved) DoubtNodes() { s.site.mayLackNodes = true }

// AsksForAllNodes reports whether a command is one of pbsnodes that lists every node, with nothing to filter it.
func AsksForAllNodes(command string) bool {
	arguments := pbsnodesCommand.FindStringSubmatch(command)
	return arguments != nil && allNodesFlag.MatchString(arguments[1]) && !strings.Contains(command, "|")
}

func firstAttribute(rest string) string {
	line, _, _ := strings.Cut(strings.TrimLeft(rest, " \t\r\n"), "\n")
	field, _ := attribute(line)
	return strings.ToLower(field.Name)
}

// unsavedTerms holds a job against what is known without its queue: the server's limits, and all the nodes.
func (s *site) unsavedTerms(name string, ask rules.Ask) rules.Terms {
	queue := newLevel("queue "+name, &record{id: name})
	terms := rules.Terms{Queue: name, Ask: ask, HostsUnseen: true}
	if isIn(queue, ask) {
		terms = s.admission(queue, ask)
		s.addRunLimits(queue, &terms)
		s.addHosts(s.vnodes, &terms)
	}
	what := "the rules of " + queue.owner + " (" + errNotSaved.Error() + ")"
	terms.Unseen = append(terms.Unseen, rules.Unseen{What: what, Ask: "run qstat -Q -f"})
	return terms
}
