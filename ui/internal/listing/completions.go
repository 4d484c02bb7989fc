package listing

import (
	"slices"
	"strings"

	"hpcq/parse/model"
)

// Completions lists the ways to finish the last word of a filter, each with all that was typed before it.
// It calls jobs only for a qualifier whose values it takes from them.
func Completions(typed string, jobs func() []*model.Job) []string {
	word := strings.TrimPrefix(typed[strings.LastIndex(typed, " ")+1:], Not)
	started := word
	candidates := append(strings.Fields(QualifierList()), partition+":")
	if qualifier, list, isQualified := cutQualifier(word); isQualified {
		started = list[strings.LastIndex(list, ",")+1:]
		candidates = valuesToOffer(qualifier, jobs)
	}
	var completions []string
	for _, candidate := range candidates {
		rest, goesOn := strings.CutPrefix(candidate, started)
		isOneValue := !strings.ContainsAny(candidate, " ,") && model.Printable(candidate) == candidate
		if goesOn && isOneValue && candidate != "" {
			completions = append(completions, typed+rest)
		}
	}
	return completions
}

func valuesToOffer(qualifier Qualifier, jobs func() []*model.Job) []string {
	switch field := fields[qualifier]; {
	case field.choices != nil:
		return field.choices
	case field.listed != nil:
		return ValuesInUse(qualifier, jobs())
	case qualifier == NameQualifier:
		return NamesOf(jobs())
	}
	return nil
}

// NamesOf lists, in order, the names that the jobs have.
func NamesOf(jobs []*model.Job) []string {
	names := make([]string, len(jobs))
	for i, job := range jobs {
		names[i] = job.Name
	}
	slices.Sort(names)
	return slices.Compact(names)
}
