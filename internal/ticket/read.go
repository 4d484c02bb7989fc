package ticket

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
)

// section is a heading and what stands under it.
type section struct {
	title   string
	entries []entry
}

// sectionsOf splits text that starts with a heading, and has no line ends.
func sectionsOf(text string) []section {
	var sections []section
	parts := strings.Split(" "+text+" ", " "+headingMark+" ")
	for i := 1; i+1 < len(parts); i += 2 {
		sections = append(sections, section{strings.Join(strings.Fields(parts[i]), " "), entriesOf(parts[i+1])})
	}
	return sections
}

func entriesOf(text string) []entry {
	var entries []entry
	var words []string // since the last label
	endValue := func() {
		if len(entries) > 0 {
			entries[len(entries)-1].value = valueOf(words)
		}
		words = nil
	}
	for word := range strings.SplitSeq(text, " ") {
		if word != labelMark {
			words = append(words, word)
			continue
		}
		label := ""
		for label == "" && len(words) > 0 {
			label = words[len(words)-1]
			words = words[:len(words)-1]
		}
		endValue()
		entries = append(entries, entry{label: valueOf([]string{label})})
	}
	endValue()
	return entries
}

// reportOf reads text whose check was right.
func reportOf(text string) (*model.JobReport, error) {
	job := &model.Job{}
	r := &model.JobReport{Diagnosis: model.Diagnosis{Job: job, Fix: &model.Fix{}}}
	for _, section := range sectionsOf(text) {
		if err := section.readInto(r); err != nil {
			return nil, err
		}
	}
	d := &r.Diagnosis
	if job.ID == "" || job.Scheduler == 0 || d.Summary == "" || r.Made.IsZero() {
		return nil, errors.New("it lacks its job, its time or its verdict")
	}
	if d.Fix.Title == "" {
		d.Fix = nil
	}
	d.UseAsOf = model.TimeOf(r.Made)
	return r, nil
}

func (s section) readInto(r *model.JobReport) error {
	if s.title == recordsHeading {
		for _, entry := range s.entries {
			r.Records = append(r.Records, model.Field{Name: entry.label, Value: entry.value})
		}
		return nil
	}
	slots := slotsUnder(s.title, r)
	for _, entry := range s.entries {
		at := slices.IndexFunc(slots, func(slot slot) bool { return slot.label == entry.label })
		if at < 0 || !slots[at].take(entry.value) {
			return fmt.Errorf("this hpcq does not know %.40q under %.40q", entry.label+" "+entry.value, s.title)
		}
	}
	return nil
}

// slotsUnder first adds an item, for a heading that may come several times.
func slotsUnder(title string, r *model.JobReport) []slot {
	d := &r.Diagnosis
	switch title {
	case fmt.Sprintf("%s %d", titleHeading, format):
		return titleSlots(r)
	case verdictHeading:
		return verdictSlots(d)
	case warningHeading:
		return warningSlots(add(&d.Warnings, model.JobWarning{Job: d.Job}))
	case failureHeading:
		return failureSlots(add(&d.Failures, model.Failure{Sample: &model.Job{}}))
	case requestHeading:
		return requestSlots(d.Job, time.UTC)
	case courseHeading:
		return courseSlots(d.Job, time.UTC)
	case sampleHeading:
		return sampleSlots(add((*[]model.Use)(&d.Use), model.Use{}), time.UTC)
	case logHeading:
		return logSlots(add(&r.Logs, model.LogTail{}))
	case codesHeading:
		return codeSlots(d)
	}
	return nil
}

func add[T any](items *[]T, item T) *T {
	*items = append(*items, item)
	return &(*items)[len(*items)-1]
}
