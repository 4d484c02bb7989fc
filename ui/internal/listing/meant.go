package listing

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"hpcq/internal/spell"
	"hpcq/parse/model"
)

// meantByWord is the qualified word that a plain one may have been meant as.
func meantByWord(w *word, jobs []*model.Job) string {
	if w.asID != nil {
		ids := idSet{w.asID.base: {*w.asID}}
		if slices.ContainsFunc(jobs, func(job *model.Job) bool { return ids.pick(job) != nil }) {
			return IDQualifier.with(w.typed)
		}
		return ""
	}
	if dashless, hasDash := strings.CutPrefix(w.typed, "-"); hasDash {
		if _, _, isQualified := cutQualifier(dashless); isQualified {
			return Not + dashless
		}
	}
	if strings.Contains(w.typed, "*") && !strings.Contains(w.typed, ":") {
		return NameQualifier.with(w.typed)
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
	partition:   QueueQualifier,
	"project":   AccountQualifier,
	"node":      HostQualifier,
	"scheduler": ClusterQualifier,
}

func meantByQualifier(typed, value string) string {
	var names []string
	for _, qualifier := range qualifiers {
		names = append(names, string(qualifier))
	}
	names = slices.Concat(names, slices.Sorted(maps.Keys(otherNames)))
	name, found := spell.Nearest(typed, names)
	if !found {
		return ""
	}
	return cmp.Or(otherNames[name], Qualifier(name)).with(value)
}

// meantByValue is for a state, outcome, queue, user or account that was typed without its qualifier.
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
	add(OutcomeQualifier, outcomeNames())
	for _, set := range gatherValues(jobs, QueueQualifier, UserQualifier, AccountQualifier) {
		add(set.qualifier, set.sorted())
	}
	value, found := spell.Nearest(typed, values)
	if !found {
		return ""
	}
	return qualifierOf[value].with(value)
}

// Comparing more names than this with a mistyped one would hold up a key.
const maxNamesCompared = 2000

// MeantByName is the pattern that a value of name: may have been meant as.
func MeantByName(typed string, jobs []*model.Job) string {
	if strings.Contains(typed, "*") {
		return ""
	}
	names := map[string]bool{}
	for _, job := range jobs {
		names[job.Name] = true
		if len(names) == maxNamesCompared {
			break
		}
	}
	nearest, _ := spell.Nearest(typed, slices.Sorted(maps.Keys(names)))
	if strings.HasPrefix(nearest, typed) {
		return typed + "*"
	}
	return nearest
}

// ValuesInUse lists, in order, the values of a qualifier that the jobs have.
func ValuesInUse(qualifier Qualifier, jobs []*model.Job) []string {
	if fields[qualifier].listed == nil {
		return nil
	}
	return gatherValues(jobs, qualifier)[0].sorted()
}

// valueSet is the values of one field.
type valueSet struct {
	qualifier Qualifier
	listed    func(*model.Job) string
	lists     map[string]bool
	previous  string // neighbours are often alike, which spares a look in the map
}

// gatherValues takes one pass for all the qualifiers, since reaching 100,000 jobs costs more than reading them.
func gatherValues(jobs []*model.Job, qualifiers ...Qualifier) []*valueSet {
	sets := make([]*valueSet, len(qualifiers))
	for i, qualifier := range qualifiers {
		sets[i] = &valueSet{qualifier: qualifier, listed: fields[qualifier].listed, lists: map[string]bool{}}
	}
	for _, job := range jobs {
		for _, set := range sets {
			if list := set.listed(job); list != set.previous {
				set.lists[list] = true
				set.previous = list
			}
		}
	}
	return sets
}

func (s *valueSet) sorted() []string {
	var values []string
	for list := range s.lists {
		values = append(values, commaSeparated(list)...)
	}
	slices.Sort(values)
	return slices.Compact(values)
}
