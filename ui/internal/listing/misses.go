package listing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

// Miss is a word of a filter, or the value of a flag, that no job matches and that is not known to be valid.
type Miss struct {
	Qualifier Qualifier // empty for a plain word
	Value     string
	Absent    bool   // the clusters have nothing of that name
	Meant     string // the nearest that could have been typed in place of Value, if any is near
}

// IsMistake reports whether there is more to go by than that no job matches.
func (m Miss) IsMistake() bool { return m.Absent || m.Meant != "" }

// Phrase reads `there is no queue "gpuu"; did you mean gpu?`. The scope is that of the jobs that were looked at.
func (m Miss) Phrase(scope scheduler.Scope) string {
	var text string
	switch {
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
		if c.qualifier != StateQualifier && !slices.ContainsFunc(jobs, c.holdsFor) {
			misses = append(misses, MissedValues(c.qualifier, c.values, jobs, source)...)
		}
	}
	if f.ids != nil && !slices.ContainsFunc(jobs, func(job *model.Job) bool { return f.ids.pick(job) != nil }) {
		misses = append(misses, Miss{Qualifier: IDQualifier, Value: f.ids.typed()})
	}
	for i := range f.words {
		w := &f.words[i]
		if !slices.ContainsFunc(jobs, func(job *model.Job) bool { return f.finds(w, job) }) {
			misses = append(misses, Miss{Value: w.typed, Meant: meantByWord(w, jobs)})
		}
	}
	return misses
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
		meant, _ := Nearest(value, slices.Concat(inUse, names.Known))
		misses = append(misses, Miss{Qualifier: qualifier, Value: value, Absent: names.Complete, Meant: meant})
	}
	return misses
}

// ValuesInUse lists, in order, the values of a qualifier that the jobs have.
func ValuesInUse(qualifier Qualifier, jobs []*model.Job) []string {
	listed := fields[qualifier].listed
	if listed == nil {
		return nil
	}
	lists := map[string]bool{}
	previous := ""
	for _, job := range jobs {
		if list := listed(job); list != previous {
			lists[list] = true
			previous = list
		}
	}
	var values []string
	for list := range lists {
		values = append(values, commaSeparated(list)...)
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// meantByWord is the qualified word that a plain one may have been meant as.
func meantByWord(w *word, jobs []*model.Job) string {
	if w.asID != nil {
		ids := idSet{w.asID.base: {*w.asID}}
		if slices.ContainsFunc(jobs, func(job *model.Job) bool { return ids.pick(job) != nil }) {
			return IDQualifier.with(w.typed)
		}
		return ""
	}
	if name, value, hasColon := strings.Cut(w.typed, ":"); hasColon {
		return meantByQualifier(name, value)
	}
	return meantByValue(w.typed, jobs)
}

// otherNames are what schedulers and their users call the qualifiers.
var otherNames = map[string]Qualifier{
	"job": IDQualifier, "jobid": IDQualifier,
	"status":    StateQualifier,
	"owner":     UserQualifier,
	"partition": QueueQualifier,
	"project":   AccountQualifier,
	"node":      HostQualifier,
	"scheduler": ClusterQualifier,
}

func meantByQualifier(typed, value string) string {
	const plainWord = "name"
	var names []string
	for _, qualifier := range qualifiers {
		names = append(names, string(qualifier))
	}
	names = slices.Concat(names, slices.Sorted(maps.Keys(otherNames)), []string{plainWord})
	name, found := Nearest(typed, names)
	switch {
	case !found:
		return ""
	case name == plainWord:
		return value
	}
	return cmp.Or(otherNames[name], Qualifier(name)).with(value)
}

// meantByValue is for a state, queue, user or account that was typed without its qualifier.
func meantByValue(typed string, jobs []*model.Job) string {
	var values []string
	qualifierOf := map[string]Qualifier{}
	add := func(qualifier Qualifier, names []string) {
		values = append(values, names...)
		for _, name := range names {
			qualifierOf[name] = cmp.Or(qualifierOf[name], qualifier)
		}
	}
	add(StateQualifier, model.Names(model.States()))
	for _, qualifier := range []Qualifier{QueueQualifier, UserQualifier, AccountQualifier} {
		add(qualifier, ValuesInUse(qualifier, jobs))
	}
	value, found := Nearest(typed, values)
	if !found {
		return ""
	}
	return qualifierOf[value].with(value)
}
