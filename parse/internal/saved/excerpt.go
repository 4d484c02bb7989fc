package saved

import "hpcq/parse/model"

// Passage is a message from one of its lines on, with its quoting, fences and tags taken off.
type Passage struct {
	// Lines have no line ends. They stop at the next prompt or fence, and may go on into prose or other output.
	Lines []string
	// Command is the last one of a scheduler that the message names above them, such as "qstat -j 56". It may be empty,
	// or belong to other output.
	Command string
	// Typed is what was typed at the last prompt above them, whichever program it runs, such as "cat slurm-7.out".
	Typed string
	// GoesOn says that the Lines follow records of a long block, which the same Finder took.
	GoesOn bool
	// FollowsCut, unless it is nil, reports whether the sender marked a cut right above one of the Lines.
	FollowsCut func(line int) bool
}

// Block is the output of one command, or a part of it, at the start of a Passage.
type Block struct {
	// Lines is how many of the passage's it takes.
	Lines int
	// Foreign is those of them that are no part of it, counted from 0. They are told as not read.
	Foreign []int
	// Name says what it is to the user, such as "squeue" or "part of qstat -j".
	Name string
	// Text is those lines for Read, with what a mail program wrapped put together again.
	Text string
	Read Reader
	// Doubt, unless it is empty, is why the lines cannot be read safely. Read is then not called.
	Doubt string
	// Whole is the command that prints all of it, with ID for a job's. It is empty if the block lacks nothing.
	Whole string
	// Refusal or ScriptFor is set in place of Read, for a submit command's refusal or a job script.
	Refusal   *model.Refusal
	ScriptFor model.Scheduler
	// HasRemark says that the sender's own words follow a Refusal on its last line.
	HasRemark bool
}

// Finder picks one kind of Block out of a message.
type Finder struct {
	Scheduler model.Scheduler
	// Find reports whether such a block starts at the passage's first line. It is asked at every line, so it must
	// look no more than a few lines beyond those that it takes. It never takes prose.
	Find func(Passage) (Block, bool)
}
