package listing

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// SortLimits puts the fullest first, and those that judge one job alone last.
func SortLimits(limits []model.Allowance) {
	slices.SortStableFunc(limits, func(a, b model.Allowance) int { return cmp.Compare(fullness(b), fullness(a)) })
}

// fullness is the share in use, and below zero where that is not known.
func fullness(a model.Allowance) float64 {
	switch {
	case a.Reached():
		return 1
	case a.Used.Known() && a.Limit.Known():
		return min(1, float64(a.Used.Or(0))/float64(max(1, a.Limit.Or(0))))
	case isOnEachJob(a):
		return -2
	}
	return -1
}

func isOnEachJob(a model.Allowance) bool { return model.Limit{Per: a.Per}.OnRequest() }

// LimitColumns are the columns of limits.
func (tc TableContext) LimitColumns() []Column[model.Allowance] {
	type row = model.Allowance
	return []Column[row]{
		{Title: "SET BY", Min: 14, Text: setterText},
		ClusterColumn(tc, func(a row) string { return a.Cluster }),
		{Title: "LIMIT", Min: 24, Text: allowanceText, Warns: func(a row) bool { return a.Reached() }},
		{Title: "IN USE", Drop: 3, Text: limitBar, Style: theme.Theme.Meter},
		{Title: "FOR", Min: 12, Text: holderText},
		{Title: "NOTE", Min: 12, Text: limitNotes},
	}
}

func setterText(a model.Allowance) string {
	switch a.Setter {
	case model.SetByQOS:
		return "QOS " + a.Name
	case model.SetByCluster:
		return a.Name
	}
	return string(a.Setter) + " " + a.Name
}

// allowanceText reads "4 of 4 CPUs", "? of 4 CPUs" where the use is not told, or "at most 4h".
func allowanceText(a model.Allowance) string {
	most, isNumber := a.Limit.Get()
	isForEach := a.Per == model.PerUser && a.User == "" || a.Per == model.PerAccount && a.Account == ""
	if a.Setter == model.SetByLicence { // which has its name already
		a.Resource = model.Resource(strings.TrimPrefix(string(a.Resource), a.Name+" "))
	}
	amount := a.Resource.Amount(most)
	switch used, isTold := a.Used.Get(); {
	case !isNumber && isTold:
		return a.Resource.Amount(used) + " of ?"
	case !isNumber:
		return "see note"
	case a.Minimum:
		return "at least " + amount
	case isOnEachJob(a), isForEach && !isTold:
		return "at most " + amount
	case !isTold:
		return "? of " + amount
	case a.Resource.InBytes():
		return model.Bytes(used).String() + " of " + strings.Replace(amount, " of ", " ", 1)
	case a.Resource == model.WallTime:
		return a.Resource.Amount(used) + " of " + amount
	default:
		return strconv.FormatInt(used, 10) + " of " + amount
	}
}

func limitBar(a model.Allowance) string {
	if fullness(a) < 0 {
		return ""
	}
	return theme.Bar(fullness(a), 1, barWidth)
}

const allTogether = "all together"

func holderText(a model.Allowance) string {
	switch {
	case isOnEachJob(a):
		return joinKnown(strings.Replace(string(a.Per), "per", "each", 1), " of ", a.User)
	case a.User != "":
		return a.User
	case a.Per == model.PerAccount && a.Account != "":
		return "account " + a.Account
	case a.Per == model.InTotal:
		return allTogether
	}
	return strings.TrimPrefix(strings.Replace(string(a.Per), "per ", "each ", 1), "for ")
}

var enforcementWords = [...]string{model.Unsure: "may not be enforced", model.No: "not enforced", model.Yes: ""}

func limitNotes(a model.Allowance) string {
	notes := strings.Join(a.Notes, "; ")
	if a.Setter == model.SetByAccount && len(a.Queues) > 0 {
		notes = joinKnown("in queue "+strings.Join(a.Queues, ", "), "; ", notes)
	}
	return joinKnown(enforcementWords[a.Enforced], "; ", notes)
}

// LimitSentence has all that a narrow table may cut.
func LimitSentence(a model.Allowance) string {
	reached := pick.If(a.Reached(), ", so no more can start", "")
	if a.Resource == model.QueuedJobs && a.Reached() {
		reached = ", so no more can be submitted"
	}
	whose := pick.If(holderText(a) == allTogether, " in all", " for "+holderText(a))
	return joinKnown(setterText(a)+": "+allowanceText(a)+whose+reached, "; ", limitNotes(a))
}

// JobsUnder is the filter that picks the jobs which a limit is about. It is empty where no filter would.
func JobsUnder(a model.Allowance) string {
	var words []string
	add := func(qualifier Qualifier, values []string) {
		if len(values) > 0 {
			words = append(words, string(qualifier)+":"+strings.Join(values, ","))
		}
	}
	add(UserQualifier, a.Jobs.Users)
	add(AccountQualifier, a.Jobs.Accounts)
	add(QOSQualifier, a.Jobs.QOS)
	add(QueueQualifier, a.Jobs.Queues)
	return strings.Join(words, " ")
}

// FilterOf is the filter that picks some jobs by their ids. It takes an array whole.
func FilterOf(jobs []*model.Job) string {
	bases := map[string]bool{}
	for _, job := range jobs {
		bases[job.Base] = true
	}
	return string(IDQualifier) + ":" + strings.Join(slices.Sorted(maps.Keys(bases)), ",")
}
