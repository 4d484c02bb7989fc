package listing

import (
	"fmt"
	"strings"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

var severityTones = map[model.Severity]model.State{model.Fatal: model.Errored, model.Warning: model.Pending}

// Findings gives each mistake in a script as a compiler would, with the next step below it.
func Findings(t theme.Theme, name string, fits []model.ScriptFit, width int) []string {
	var lines []string
	for _, fit := range fits {
		for _, finding := range fit.Findings {
			place := name
			if finding.Line > 0 {
				place += fmt.Sprintf(":%d", finding.Line)
			}
			words := finding.Words
			if len(fits) > 1 {
				words = "on " + fit.Cluster + ", " + words
			}
			severity := t.Paint(severityTones[finding.Severity], string(finding.Severity))
			heading := t.Bold(model.Printable(place)+":") + " " + severity + ": " + model.Printable(words)
			lines = append(lines, theme.Wrap(heading, width, "  ")...)
			lines = append(lines, theme.Wrap("  "+model.Printable(finding.Next), width, "  ")...)
		}
	}
	return lines
}

// ScriptVerdicts gives each cluster's answer to a script in full, since a table would cut the reason short.
func (tc TableContext) ScriptVerdicts(t theme.Theme, fits []model.ScriptFit, width int) []string {
	var lines []string
	for _, fit := range fits {
		line := t.Paint(fitTone(fit.Fit), withGlyph(fitTone(fit.Fit), fitWord(fit.Fit)))
		if fit.Queue != "" {
			line += " in queue " + model.Printable(fit.Queue)
		}
		if tc.ShowClusters {
			line += " on " + model.Printable(fit.Cluster)
		}
		lines = append(lines, theme.Wrap(joinKnown(line, ": ", model.Printable(tc.fitReason(fit.Fit))), width, "  ")...)
		if len(fit.Elsewhere) > 0 {
			elsewhere := "  As it is, it would start in queue " + strings.Join(fit.Elsewhere, " or ") + "."
			lines = append(lines, theme.Wrap(model.Printable(elsewhere), width, "  ")...)
		}
	}
	return lines
}
