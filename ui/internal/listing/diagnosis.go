package listing

import (
	"slices"
	"strings"
	"unicode/utf8"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// Why lays a diagnosis out for the screen.
// howToFix says how its fix is applied, as in "Press f". spaced puts a blank line between its sections.
func Why(th theme.Theme, d model.Diagnosis, width int, howToFix string, spaced bool) []string {
	return whyAround(paragraphs(width, "→ ", d.Next...), th, d, width, howToFix, spaced)
}

// PrintedWhy is Why for a shell, where a command in the advice stays on one line, so that it can be pasted.
func PrintedWhy(th theme.Theme, d model.Diagnosis, width int) []string {
	var advice []string
	for _, step := range d.Next {
		advice = append(advice, adviceLines(step, width)...)
	}
	return whyAround(advice, th, d, width, "Run "+d.FixCommand, true)
}

func whyAround(advice []string, th theme.Theme, d model.Diagnosis, width int, howToFix string, spaced bool) []string {
	var lines []string
	startSection := func(hasText bool) {
		if spaced && hasText {
			lines = append(lines, "")
		}
	}
	tone := model.Failed // of a log with no job
	if d.Job != nil {
		tone = d.Job.State
	}
	if tone == model.Pending && d.Outlook == model.Stuck {
		tone = model.Errored
	}
	for _, line := range paragraphs(width, "", d.Summary) {
		lines = append(lines, th.Bold(th.Paint(tone, line)))
	}

	if d.Reported != "" {
		lines = append(lines, paragraphs(width, "", d.Reported)...)
	}

	startSection(len(d.Warnings) > 0)
	lines = append(lines, warningLines(th, d, width)...)
	startSection(len(d.Use) > 0)
	lines = append(lines, useLines(th, d, width)...)

	log := d.Log
	if slices.ContainsFunc(d.Failures, func(f model.Failure) bool { return slices.Equal(f.Log, log) }) {
		log = nil // it is quoted with its group
	}
	startSection(len(d.Evidence) > 0 || len(log) > 0)
	lines = append(lines, paragraphs(width, "", d.Evidence...)...)
	lines = append(lines, paragraphs(width, "│ ", log...)...)

	for i, failure := range d.Failures {
		startSection(i <= maxFailuresInFull)
		lines = append(lines, paragraphs(width, "", FailureTitle(failure))...)
		if spaced && i < maxFailuresInFull {
			lines = append(lines, failureLines(th, failure, width)...)
		}
	}

	startSection(len(d.Next) > 0)
	lines = append(lines, advice...)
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

// Later groups of failed tasks get a line each.
const maxFailuresInFull = 10

// FailureTitle reads "Tasks 2,7: no module named x".
func FailureTitle(failure model.Failure) string { return failure.Tasks.Named() + ": " + failure.Cause }

func failureLines(th theme.Theme, failure model.Failure, width int) []string {
	var lines []string
	if failure.Note != "" {
		lines = paragraphs(width, "  ", failure.Note)
	}
	lines = append(lines, paragraphs(width, "  │ ", failure.Log...)...)
	if failure.LogCommand != "" {
		lines = append(lines, th.Faint("  Log: "+model.Printable(failure.LogCommand)))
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
