package slurm

import (
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// SubmissionFormat is the argument of sacct -o whose output ReadSubmissions reads. It needs Slurm 21.08.
const SubmissionFormat = "JobID,Submit,SubmitLine"

// Submission is what accounting tells of how an array was submitted. The line itself may hold secrets, and is not kept.
type Submission struct {
	Record  string        // the id of one of its records
	Time    model.Time    // the latest among its tasks, each of which is submitted anew when it is requeued
	Indexes model.TaskSet // empty if the line has no --array, which is then in the script
}

// ReadSubmissions reads the output of sacct --parsable --delimiter with SubmissionFormat, by base id.
// Of jobs with one number it keeps the latest. It passes over a record that is unreadable or has no line.
func ReadSubmissions(r io.Reader, sep Separator) (map[string]Submission, error) {
	found := map[string]Submission{}
	rows := delimited{sep: sep, end: "\n", width: 3, asText: copied}
	err := rows.read(r, &model.Listing{}, func(cells []string) error {
		base, submitted, line := model.BaseOf(cells[0]), text.Time(cells[1], time.UTC), cells[2]
		if line != "" && submitted > found[base].Time {
			indexes := lineIndexes(strings.Fields(line))
			found[strings.Clone(base)] = Submission{Record: cells[0], Time: submitted, Indexes: indexes}
		}
		return nil
	})
	return found, err
}

// lineIndexes finds --array in a command line. Slurm drops the quotes, so nothing shows where a value with spaces
// ends. Past one, a word is taken for the option only if it is unlikely to be the script's own.
func lineIndexes(words []string) model.TaskSet {
	if indexes := optionIndexes(words[min(1, len(words)):]); indexes != nil {
		return indexes
	}
	hasNoScript := slices.ContainsFunc(words, isWrap)
	for i := len(words) - 1; i > 0; i-- {
		mayBeOption := strings.HasPrefix(words[i], "--array") || hasNoScript && strings.HasPrefix(words[i], "-a")
		if !mayBeOption {
			continue
		}
		if indexes := optionIndexes(words[i:]); indexes != nil {
			return indexes
		}
	}
	return nil
}

// EnvironmentIndexes finds SBATCH_ARRAY_INX in the output of sacct --env-vars. It is empty if there is none.
func EnvironmentIndexes(output string) model.TaskSet {
	for line := range strings.Lines(output) {
		if value, found := strings.CutPrefix(strings.TrimSpace(line), "SBATCH_ARRAY_INX="); found {
			indexes, _ := model.ParseTasks(strings.Trim(value, "[]"))
			return indexes
		}
	}
	return nil
}

// StoredScriptIndexes is ScriptIndexes for the output of sacct --batch-script, which starts with a title and a rule.
func StoredScriptIndexes(output string) model.TaskSet {
	_, script, _ := strings.Cut(output, "-----\n")
	return ScriptIndexes(script)
}

// optionIndexes reads the last --array among the options that some words start with.
func optionIndexes(words []string) model.TaskSet {
	value, _ := ReadSubmitLine("sbatch "+strings.Join(words, " "), Recorded{}).Option("array")
	indexes, _ := model.ParseTasks(strings.Trim(value, `"'[]`))
	return indexes
}

func isWrap(word string) bool { return strings.HasPrefix(word, "--wrap") }
