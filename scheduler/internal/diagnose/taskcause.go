package diagnose

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/logcause"
	"hpcq/scheduler/internal/shell"
)

// basis is what the cause of a task's failure rests on.
type basis uint8

const (
	toldByScheduler basis = iota
	foundInLog
	logNotRecognised
	logEmpty
	logShared
	logMissing
	logUnreadable
	logPastLimit
	logNotSought // as in a preview
)

func (b basis) isUnread() bool {
	return slices.Contains([]basis{logShared, logMissing, logUnreadable, logPastLimit, logNotSought}, b)
}

// taskCause is the same for tasks that failed alike.
type taskCause struct {
	basis    basis
	words    string
	lastLine string // of a log that is not recognised, less its numbers
}

// failedPart is a failed task, or a range of them that never ran, with what its log shows.
type failedPart struct {
	*model.Job
	cause  taskCause
	output Output
	quoted []string
	// ownWords is its cause with its own index in it, where the group's has "<task>".
	ownWords string
}

var numbers = regexp.MustCompile(`[0-9]+`)

func (c *Case) examine(part *model.Job) failedPart {
	output, wasSought := c.Outputs[part.Task]
	found, isRecognised := logcause.FindFor(part, output.Stderr.Text, output.Stdout.Text)
	cause := taskCause{words: cmp.Or(part.Why, "failed")}
	switch {
	case !logcause.MayExplain(part) || part.IsRange():
		cause.basis = toldByScheduler
	case isRecognised:
		cause = taskCause{basis: foundInLog, words: found.Cause}
	case c.Outputs == nil:
		cause.basis = logNotSought
	case !wasSought:
		cause.basis = logPastLimit
	case output.Shared.Path != "":
		cause.basis = logShared
	case errors.Is(output.fault(), shell.ErrNoFile):
		cause.basis = logMissing
	case output.fault() != nil:
		cause.basis = logUnreadable
	case len(found.Lines) > 0:
		cause.basis = logNotRecognised
		cause.lastLine = numbers.ReplaceAllString(found.Lines[len(found.Lines)-1], "0")
	default:
		cause.basis = logEmpty
	}
	return failedPart{Job: part, cause: cause, output: output, quoted: found.Lines}
}

// maxLastLines is the most groups into which their last lines may split tasks that ended alike.
const maxLastLines = 5

// groupFailures puts the failed parts into groups, in the order of their first tasks.
func (c *Case) groupFailures() [][]failedPart {
	var failed []failedPart
	for _, part := range slices.SortedFunc(slices.Values(c.Parts), model.CompareIDs) {
		if part.State == model.Failed && len(part.TaskSet()) > 0 {
			failed = append(failed, c.examine(part))
		}
	}
	joinNumberedCauses(failed)
	dropScatteredLastLines(failed)
	var groups [][]failedPart
	groupOf := map[taskCause]int{}
	for _, part := range failed {
		if _, seen := groupOf[part.cause]; !seen {
			groupOf[part.cause] = len(groups)
			groups = append(groups, nil)
		}
		at := groupOf[part.cause]
		groups[at] = append(groups[at], part)
	}
	return groups
}

// joinNumberedCauses gives one cause to tasks whose causes differ only by their own index,
// as "no file in_4.csv" and "no file in_7.csv" do.
func joinNumberedCauses(failed []failedPart) {
	withCause := map[taskCause]int{}
	for _, part := range failed {
		withCause[part.cause]++
	}
	alike := map[string][]*failedPart{}
	for i, part := range failed {
		if part.cause.basis == foundInLog && withCause[part.cause] == 1 {
			general := withoutIndex(part.cause.words, part.Task)
			alike[general] = append(alike[general], &failed[i])
		}
	}
	for general, parts := range alike {
		if len(parts) == 1 {
			continue
		}
		for _, part := range parts {
			part.ownWords = part.cause.words
			part.cause.words = general
		}
	}
}

// forGroup words a task's next step for all the tasks whose causes differ from its own only by their index.
func (p failedPart) forGroup(step string) string {
	for word := range strings.FieldsSeq(p.ownWords) {
		if general := withoutIndex(word, p.Task); general != word {
			// A number is matched whole, so that the step's other numbers stay as they are.
			own := regexp.MustCompile(`[0-9]*` + regexp.QuoteMeta(strings.ToValidUTF8(word, "")) + `[0-9]*`)
			step = own.ReplaceAllStringFunc(step, func(found string) string {
				return pick.If(found == word, general, found)
			})
		}
	}
	return step
}

func withoutIndex(text, index string) string {
	return numbers.ReplaceAllStringFunc(text, func(number string) string {
		if strings.TrimLeft(number, "0") == strings.TrimLeft(index, "0") {
			return "<task>"
		}
		return number
	})
}

// dropScatteredLastLines leaves tasks in one group where their last lines are too many to be causes.
func dropScatteredLastLines(failed []failedPart) {
	seen := map[taskCause]bool{}
	lastLines := map[string]int{}
	for _, part := range failed {
		if part.cause.basis == logNotRecognised && !seen[part.cause] {
			seen[part.cause] = true
			lastLines[part.cause.words]++
		}
	}
	for i, part := range failed {
		if lastLines[part.cause.words] > maxLastLines {
			failed[i].cause.lastLine = ""
		}
	}
}
