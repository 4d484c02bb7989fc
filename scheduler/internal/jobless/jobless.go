// Package jobless gathers what a message holds beside its listings: refusals, job scripts and logs. It does no I/O.
package jobless

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/internal/pick"
	"hpcq/parse"
	"hpcq/parse/model"
)

// Each kind is cut short at this, since a message with more is no ticket. The rest counts as not read.
const mostOfAKind = 10

// Sent is what a message holds that lists no job or node.
type Sent struct {
	Refusals []model.Refusal
	Scripts  []Script
	Logs     []Log
	// Quote is a reason that the prose around a script gives. It may be zero.
	Quote parse.Quote
	// Submitted has the ids that sbatch gave to jobs which the message does not list.
	Submitted []string
	// printed has the numbers of the jobs whose output files were printed, whether or not they show an error.
	printed []string
	// IsMessage says that there is more in it than one log, whose end would then be the end of the text.
	IsMessage bool
	// IDIsFromLog says that the only listed job had no id, and was given the one that a log names.
	IDIsFromLog bool
	// AnswerOn is the id of the job on which it holds an answer of hpcq's, if it holds one.
	AnswerOn string
	// Readings says where each of them stands.
	Readings []parse.Reading
	// Scheduler is the one that they, or the listings beside them, show. It is zero if nothing does.
	Scheduler model.Scheduler
}

// Source is a text as it was read.
type Source struct {
	Message parse.Message
	Jobs    []*model.Job // that it lists
	// End is the last of it, byte for byte.
	End string
	// Scheduler is that of its listings, or the one that the user names. It may be zero.
	Scheduler model.Scheduler
	Now       time.Time
}

// ownAnswer is the title and the verdict with which why starts.
var ownAnswer = lazy.Compile(`(?m)^\s*(\d[\w.+-]*)\S* .*\((?:\S+ on )?\S+\)\n\s*` +
	`(?:(?:Will|May) not start|Waiting|Held|Running|Suspended|Finishing|Completed|Failed|Cancelled|Ended|Unknown)\b`)

// Gather picks them out of a message. It may fill in the id of a job.
func Gather(source Source) Sent {
	sent := Sent{Scheduler: source.Scheduler, IsMessage: isMessage(source)}
	if text := source.Message.Text; len(source.Message.Unread) > 0 {
		const farthest = 64 << 10
		if answer := ownAnswer.FindStringSubmatch(text[:min(len(text), farthest)]); answer != nil {
			sent.AnswerOn = answer[1]
		}
	}
	overridden := false
	for _, block := range source.Message.Jobless {
		if block.Refusal == nil || len(sent.Refusals) == mostOfAKind {
			continue
		}
		sent.addRefusal(*block.Refusal)
		sent.note(block.Name, block.First, block.Last)
		overridden = overridden || hasOptions(block.Typed)
	}
	slices.SortStableFunc(sent.Refusals, func(a, b model.Refusal) int { return rankOf(a) - rankOf(b) })
	for _, block := range source.Message.Jobless {
		if block.ScriptFor == 0 || len(sent.Scripts) == mostOfAKind {
			continue
		}
		script := readScript(block, source, sent.Scheduler)
		script.IsOverridden = overridden
		sent.Scripts = append(sent.Scripts, script)
		sent.Scheduler = cmp.Or(sent.Scheduler, script.Scheduler)
		sent.note(block.Name, block.First, block.Last)
	}
	if len(sent.Scripts) > 0 {
		sent.Quote = quoteIn(source.Message.Loose)
	}
	if sent.IsMessage {
		sent.addLogs(source.Message.Loose, source.Jobs)
	}
	if len(sent.Refusals) > 0 {
		sent.Submitted = submittedIn(source.Message.Loose, source.Jobs)
	}
	sent.nameOnlyJob(source.Jobs)
	for i, log := range sent.Logs {
		sent.Logs[i].owner = log.ownerAmong(source.Jobs)
	}
	return sent
}

func quoteIn(loose []parse.Loose) parse.Quote {
	var lines []string
	for _, run := range loose {
		lines = append(lines, run.Lines...)
	}
	return parse.QuoteIn(strings.Join(lines, "\n") + "\n")
}

var submitted = lazy.Compile(`Submitted batch job (\d+)`)

func submittedIn(loose []parse.Loose, listed []*model.Job) []string {
	var ids []string
	for _, run := range loose {
		for _, said := range submitted.FindAllStringSubmatch(strings.Join(run.Lines, "\n"), mostOfAKind) {
			if len(ids) < mostOfAKind && !slices.Contains(ids, said[1]) && !isListed(said[1], listed) {
				ids = append(ids, said[1])
			}
		}
	}
	return ids
}

func isListed(number string, jobs []*model.Job) bool {
	return slices.ContainsFunc(jobs, func(job *model.Job) bool { return job.Base == number })
}

func (s *Sent) note(name string, first, last int) {
	s.Readings = append(s.Readings, parse.Reading{Name: name, First: first, Last: last})
}

// addRefusal keeps one of those that have the same cause, as when a sentence quotes what a paste has in full.
func (s *Sent) addRefusal(refusal model.Refusal) {
	s.Scheduler = cmp.Or(s.Scheduler, refusal.Scheduler)
	if last := len(s.Refusals) - 1; last >= 0 && isEndOf(refusal, s.Refusals[last]) {
		s.Refusals[last].Lines = slices.Concat(s.Refusals[last].Lines, refusal.Lines)
		return
	}
	isPartOf := func(part, whole model.Refusal) bool {
		return part.Why != "" && part.Why == whole.Why ||
			strings.Contains(strings.Join(whole.Lines, " "), strings.Join(part.Lines, " "))
	}
	if slices.ContainsFunc(s.Refusals, func(other model.Refusal) bool { return isPartOf(refusal, other) }) {
		return
	}
	s.Refusals = slices.DeleteFunc(s.Refusals, func(other model.Refusal) bool { return isPartOf(other, refusal) })
	s.Refusals = append(s.Refusals, refusal)
}

var limitsCode = lazy.Compile(`: error: (?:QOS|Assoc)\w+$`)

// isEndOf reports whether a refusal is only the line that Slurm prints under the code of a limit,
// from which a mail program or a logger has parted it.
func isEndOf(end, start model.Refusal) bool {
	isOfAnyLimit := len(end.Lines) == 1 && strings.Contains(end.Lines[0], "Job violates accounting/QOS policy")
	return isOfAnyLimit && end.Program == start.Program && limitsCode.MatchString(start.Lines[len(start.Lines)-1])
}

// rankOf puts a refusal for a dependency last, since it follows from that of the job which was to come first.
func rankOf(refusal model.Refusal) int {
	return pick.If(strings.Contains(strings.Join(refusal.Lines, " "), "Job dependency problem"), 1, 0)
}

// hasOptions reports whether a submit command was given any, which win over a script's.
func hasOptions(typed string) bool {
	isOption := func(word string) bool { return word[0] == '-' && word != "--test-only" }
	return slices.ContainsFunc(strings.Fields(typed), isOption)
}

// Kinds reads "a refusal from sbatch and a job script". It is empty if there is nothing.
func (s Sent) Kinds() string {
	var names []string
	for _, reading := range s.Readings {
		if !slices.Contains(names, reading.Name) {
			names = append(names, reading.Name)
		}
	}
	return strings.Join(names, " and ")
}
