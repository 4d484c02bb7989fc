package slurm

import (
	"cmp"
	"io"
	"strings"

	"hpcq/parse/model"
)

// MayBeGarbled reports whether scontrol left a mark of a pattern in a job's paths. Some versions expand patterns
// wrongly, as 24.11 does in giving "%001" for "%03a", while squeue gives them as they were written.
func MayBeGarbled(detail model.Detail) bool {
	shown := shownField(detail, "StdOut") + shownField(detail, "StdErr")
	return !detail.Job.IsRange() && hasMark(shown)
}

func hasMark(shown string) bool { return strings.ContainsAny(shown, `%\`) }

// PatternFormat is the argument of squeue --Format whose output ReadPatterns reads.
func (s Separator) PatternFormat() string {
	return "JobArrayID:" + string(s) + ",JobID:" + string(s) + ",StdOut:" + string(s) + ",StdErr:" + string(s)
}

// ReadPatterns reads the output of squeue with PatternFormat, and expands anew the paths that may be garbled.
func ReadPatterns(r io.Reader, sep Separator, details []model.Detail) error {
	byID := map[string]*model.Detail{}
	for i, detail := range details {
		byID[detail.Job.ID] = &details[i]
	}
	rows := delimited{sep: sep, end: "\n", width: 4, asText: copied}
	return rows.read(r, &model.Listing{}, func(cells []string) error {
		id, rawID, stdout, stderr := cells[0], cells[1], cells[2], cells[3]
		detail := byID[id]
		if detail == nil {
			return nil
		}
		if !hasMark(shownField(*detail, "StdOut")) {
			stdout = shownField(*detail, "StdOut") // squeue's default for a task is not the one that is used
		}
		if shownField(*detail, "StdErr") == shownField(*detail, "StdOut") {
			stderr = ""
		}
		setOutputs(detail, rawID, cmp.Or(present(stdout), defaultOutput(detail.Job)), stderr)
		return nil
	})
}

func shownField(detail model.Detail, name string) string { return attributes(detail.Fields).get(name) }
