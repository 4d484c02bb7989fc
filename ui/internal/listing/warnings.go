package listing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// Warnings has those of running jobs, each job's with the most pressing first.
type Warnings map[model.Key][]model.JobWarning

// Of is the warnings of a row's job. For a fold it is the first of each kind, which says how many more there are.
func (w Warnings) Of(row Row) []model.JobWarning {
	if row.Fold == nil {
		return w.ofJob(row.Job)
	}
	return w.inFold(row.Fold).Warnings()
}

func (w Warnings) ofJob(job *model.Job) []model.JobWarning {
	if job.State != model.Running {
		return nil
	}
	return w[job.Key()]
}

func (w Warnings) inFold(fold *Fold) *model.WarningGroups {
	var groups model.WarningGroups
	if fold.workflow != nil {
		return cmp.Or(fold.workflow.warnings, &groups)
	}
	if len(w) == 0 {
		return &groups
	}
	for _, part := range fold.Parts {
		groups.Add(w.ofJob(part))
	}
	return &groups
}

// troubles follow a count of jobs.
var troubles = map[model.WarningKind]string{
	model.OnDownNode:    "on a down node",
	model.NearMemory:    "short of memory",
	model.NearTimeLimit: "short of time",
	model.IdleCPUs:      "idle",
	model.IdleGPU:       "with an idle GPU",
	model.OneCoreBusy:   "on one core",
	model.QuietLog:      "gone quiet",
}

func (w Warnings) briefs(row Row) []string {
	var briefs []string
	if row.Fold == nil {
		for _, warning := range w.ofJob(row.Job) {
			briefs = append(briefs, warning.Brief)
		}
		return briefs
	}
	for _, group := range w.inFold(row.Fold) {
		if group.Count > 0 {
			briefs = append(briefs, fmt.Sprintf("%d %s", group.Count, troubles[group.First.Kind]))
		}
	}
	return briefs
}

func (w Warnings) concern(row Row) bool { return len(w.briefs(row)) > 0 }

// addTo puts a row's warnings in its text. Those of a fold go last, so that a cut never hides its failures.
func (w Warnings) addTo(row Row, text string) string {
	briefs := strings.Join(w.briefs(row), "; ")
	switch {
	case briefs == "":
		return text
	case row.Fold != nil:
		return theme.WarningGlyph + " " + joinKnown(text, "; ", briefs)
	}
	return theme.WarningGlyph + " " + joinKnown(briefs, " · ", text)
}

// warningLines gives what was seen and what to do, for each warning.
func warningLines(th theme.Theme, d model.Diagnosis, width int) []string {
	var lines []string
	for _, warning := range d.Warnings {
		for _, line := range paragraphs(width, theme.WarningGlyph+" ", warning.Fact) {
			lines = append(lines, th.Warning(line))
		}
		if !slices.Contains(d.Next, warning.Advice) {
			lines = append(lines, paragraphs(width, "→ ", warning.Advice)...)
		}
	}
	return lines
}
