package listing

import (
	"cmp"
	"strings"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// Why lays a diagnosis out, the same for the screen and the command. howToFix says how its fix is applied, as in "Press f".
func Why(th theme.Theme, d model.Diagnosis, width int, howToFix string, spaced bool) []string {
	var lines []string
	add := func(lead, text string, style func(string) string) {
		for _, line := range theme.Wrap(lead+model.Printable(text), width, strings.Repeat(" ", len([]rune(lead)))) {
			lines = append(lines, style(line))
		}
	}
	plain := func(text string) string { return text }
	pause := func(before int) {
		if spaced && before > 0 {
			lines = append(lines, "")
		}
	}
	add("", d.Summary, func(text string) string { return th.Bold(th.Paint(d.Job.State, text)) })
	pause(len(d.Evidence) + len(d.Log))
	for _, text := range d.Evidence {
		add("", text, plain)
	}
	for _, text := range d.Log {
		add("│ ", text, plain)
	}
	pause(len(d.Next))
	for _, text := range d.Next {
		add("→ ", text, plain)
	}
	if d.Fix != nil && howToFix != "" {
		add("→ ", howToFix+" to "+d.Fix.Title+".", th.Bold)
	}
	if pause(len(d.Source)); d.Source != "" {
		add("", d.Source, th.Faint)
	}
	return lines
}

// Title reads "12 train".
func Title(job *model.Job) string {
	return model.Printable(cmp.Or(strings.TrimSpace(job.ID+" "+job.Name), "this job"))
}
