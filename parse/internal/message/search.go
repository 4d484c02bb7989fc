package message

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

const (
	// maxUnread is how much text in a row may hold no output before the search stops.
	maxUnread = 1 << 20
	// leastWeight is what a shorter line counts for in that, since each one is shown to every Finder.
	leastWeight = 32
	maxParts    = 100_000
	// maxUnreadLines is how many lines of an Unread are kept.
	maxUnreadLines = 100
)

// Options is what Read needs beside the text.
type Options struct {
	// Finders are asked in turn at each line.
	Finders []saved.Finder
	// Zone is that of times which name none.
	Zone *time.Location
	// Cluster is stamped on the jobs and nodes whose output names none.
	Cluster string
	// Keep is the longest that Message.Text may be.
	Keep int
	// Lookahead, unless it is 0, is how many bytes a Finder is shown at least. A longer block is streamed.
	Lookahead int
}

// Read finds and reads the blocks of a message. It fails only if the input does, or is past a limit.
func Read(r io.Reader, options Options) (Message, error) {
	lookahead := cmp.Or(options.Lookahead, usualLookahead)
	s := &search{
		Options: options,
		window:  &window{source: newSource(r), lookahead: lookahead, mayKeep: options.Keep},
		seen:    map[hash]int{},
	}
	err := s.run()
	s.message.Parts = slices.DeleteFunc(s.message.Parts, func(part Part) bool { return part.Listing == nil })
	slices.SortFunc(s.message.Repeats, func(a, b Span) int { return a.First - b.First })
	s.message.Cuts = s.window.source.cuts
	s.message.Text = s.window.kept.String()
	return s.message, errors.Join(err, s.window.source.failure())
}

// search is the state of one call of Read.
type search struct {
	Options
	window  *window
	message Message
	// command and typed are those of the next passage. isSpent says that a block has followed them.
	command, typed string
	isSpent        bool
	// unread is the weight of what has been passed over since the last block.
	unread      int
	blocks      int
	isInUnread  bool
	loose       looseState
	part        Part         // the one being read
	taken       int          // of its lines
	fingerprint hash         // of its letters, however they are spaced or wrapped
	seen        map[hash]int // the index of each Part
}

func (s *search) run() error {
	for s.window.fill() {
		current := s.window.current()
		if s.unread > maxUnread {
			s.message.StoppedAt = current.number
			return nil
		}
		if current.lead != "" {
			s.noteCommandIn(current.lead)
		}
		if current.role == content && !text.Blank(current.text) {
			if block, ok := s.find(); ok {
				if err := s.read(block); err != nil {
					return err
				}
				continue
			}
		}
		if current.goesOn && len(s.message.Parts) > 0 {
			return text.ErrTooLong
		}
		s.passOver(current)
	}
	return nil
}

// passOver moves past a line that starts no block.
func (s *search) passOver(l *line) {
	l.text = cmp.Or(l.emphasised, l.text) // it is no row, and in a log both may mean something
	s.noteLoose(l)
	switch {
	case l.role == prompt:
		s.command = commandTyped(l.text)
		s.typed = l.text
		s.noteCancel(l)
		s.isSpent = false
		s.isInUnread = false
	case l.role == markup || text.Blank(l.text):
	case s.noteCommandIn(l.text):
		s.noteCancel(l)
		s.isInUnread = false
	default:
		s.noteUnread(l)
	}
	s.unread += max(len(l.literal)+1, leastWeight)
	s.window.advance(1)
}

// noteCommandIn reports whether the prose is only a command. Any prose parts a command from what follows its output.
func (s *search) noteCommandIn(prose string) bool {
	command, isAlone := commandNamed(prose)
	if command != "" || s.isSpent {
		s.command = command
		s.typed = ""
		s.isSpent = false
	}
	return isAlone
}

func (s *search) noteUnread(l *line) {
	if !s.isInUnread {
		s.message.Unread = append(s.message.Unread, Unread{Span: Span{First: l.number}})
		s.isInUnread = true
	}
	run := &s.message.Unread[len(s.message.Unread)-1]
	run.Last = l.number
	if len(run.Lines) < maxUnreadLines {
		run.Lines = append(run.Lines, l.text)
	}
}

// noteForeign tells as unread those of a block's lines that are among so many, of which the current one is at first.
func (s *search) noteForeign(foreign []int, first, count int) {
	for _, at := range foreign {
		if at >= first && at < first+count {
			s.isInUnread = false
			s.noteUnread(&s.window.lines[s.window.at+at-first])
		}
	}
}

// read has the block read, and moves past it.
func (s *search) read(block found) error {
	if block.Refusal != nil || block.ScriptFor != 0 {
		s.takeJobless(block)
		return nil
	}
	s.loose = looseState{size: s.loose.size}
	first := s.window.current()
	s.part = Part{
		Span: Span{first.number, first.number},
		Name: block.Name, Whole: block.Whole, Doubt: block.Doubt, Command: s.command, Quoted: first.depth,
		Listing: &model.Listing{Cluster: s.Cluster, Scheduler: block.finder.Scheduler},
	}
	s.fingerprint, s.taken = 1, 0
	var body io.Reader
	if s.isLong(block) {
		body = s.stream(block)
	} else {
		s.part.Text = s.textOf(block.Block)
		body = strings.NewReader(s.part.Text)
		s.noteForeign(block.Foreign, 0, block.Lines)
		s.take(block.Lines)
	}
	if block.Doubt == "" && block.Read != nil {
		s.part.Err = block.Read(body, s.Zone, s.part.Listing)
	}
	if !isPastLimit(s.part.Err) {
		_, err := io.Copy(io.Discard, body)
		s.part.Err = cmp.Or(s.part.Err, err)
	}
	if isPastLimit(s.part.Err) {
		return s.part.Err
	}
	if s.taken == 0 { // the Finder took none of a long block when it was shown less of it
		s.take(block.Lines)
		s.part.Doubt = cmp.Or(s.part.Doubt, "it is too long to be read as it stands; ask for it as an attachment")
		s.part.Err = nil
	}
	return s.finishPart()
}

func isPastLimit(err error) bool {
	_, is := errors.AsType[*model.LimitError](err)
	return is
}

// textOf ends the block's text as the input ends its last line, since a reader knows a cut by that.
func (s *search) textOf(block saved.Block) string {
	if s.window.lines[s.window.at+block.Lines-1].unterminated {
		return strings.TrimRight(block.Text, "\n")
	}
	if strings.HasSuffix(block.Text, "\n") {
		return block.Text
	}
	return block.Text + "\n"
}

// take moves past lines of the part that is being read.
func (s *search) take(lines int) {
	w := s.window
	for i := w.at; i < w.at+lines; i++ {
		taken := &w.lines[i]
		s.part.IsCut = s.part.IsCut || taken.afterCut && taken.number > s.part.First
		if !text.Blank(taken.text) {
			s.part.Last = taken.number
		}
		if taken.hasRemark {
			s.message.Remarks = append(s.message.Remarks, taken.number)
		}
		s.fingerprint = s.fingerprint.withText(taken.text)
	}
	s.taken += lines
	w.advance(lines)
}

func (s *search) finishPart() error {
	if s.window.fill() {
		s.part.IsCut = s.part.IsCut || s.window.current().afterCut
	} else {
		s.part.IsCut = s.part.IsCut || s.window.source.isCut
	}
	s.isSpent = true
	s.isInUnread = false
	s.unread = 0
	// An excerpt takes its job from the command above it, so the same words may be of another job.
	if jobs := s.part.Listing.Jobs; len(jobs) > 0 {
		s.fingerprint = s.fingerprint.withText(jobs[0].ID)
	}
	s.keepUnlessRepeat()
	s.blocks++
	if s.blocks > maxParts {
		return &model.LimitError{What: "the text has over 100,000 blocks of output"}
	}
	return nil
}

// keepUnlessRepeat keeps the newest of blocks that say the same, since a different one may stand between them.
func (s *search) keepUnlessRepeat() {
	parts := s.message.Parts
	if at, isSeen := s.seen[s.fingerprint]; isSeen {
		if s.part.Quoted > parts[at].Quoted {
			s.message.Repeats = append(s.message.Repeats, s.part.Span)
			return
		}
		s.message.Repeats = append(s.message.Repeats, parts[at].Span)
		parts[at] = Part{} // Read takes it out
	}
	s.seen[s.fingerprint] = len(parts)
	s.message.Parts = append(s.message.Parts, s.part)
}
