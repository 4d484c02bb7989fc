package listing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// AccountLoads adds up one cluster's jobs by their own account, the heaviest first. Those with none have a row too.
func AccountLoads(jobs []*model.Job, nodes []model.Node, shares []model.FairShare, now model.Time) []*UserLoad {
	loads, byName := loadsBy(func(job *model.Job) string { return job.Account }, jobs, nodes, now)
	for _, share := range shares {
		switch load := byName[share.Account]; {
		case load == nil:
		case share.User == "":
			load.FairShare = &share.Factor
		default:
			load.FairShares = append(load.FairShares, share)
		}
	}
	return loads
}

// AccountColumns are the columns of accounts.
func (tc TableContext) AccountColumns() []Column[*UserLoad] {
	name := func(a *UserLoad) string { return cmp.Or(a.Name, "(none listed)") }
	return slices.Concat(
		[]Column[*UserLoad]{{Title: "ACCOUNT", Text: name}},
		tc.loadColumns(),
		[]Column[*UserLoad]{
			{Title: "FAIR SHARE", Drop: 1, Text: accountShareText},
			{Title: "USERS", Drop: 4, Min: 10, Text: usersText},
		})
}

// accountShareText is the range of its users' factors, where the account has none of its own.
func accountShareText(a *UserLoad) string {
	if a.FairShare != nil {
		return factorText(*a.FairShare)
	}
	if len(a.FairShares) == 0 {
		return ""
	}
	byFactor := func(a, b model.FairShare) int { return cmp.Compare(a.Factor, b.Factor) }
	least := factorText(slices.MinFunc(a.FairShares, byFactor).Factor)
	most := factorText(slices.MaxFunc(a.FairShares, byFactor).Factor)
	return strings.Join(slices.Compact([]string{least, most}), "-")
}

func factorText(factor float64) string { return fmt.Sprintf("%.2f", factor) }

// usersText names those who have jobs, each with their fair share in the account.
func usersText(a *UserLoad) string {
	factors := map[string]string{}
	for _, share := range a.FairShares {
		factors[share.User] = factorText(share.Factor)
	}
	texts := make([]string, len(a.Users))
	for i, user := range a.Users {
		texts[i] = joinKnown(user, " ", factors[user])
	}
	return strings.Join(texts, ", ")
}
