package ticket

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"hpcq/parse/model"
)

// MaxSize is the most bytes in a report, which most terminals still take for their clipboard.
const MaxSize = 48 << 10

// bounds is how much a report keeps: the characters of one value, and the items of one list.
type bounds struct{ characters, items int }

// Each is tried only if the report is too large with the one before.
var tighterBounds = []bounds{{2000, 200}, {1000, 40}, {400, 20}, {200, 8}, {100, 3}, {50, 1}}

// Write lays a report out. It leaves out whatever may hold the job's environment.
func Write(report model.JobReport) string {
	var written string
	for _, most := range tighterBounds {
		w := writer{most: most}
		written = w.write(withoutEnvironment(report))
		if len(written) <= MaxSize {
			break
		}
	}
	return written
}

type writer struct {
	most        bounds
	isShortened bool
}

func (w *writer) write(r model.JobReport) string {
	d := &r.Diagnosis
	if len(d.Job.ID) > w.most.characters { // the id of scattered tasks
		d.Job = d.Job.Whole()
		w.isShortened = true
	}
	if d.Fix == nil {
		d.Fix = &model.Fix{}
	}
	w.foldFailures(d)
	zone := r.Made.Location()

	body := w.section(verdictHeading, verdictSlots(d))
	for _, warning := range d.Warnings {
		body += w.section(warningHeading, warningSlots(&warning))
	}
	for _, failure := range d.Failures {
		body += w.section(failureHeading, failureSlots(&failure))
	}
	body += w.section(requestHeading, requestSlots(d.Job, zone))
	body += w.section(courseHeading, courseSlots(d.Job, zone))
	for _, sample := range newestFigures(d.Use) {
		body += w.section(sampleHeading, sampleSlots(&sample, zone))
	}
	for _, log := range r.Logs {
		log.Lines = log.Lines[len(log.Lines)-w.kept(len(log.Lines)):]
		body += w.section(logHeading, logSlots(&log))
	}
	body += w.records(r.Records)
	body += w.section(codesHeading, codeSlots(d))

	if w.isShortened && len(r.Omissions) == 0 {
		const omission = "A list stops at %d items, and a text at %d characters."
		r.Omissions = []string{fmt.Sprintf(omission, w.most.items, w.most.characters)}
	}
	checked := w.section(fmt.Sprintf("%s %d", titleHeading, format), titleSlots(&r)) + body
	return checked + heading(endHeading+" "+checkOf(checked))
}

// kept is how many items of a list there is room for.
func (w *writer) kept(items int) int {
	w.isShortened = w.isShortened || items > w.most.items
	return min(items, w.most.items)
}

// foldFailures gives a sentence to each group that there is no room for, or whose tasks are too scattered to list.
func (w *writer) foldFailures(d *model.Diagnosis) {
	var kept []model.Failure
	for _, failure := range d.Failures {
		if len(kept) < w.most.items && len(failure.Tasks.String()) <= w.most.characters {
			kept = append(kept, failure)
			continue
		}
		d.Evidence = append(slices.Clip(d.Evidence), failure.Tasks.Named()+": "+failure.Cause)
		w.isShortened = true
	}
	d.Failures = kept
}

// newestFigures keeps the samples that have the newest of some figure.
func newestFigures(trend model.Trend) model.Trend {
	newest := []model.Use{
		trend.LastWith(model.Use.HasCPU), trend.LastWith(model.Use.HasMemory), trend.LastWith(model.Use.HasGPU),
	}
	isOlder := func(sample model.Use) bool { return !slices.Contains(newest, sample) }
	return slices.DeleteFunc(slices.Clone(trend), isOlder)
}

func (w *writer) section(title string, slots []slot) string {
	var entries []entry
	for _, slot := range slots {
		values := slot.values()
		for _, value := range values[:w.kept(len(values))] {
			if clipped := w.clip(value); clipped == value || !slot.exact {
				entries = append(entries, entry{slot.label, clipped})
			}
		}
	}
	return layOut(title, entries)
}

func (w *writer) records(fields []model.Field) string {
	const fieldsPerItem = 4 // a whole record has about as many as four lists
	kept := fieldsPerItem * w.kept((len(fields)+fieldsPerItem-1)/fieldsPerItem)
	var entries []entry
	for _, field := range fields[:min(len(fields), kept)] {
		name := strings.Join(strings.Fields(plain(field.Name)), "_")
		if name != "" && field.Value != "" {
			entries = append(entries, entry{escaped(fmt.Sprintf("%.*s", longestWord, name)), w.clip(field.Value)})
		}
	}
	return layOut(recordsHeading, entries)
}

func (w *writer) clip(value string) string {
	if utf8.RuneCountInString(value) <= w.most.characters {
		return value
	}
	w.isShortened = true
	return fmt.Sprintf("%.*s…", w.most.characters, value)
}

func heading(title string) string { return headingMark + " " + title + " " + headingMark + "\n" }

// layOut is empty for a section with no entries.
func layOut(title string, entries []entry) string {
	if len(entries) == 0 {
		return ""
	}
	labelWidth := 0
	for _, entry := range entries {
		labelWidth = max(labelWidth, min(len(entry.label), widestLabel))
	}
	var lines []string
	for _, entry := range entries {
		lines = append(lines, entry.lines(labelWidth)...)
	}
	return heading(title) + strings.Join(lines, "\n") + "\n\n"
}
