package listing

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// RowName tells a node, queue, user or account from all others of its kind.
type RowName struct{ Cluster, Name string }

// Kind says how rows that are not jobs are named and filtered. Their filters are written as those of jobs are.
type Kind[Row any] struct {
	Noun   string // as in "node"
	NameOf func(Row) RowName

	nameAliases []Qualifier
	facets      []facet[Row] // beside name: and cluster:
	// actedOn has a negation that leaves nothing out refused, since a typo would hand every row to an action.
	actedOn bool
}

// facet is what a qualifier looks at in a row.
type facet[Row any] struct {
	qualifier Qualifier
	aliases   []Qualifier
	values    func(Row) []string
	choices   []string // set where there are only these few values
	isProse   bool     // a part of it is enough, and brackets in it are no host list
}

func (k Kind[Row]) nameFacet() facet[Row] {
	names := func(row Row) []string {
		name := k.NameOf(row).Name
		if short, _, hasDomain := strings.Cut(name, "."); hasDomain && slices.Contains(k.nameAliases, HostQualifier) {
			return []string{name, short}
		}
		return []string{name}
	}
	return facet[Row]{qualifier: NameQualifier, aliases: k.nameAliases, values: names}
}

func (k Kind[Row]) allFacets() []facet[Row] {
	clusters := func(row Row) []string { return ClusterValues([]string{k.NameOf(row).Cluster}) }
	cluster := facet[Row]{qualifier: ClusterQualifier, values: clusters}
	return slices.Concat([]facet[Row]{k.nameFacet()}, k.facets, []facet[Row]{cluster})
}

// QualifierList reads "name: state: queue:" and so on, for a help text.
func (k Kind[Row]) QualifierList() string {
	var words []string
	for _, facet := range k.allFacets() {
		words = append(words, string(facet.qualifier)+":")
	}
	return strings.Join(words, " ")
}

// RowFilter picks rows of one kind. The zero RowFilter picks all.
type RowFilter[Row any] struct {
	kind    Kind[Row]
	wanted  []rowCondition[Row] // all must hold
	leftOut []rowTest[Row]
}

// rowCondition is a plain word, or all the values of one qualifier, of which any is enough.
type rowCondition[Row any] struct {
	qualifier Qualifier
	tests     []rowTest[Row]
}

// rowTest is one value.
type rowTest[Row any] struct {
	typed    string
	isChoice bool // so it cannot be a typo
	matches  func(Row) bool
}

var (
	rowFilterWord = regexp.MustCompile(`(?:"[^"]*"?|[^\s\pZ"])+`)
	rowValue      = regexp.MustCompile(`(?:"[^"]*"|\[[^\]]*\]|[^,"])+`)
)

// FilterText makes a filter of a command's arguments. One such as "reason:bad fan" is one value, spaces and all.
func (k Kind[Row]) FilterText(args []string) string {
	words := slices.Clone(args)
	for i, arg := range args {
		before, value, _ := strings.Cut(arg, ":")
		isProse := func(f facet[Row]) bool {
			return f.isProse && strings.EqualFold(strings.TrimPrefix(before, Not), string(f.qualifier))
		}
		if slices.ContainsFunc(k.facets, isProse) && strings.Contains(value, " ") && !strings.Contains(value, quote) {
			words[i] = before + ":" + quote + value + quote
		}
	}
	return strings.Join(words, " ")
}

// Kind is that of the rows which the filter picks.
func (f RowFilter[Row]) Kind() Kind[Row] { return f.kind }

// ParseFilter reads words and qualifiers such as "gpu[01-04] !state:down".
func (k Kind[Row]) ParseFilter(text string) (RowFilter[Row], error) {
	f := RowFilter[Row]{kind: k}
	for _, typed := range rowFilterWord.FindAllString(text, -1) {
		if err := f.add(typed); err != nil {
			return RowFilter[Row]{}, err
		}
	}
	return f, nil
}

func (f *RowFilter[Row]) add(typed string) error {
	typed, isNegated := strings.CutPrefix(typed, Not)
	switch {
	case typed == "" || strings.HasPrefix(typed, Not):
		return errors.New("write one ! right before a word, as in !name:test")
	case strings.Count(typed, quote)%2 != 0:
		return errors.New("close the quotes")
	}
	read, err := f.kind.readWord(typed)
	if err != nil {
		return err
	}
	isSame := func(c rowCondition[Row]) bool { return c.qualifier != "" && c.qualifier == read.qualifier }
	switch earlier := slices.IndexFunc(f.wanted, isSame); {
	case isNegated:
		f.leftOut = append(f.leftOut, read.tests...)
	case earlier >= 0:
		f.wanted[earlier].tests = append(f.wanted[earlier].tests, read.tests...)
	default:
		f.wanted = append(f.wanted, read)
	}
	return nil
}

// readWord takes a plain word for a part of a name, unless it is a list of names or a pattern.
func (k Kind[Row]) readWord(typed string) (rowCondition[Row], error) {
	before, list, isQualified := strings.Cut(typed, ":")
	if !isQualified {
		names := k.nameFacet()
		names.isProse = !strings.ContainsAny(typed, "[],*")
		word, err := names.read("", typed)
		if names.isProse {
			word.qualifier = "" // lists add to each other, but each word must be found
		}
		return word, err
	}
	qualifier := Qualifier(strings.ToLower(before))
	for _, facet := range k.allFacets() {
		if facet.qualifier == qualifier || slices.Contains(facet.aliases, qualifier) {
			return facet.read(before+":", list)
		}
	}
	return rowCondition[Row]{}, fmt.Errorf("%ss have no %.40s: to filter by; use %s", k.Noun, before, k.QualifierList())
}

// read takes what follows the colon. The prefix is what was typed before that.
func (f facet[Row]) read(prefix, list string) (rowCondition[Row], error) {
	read := rowCondition[Row]{qualifier: f.qualifier}
	names := 0
	for _, typed := range rowValue.FindAllString(list, -1) {
		if negated, isNegated := strings.CutPrefix(typed, Not); isNegated {
			return read, fmt.Errorf("! goes first; write %s", Not+prefix+negated)
		}
		value := strings.ToLower(strings.ReplaceAll(typed, quote, ""))
		if value == "" {
			continue
		}
		if f.isHostList(value) {
			count, err := model.HostList(value).Count()
			names += count
			if err != nil || names > maxListedNames {
				return read, fmt.Errorf("%.60s is no list of up to 100,000 names, such as gpu[01-04]", list)
			}
		}
		accepts, err := f.acceptor(value)
		if err != nil {
			return read, err
		}
		matches := func(row Row) bool { return slices.ContainsFunc(f.values(row), accepts) }
		test := rowTest[Row]{typed: prefix + typed, isChoice: f.choices != nil, matches: matches}
		read.tests = append(read.tests, test)
	}
	if len(read.tests) == 0 {
		return read, fmt.Errorf("%s%s needs a value", prefix, list)
	}
	return read, nil
}

// A list is spelled out at each key, so it is held to a size at which that is quick.
const maxListedNames = 100_000

func (f facet[Row]) isHostList(value string) bool {
	return !f.isProse && strings.ContainsAny(value, "[]")
}

// acceptor tells which of a row's own values a lower-case value stands for.
func (f facet[Row]) acceptor(value string) (func(own string) bool, error) {
	switch {
	case f.choices != nil && !slices.Contains(f.choices, value):
		choices := strings.Join(f.choices, ", ")
		return nil, fmt.Errorf("there is no %s %.40s; choose from %s", f.qualifier, value, choices)
	case f.isHostList(value) && strings.Contains(value, "*"):
		return nil, fmt.Errorf("%.60s has both * and brackets; use one or the other", value)
	case f.isHostList(value):
		listed := map[string]bool{}
		for _, name := range model.HostList(value).Names() {
			listed[name] = true
		}
		return func(own string) bool { return listed[strings.ToLower(own)] }, nil
	case strings.Contains(value, "*"):
		return func(own string) bool { return own != "" && NameMatches(strings.ToLower(own), value) }, nil
	case f.isProse:
		return func(own string) bool { return nameHolds(own, value) }, nil
	}
	return func(own string) bool { return strings.EqualFold(own, value) }, nil
}

// Apply returns the rows that the filter picks, in a new slice. With an error it picks none.
func (f RowFilter[Row]) Apply(rows []Row) ([]Row, error) {
	for _, test := range f.leftOut {
		mayBeTypo := f.kind.actedOn && !test.isChoice && len(rows) > 0
		if mayBeTypo && !slices.ContainsFunc(rows, test.matches) {
			return nil, fmt.Errorf("%s%.60s leaves out no %s and may be mistyped; correct it, or drop it",
				Not, test.typed, f.kind.Noun)
		}
	}
	var picked []Row
	for _, row := range rows {
		if f.picks(row) {
			picked = append(picked, row)
		}
	}
	return picked, nil
}

func (f RowFilter[Row]) picks(row Row) bool {
	matches := func(test rowTest[Row]) bool { return test.matches(row) }
	for _, wanted := range f.wanted {
		if !slices.ContainsFunc(wanted.tests, matches) {
			return false
		}
	}
	return !slices.ContainsFunc(f.leftOut, matches)
}

// ListHint is for a filter that picks none of the rows. If its plain words would pick some as a list of names,
// it reads "; all words must match, so for several nodes write c02,cf01". Otherwise it is empty.
func (k Kind[Row]) ListHint(text string, rows []Row) string {
	var names, rest []string
	for _, typed := range rowFilterWord.FindAllString(text, -1) {
		if strings.Contains(typed, ":") || strings.HasPrefix(typed, Not) {
			rest = append(rest, typed)
		} else {
			names = append(names, typed)
		}
	}
	list := strings.Join(names, ",")
	filter, err := k.ParseFilter(strings.Join(append(rest, list), " "))
	if err != nil || len(names) < 2 || !slices.ContainsFunc(rows, filter.picks) {
		return ""
	}
	return "; all words must match, so for several " + k.Noun + "s write " + list
}
