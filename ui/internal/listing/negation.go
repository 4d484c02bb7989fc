package listing

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// Not goes before a word of a filter, to leave out the jobs that the word matches.
const Not = "!"

// negation is one value that a filter leaves out. A mistyped one would leave out nothing, and so hand every job to
// an action. A filter therefore picks no job until each of its negations is confirmed to name something.
type negation struct {
	qualifier Qualifier // empty for a plain word
	value     string
	word      *word // set for a plain word
	confirmed bool
	// names reports whether the value is that of the job, or of some of its tasks.
	names func(*model.Job) bool
	// rest is the job less what the value names. It is nil if nothing is left, or if that cannot be told.
	rest func(*model.Job) *model.Job
}

func (n *negation) String() string {
	if n.qualifier == "" {
		return Not + n.value
	}
	return Not + n.qualifier.with(n.value)
}

// parseNegations reads what follows Not.
func parseNegations(typed string) ([]negation, error) {
	if typed == "" || strings.HasPrefix(typed, Not) {
		return nil, errors.New("write one ! right before a word, as in !state:running")
	}
	qualifier, list, isQualified := cutQualifier(typed)
	if !isQualified {
		return negateWord(newWord(typed))
	}
	values, err := qualifier.values(list)
	if err != nil {
		return nil, err
	}
	if qualifier == IDQualifier {
		return negateIDs(list)
	}
	negations := make([]negation, len(values))
	for i, value := range values {
		negations[i] = negateValue(qualifier, value)
	}
	return negations, nil
}

func negateWord(w word) ([]negation, error) {
	// As a word, 12_4 is in 12_40 and not in 12_[3-9], so it would leave out the wrong task.
	if w.asID != nil {
		return nil, fmt.Errorf("!%[1]s could mean an id or a name; write !id:%[1]s or !name:*%[1]s*", w.typed)
	}
	return []negation{{value: w.typed, word: &w, names: w.isIn, rest: unless(w.isIn)}}, nil
}

func (f *Filter) negatesComment(n *negation, job *model.Job) bool {
	return n.word != nil && f.holdsInComment(n.word, job)
}

func negateValue(qualifier Qualifier, value string) negation {
	field := fields[qualifier]
	names := func(job *model.Job) bool { return field.matches(job, value) }
	mayName := func(job *model.Job) bool { return names(job) || field.unknown != nil && field.unknown(job) }
	return negation{
		qualifier: qualifier, value: value, confirmed: field.read != nil,
		names: names, rest: unless(mayName),
	}
}

func unless(leftOut func(*model.Job) bool) func(*model.Job) *model.Job {
	return func(job *model.Job) *model.Job {
		if leftOut(job) {
			return nil
		}
		return job
	}
}

func negateIDs(list string) ([]negation, error) {
	patterns, err := parseIDs(list)
	negations := make([]negation, len(patterns))
	for i, id := range patterns {
		names := func(job *model.Job) bool { return job.Base == id.base && pickNamed(patterns[i:i+1], job) != nil }
		negations[i] = negation{qualifier: IDQualifier, value: id.typed, names: names, rest: id.rest}
	}
	return negations, err
}

// rest is the job less the tasks that the pattern names.
func (p *idPattern) rest(job *model.Job) *model.Job {
	if job.Base != p.base {
		return job
	}
	own := job.TaskSet()
	partsUnknown := job.Shape == model.Whole || job.InArray() && len(own) == 0
	switch {
	case partsUnknown:
		return nil
	case !p.suits(job):
		return job
	case p.tasks == nil:
		return nil
	case !own.Overlaps(p.tasks):
		return job
	}
	return withinTasks(job, own.Without(eachOnce(p.tasks)))
}

// Confirm looks for each negated value among the jobs, and then among the names that the source knows.
// The error tells of those that it did not find, and the filter then picks nothing.
func (f *Filter) Confirm(jobs []*model.Job, source NameSource) error {
	f.negations = slices.Clone(f.negations) // copies of the filter share them
	var errs []error
	for i := range f.negations {
		n := &f.negations[i]
		isNamed := func(job *model.Job) bool { return n.names(job) || f.negatesComment(n, job) }
		n.confirmed = n.confirmed || slices.ContainsFunc(jobs, isNamed)
		if n.confirmed {
			continue
		}
		misses := n.misses(jobs, source)
		n.confirmed = len(misses) == 0
		for _, miss := range misses {
			errs = append(errs, errors.New(n.refusal(miss)))
		}
	}
	return errors.Join(errs...)
}

// misses is for a value that none of the jobs has. It is empty if the value exists all the same.
func (n *negation) misses(jobs []*model.Job, source NameSource) []Miss {
	if n.qualifier == "" {
		return []Miss{{Value: n.value, Meant: meantByWord(new(newWord(n.value)), jobs)}}
	}
	misses := MissedValues(n.qualifier, []string{n.value}, jobs, source)
	for i, miss := range misses {
		if miss.Meant != "" {
			misses[i].Meant = n.qualifier.with(miss.Meant)
		}
	}
	return misses
}

func (n *negation) refusal(miss Miss) string {
	text := n.String() + " leaves out no job and may be mistyped, so the filter picks none; "
	if miss.Meant != "" {
		return text + "did you mean " + Not + miss.Meant + "?"
	}
	return text + "correct it, or drop it"
}
