// Package listing folds, filters, sorts and tabulates jobs, nodes, queues and users,
// for the screen and the commands alike.
package listing

import (
	"slices"
	"strings"

	"hpcq/parse/model"
)

// Filter picks jobs. The zero Filter picks all.
type Filter struct {
	conditions []condition
	ids        idSet  // nil if it names none
	words      []word // all must be found
	negations  []negation
	err        error                 // why it cannot be read
	within     func(*model.Job) bool // nil for all
	// Fuzzy lets a word that no job holds match a name that has its letters in order, and any word match a comment.
	// It is for the screen alone, where the user sees what matched before anything is done to it.
	Fuzzy bool
}

// ParseFilter reads words and qualifiers such as "state:errored,held".
// Along with an error it returns a filter that picks nothing. So does one that negates a name, until Confirm.
func ParseFilter(text string) (Filter, error) {
	words, err := splitFilter(text)
	if err != nil {
		return Filter{err: err}, err
	}
	var f Filter
	for _, typed := range words {
		if err := f.add(typed); err != nil {
			return Filter{err: err}, err
		}
	}
	return f, nil
}

func (f *Filter) add(typed string) error {
	if negated, isNegated := strings.CutPrefix(typed, Not); isNegated {
		negations, err := parseNegations(negated)
		f.negations = append(f.negations, negations...)
		return err
	}
	name, list, isQualified := cutQualifier(typed)
	if !isQualified {
		f.words = append(f.words, newWord(typed))
		return nil
	}
	values, err := name.values(list)
	if err != nil {
		return err
	}
	if name == IDQualifier {
		return f.addIDs(list)
	}
	if earlier := f.conditionOn(name); earlier != nil {
		earlier.values = append(earlier.values, values...)
	} else {
		f.conditions = append(f.conditions, newCondition(name, values...))
	}
	return nil
}

func commaSeparated(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

func (f *Filter) addIDs(list string) error {
	patterns, err := parseIDs(list)
	if f.ids == nil {
		f.ids = idSet{}
	}
	for _, pattern := range patterns {
		f.ids[pattern.base] = append(f.ids[pattern.base], pattern)
	}
	return err
}

func (f *Filter) conditionOn(name Qualifier) *condition {
	for i := range f.conditions {
		if f.conditions[i].qualifier == name {
			return &f.conditions[i]
		}
	}
	return nil
}

// Err says why the filter cannot be read, if so.
func (f *Filter) Err() error { return f.err }

// Empty reports whether the filter picks every job.
func (f *Filter) Empty() bool {
	return f.err == nil && f.within == nil && len(f.conditions)+len(f.ids)+len(f.words)+len(f.negations) == 0
}

// Users lists the users that the filter asks for by name.
func (f *Filter) Users() []string {
	if users := f.conditionOn(UserQualifier); users != nil {
		return users.values
	}
	return nil
}

// NeedsCauses reports whether the text of a filter may ask why jobs are errored.
func NeedsCauses(text string) bool {
	return strings.Contains(strings.ToLower(text), ReasonQualifier.with(""))
}

// NeedsAccounts reports whether the text of a filter may ask about the jobs' accounts. It does not parse it,
// so that it can be asked at every key.
func NeedsAccounts(text string) bool {
	return strings.Contains(strings.ToLower(text), AccountQualifier.with(""))
}

// InState picks those of the filter's jobs that are in the state. A second state: in its text would add jobs instead.
func (f Filter) InState(state model.State) Filter {
	f.conditions = append(slices.Clip(f.conditions), newCondition(StateQualifier, state.String()))
	return f
}

// Within picks those of the filter's jobs that pass a test. A nil test passes all.
func (f Filter) Within(test func(*model.Job) bool) Filter {
	f.within = test
	return f
}

// Match reports whether the filter picks all of the job.
func (f *Filter) Match(job *model.Job) bool { return f.pick(job) == job }

// pick is the job, or those of its tasks that the filter names, or nil.
func (f *Filter) pick(job *model.Job) *model.Job {
	if f.err != nil || f.within != nil && !f.within(job) {
		return nil
	}
	for i := range f.conditions {
		if !f.conditions[i].holdsFor(job) {
			return nil
		}
	}
	if f.ids != nil {
		job = f.ids.pick(job)
		if job == nil {
			return nil
		}
	}
	for i := range f.words {
		if !f.finds(&f.words[i], job) {
			return nil
		}
	}
	return f.lessNegated(job)
}

func (f *Filter) lessNegated(job *model.Job) *model.Job {
	for i := 0; i < len(f.negations) && job != nil; i++ {
		n := &f.negations[i]
		if !n.confirmed || f.negatesComment(n, job) {
			return nil
		}
		job = n.rest(job)
	}
	return job
}

func (f *Filter) finds(w *word, job *model.Job) bool {
	if f.Fuzzy && w.mayBeFuzzy {
		return showsInOrder(job, w.lower)
	}
	return f.holds(w, job)
}

// Apply returns the jobs that the filter picks, reusing the slice. A range is cut down to the tasks that it names.
func (f *Filter) Apply(jobs []*model.Job) []*model.Job {
	kept := jobs[:0]
	for _, job := range jobs {
		if picked := f.pick(job); picked != nil {
			kept = append(kept, picked)
		}
	}
	return kept
}
