// Package message finds the blocks of scheduler output in a message as it was sent, and has each one read.
// Clean output is a message of one block.
package message

import "hpcq/parse/model"

// Message is what was found in a text. Its lines are numbered from 1.
type Message struct {
	Parts []Part
	// Jobless is the blocks that are no Parts, and Loose the lines of no block, in which a job's log may be.
	Jobless []Jobless
	Loose   []Loose
	// Unread is the lines of no Part, apart from blank ones, prompts, commands and markup.
	Unread []Unread
	// Repeats is the blocks that say again what one of the Parts does, as a reply's quotation does.
	Repeats []Span
	// Cuts is the lines at which the sender marked something as left out.
	Cuts []int
	// Remarks is the lines of blocks at whose end the sender added a remark, which was not read.
	Remarks []int
	// Cancels is the first hundred commands that cancel jobs by their ids.
	Cancels []Cancel
	// StoppedAt, unless it is 0, is the line from which nothing was looked at, after a long stretch with no output.
	StoppedAt int
	// IsMail says that it is a saved mail, whose lines are numbered as they stand in its decoded text.
	IsMail bool
	// Text is all of it without its quoting and markup, line for line. It is empty if it is longer than Options.Keep.
	Text string
}

// Span is a run of lines, with both ends in it.
type Span struct{ First, Last int }

// Unread is a run of lines that were not read.
type Unread struct {
	Span
	// Lines is the first hundred of them that are not blank.
	Lines []string
}

// Part is one block, read into a Listing of its own.
type Part struct {
	Span
	// Name, Whole and Doubt are those of its saved.Block, and Command is that of its saved.Passage.
	Name, Whole, Doubt, Command string
	// Quoted is how many replies deep it stands. The deeper is the older.
	Quoted int
	// IsCut says that the sender marked something as left out, in it or at its end.
	IsCut bool
	// Text is what its reader was given. It is empty for a block so long that it was streamed.
	Text string
	// Listing is never nil, and has the Scheduler. It is empty if there is a Doubt.
	Listing *model.Listing
	// Err is why its reading stopped.
	Err error
}
