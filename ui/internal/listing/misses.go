package listing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"hpcq/internal/spell"
	"hpcq/parse/model"
	"hpcq/scheduler"
)

// Miss is a word of a filter, or the value of a flag, that no job matches and that is not known to be valid.
type Miss struct {
	Qualifier Qualifier // empty for a plain word
	Value     string
	Absent    bool   // the clusters have nothing of that name
	Meant     string // the nearest that could have been typed in place of Value, if any is near
	PartID    string // the id of the task or component that has Value as a number of its own
}

// IsMistake reports whether there is more to go by than that no job matches.
func (m Miss) IsMistake() bool { return m.Absent || m.Meant != "" || m.PartID != "" }

// Phrase reads `there is no queue "gpuu"; did you mean gpu?`. The scope is that of the jobs that were looked at.
func (m Miss) Phrase(scope scheduler.Scope) string {
	var text string
	switch {
	case m.PartID != "":
		return fmt.Sprintf("%s is the scheduler's own number for %[2]s; filter by id:%[2]s", m.Value, m.PartID)
	case m.Absent:
		text = fmt.Sprintf("there is no %s %q", m.Qualifier, m.Value)
	case m.Qualifier != "":
		text = m.noJobIn(scope) + " matches " + m.Qualifier.with(m.Value)
	default:
		text = fmt.Sprintf("%s has %q in its name or id", m.noJobIn(scope), m.Value)
	}
	if m.Meant != "" {
		text += "; did you mean " + m.Meant + "?"
	}
	return text
}

// noJobIn reads "no job of yours in queue gpu", less whatever is the miss itself.
func (m Miss) noJobIn(scope scheduler.Scope) string {
	text := "no job"
	if !scope.All && m.Value != scope.User {
		text += " of " + cmp.Or(scope.User, "yours")
	}
	if scope.Queue != "" && m.Value != scope.Queue {
		text += " in queue " + scope.Queue
	}
	return text
}

// MissesWord reports whether the plain word is one of the misses.
func MissesWord(misses []Miss, word string) bool {
	return slices.ContainsFunc(misses, func(miss Miss) bool { return miss.Qualifier == "" && miss.Value == word })
}

// Names is the queues, users, hosts or clusters that are known to exist.
type Names struct {
	Known    []string
	Complete bool // there are no others
}

// NameSource says what is known of a qualifier's values, beyond those that the jobs have.
// It is asked only about a value that no job has.
type NameSource func(qualifier Qualifier, value string) Names

// Misses says which words of the filter match none of the jobs.
// It is empty if each word matches some job, or is a state, queue, user, host or cluster that merely has none.
func (f *Filter) Misses(jobs []*model.Job, source NameSource) []Miss {
	var misses []Miss
	for _, c := range f.conditions {
		hasFewValues := fields[c.qualifier].choices != nil
		if !hasFewValues && !slices.ContainsFunc(jobs, c.holdsFor) {
			misses = append(misses, MissedValues(c.qualifier, c.values, jobs, source)...)
		}
	}
	if f.ids != nil && !slices.ContainsFunc(jobs, func(job *model.Job) bool { return f.ids.pick(job) != nil }) {
		misses = append(misses, Miss{Qualifier: IDQualifier, Value: f.ids.typed()})
	}
	for i := range f.words {
		w := &f.words[i]
		if !slices.ContainsFunc(jobs, func(job *model.Job) bool { return f.finds(w, job) }) {
			misses = append(misses, f.missOf(w, jobs))
		}
	}
	return misses
}

// MissesOfNone is Misses for a filter that is known to pick none of the jobs. A lone word needs no second search.
func (f *Filter) MissesOfNone(jobs []*model.Job, source NameSource) []Miss {
	if len(f.words) == 1 && len(f.conditions)+len(f.ids)+len(f.negations) == 0 {
		return []Miss{f.missOf(&f.words[0], jobs)}
	}
	return f.Misses(jobs, source)
}

func (f *Filter) missOf(w *word, jobs []*model.Job) Miss {
	if !f.Fuzzy { // the screen has looked in the comments
		if pattern := meantByComment(w.typed, jobs); pattern != "" {
			return Miss{Value: w.typed, Meant: CommentQualifier.with(pattern)}
		}
	}
	return Miss{Value: w.typed, Meant: meantByWord(w, jobs)}
}

// UnmatchedNumbers is the values of id: that are bare numbers, and the id of none of the jobs.
func (f *Filter) UnmatchedNumbers(jobs []*model.Job) []string {
	unmatched := map[string]bool{}
	for base, patterns := range f.ids {
		if slices.ContainsFunc(patterns, func(pattern idPattern) bool { return pattern.typed == base }) {
			unmatched[base] = true
		}
	}
	for _, job := range jobs {
		delete(unmatched, job.Base)
	}
	return slices.Sorted(maps.Keys(unmatched))
}

func (s idSet) typed() string {
	var ids []string
	for _, base := range slices.Sorted(maps.Keys(s)) {
		for _, pattern := range s[base] {
			ids = append(ids, pattern.typed)
		}
	}
	return model.Abridge(ids, 4)
}

// MissedQueues judges the queues of a scope in which there are no jobs.
func MissedQueues(scope scheduler.Scope, source NameSource) []Miss {
	return MissedValues(QueueQualifier, commaSeparated(scope.Queue), nil, source)
}

// MissedValues judges values of a qualifier that none of the jobs has.
func MissedValues(qualifier Qualifier, values []string, jobs []*model.Job, source NameSource) []Miss {
	var misses []Miss
	inUse := ValuesInUse(qualifier, jobs)
	for _, value := range values {
		names := source(qualifier, value)
		if slices.Contains(names.Known, value) {
			continue
		}
		meant, _ := spell.Nearest(value, slices.Concat(inUse, names.Known))
		switch qualifier {
		case NameQualifier:
			meant = MeantByName(value, jobs)
		case CommentQualifier:
			meant = meantByComment(value, jobs)
		}
		misses = append(misses, Miss{Qualifier: qualifier, Value: value, Absent: names.Complete, Meant: meant})
	}
	return misses
}
