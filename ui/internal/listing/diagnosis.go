package listing

import (
	"strings"
	"unicode/utf8"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// Why lays a diagnosis out, the same for the screen and the command.
// howToFix says how its fix is applied, as in "Press f". spaced puts a blank line between its sections.
func Why(th theme.Theme, d model.Diagnosis, width int, howToFix string, spaced bool) []string {
	var lines []string
	startSection := func(hasText bool) {
		if spaced && hasText {
			lines = append(lines, "")
		}
	}
	tone := d.Job.State
	if tone == model.Pending && d.Outlook == model.Stuck {
		tone = model.Errored
	}
	for _, line := range paragraphs(width, "", d.Summary) {
		lines = append(lines, th.Bold(th.Paint(tone, line)))
	}

	startSection(len(d.Evidence) > 0 || len(d.Log) > 0)
	lines = append(lines, paragraphs(width, "", d.Evidence...)...)
	lines = append(lines, paragraphs(width, "│ ", d.Log...)...)

	startSection(len(d.Next) > 0)
	lines = append(lines, paragraphs(width, "→ ", d.Next...)...)
	if d.Fix != nil && howToFix != "" {
		for _, line := range fixLines(d, width, howToFix) {
			lines = append(lines, th.Bold(line))
		}
	}

	startSection(d.Source != "")
	if d.Source != "" {
		for _, line := range paragraphs(width, "", d.Source) {
			lines = append(lines, th.Faint(line))
		}
	}
	return lines
}

// fixLines never breaks a command, which could then not be pasted.
func fixLines(d model.Diagnosis, width int, howToFix string) []string {
	if d.FixCommand != "" && strings.Contains(howToFix, d.FixCommand) {
		width = 0
	}
	return paragraphs(width, "→ ", howToFix+" to "+d.Fix.Title+".")
}

// paragraphs wraps each text, hanging from the bullet.
func paragraphs(width int, bullet string, texts ...string) []string {
	indent := strings.Repeat(" ", utf8.RuneCountInString(bullet))
	var lines []string
	for _, text := range texts {
		lines = append(lines, theme.Wrap(bullet+model.Printable(text), width, indent)...)
	}
	return lines
}
