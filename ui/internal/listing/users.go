package listing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// UserLoad is the jobs of one user, or of one account, on one cluster, added up.
type UserLoad struct {
	Cluster, Name string
	Work
	Users, Accounts []string          // of its jobs
	Share           *float64          // of the cluster's CPUs, from 0 to 1
	FairShare       *float64          // a user's best, or an account's own
	FairShares      []model.FairShare // of the user in each account, or of each user in the account
}

// UserLoads adds up one cluster's jobs by user, the heaviest first.
func UserLoads(jobs []*model.Job, nodes []model.Node, shares []model.FairShare, now model.Time) []*UserLoad {
	loads, byName := loadsBy(func(job *model.Job) string { return job.User }, jobs, nodes, now)
	for _, share := range shares {
		load := byName[share.User]
		if load == nil || share.User == "" {
			continue
		}
		load.FairShares = append(load.FairShares, share)
		if load.FairShare == nil || share.Factor > *load.FairShare {
			load.FairShare = &share.Factor
		}
	}
	return loads
}

func loadsBy(
	nameOf func(*model.Job) string, jobs []*model.Job, nodes []model.Node, now model.Time,
) (loads []*UserLoad, byName map[string]*UserLoad) {
	byName = map[string]*UserLoad{}
	for _, job := range jobs {
		load := byName[nameOf(job)]
		if load == nil {
			load = &UserLoad{Cluster: job.Cluster, Name: nameOf(job)}
			byName[load.Name] = load
			loads = append(loads, load)
		}
		load.AddJob(job, now)
		load.Users = withName(load.Users, job.User)
		load.Accounts = withName(load.Accounts, job.Account)
	}
	if cpus := CapacityOf(nodes).Total.CPUs; cpus > 0 {
		for _, load := range loads {
			load.Share = new(float64(load.CPUs) / float64(cpus))
		}
	}
	slices.SortFunc(loads, func(a, b *UserLoad) int { return cmp.Or(b.CPUs-a.CPUs, strings.Compare(a.Name, b.Name)) })
	return loads, byName
}

// withName keeps names sorted, and each once.
func withName(names []string, name string) []string {
	at, isListed := slices.BinarySearch(names, name)
	if isListed || name == "" {
		return names
	}
	return slices.Insert(names, at, name)
}

// UserColumns are the columns of users.
func (tc TableContext) UserColumns() []Column[*UserLoad] {
	accounts := func(u *UserLoad) string { return pick.If(u.FairShare == nil, strings.Join(u.Accounts, ", "), "") }
	return slices.Concat(
		[]Column[*UserLoad]{{Title: "USER", Text: func(u *UserLoad) string { return u.Name }}},
		tc.loadColumns(),
		[]Column[*UserLoad]{
			{Title: "ACCOUNTS", Drop: 10, Min: 10, Text: accounts},
			{Title: "FAIR SHARE", Drop: 1, Min: 22, Text: fairSharesText},
		})
}

// loadColumns are those that users and accounts share.
func (tc TableContext) loadColumns() []Column[*UserLoad] {
	return []Column[*UserLoad]{
		ClusterColumn(tc, func(u *UserLoad) string { return u.Cluster }),
		stateCountColumn(model.Errored, 0),
		stateCountColumn(model.Failed, 7),
		stateCountColumn(model.Running, 0),
		stateCountColumn(model.Suspended, 9),
		stateCountColumn(model.Pending, 0),
		stateCountColumn(model.Held, 6),
		{Title: "CPU", Right: true, Text: func(u *UserLoad) string { return countText(u.CPUs) }},
		{Title: "GPU", Drop: 2, Right: true, Text: func(u *UserLoad) string { return countText(u.GPUs) }},
		{Title: "SHARE", Drop: 3, Text: shareText, Brief: briefShareText, Style: theme.Theme.Meter},
		{Title: "OLDEST WAIT", Drop: 5, Right: true, Text: func(u *UserLoad) string { return spanText(u.OldestWait) }},
	}
}

// fairSharesText reads "0.14 physics, 0.29 lab1", with the accounts in which the user has jobs first.
func fairSharesText(u *UserLoad) string {
	var inUse, others []string
	for _, share := range u.FairShares {
		text := joinKnown(factorText(share.Factor), " ", share.Account)
		if slices.Contains(u.Accounts, share.Account) {
			inUse = append(inUse, text)
		} else {
			others = append(others, text)
		}
	}
	return strings.Join(append(inUse, others...), ", ")
}

func stateCountColumn(state model.State, drop int) Column[*UserLoad] {
	return Column[*UserLoad]{
		Title: strings.ToUpper(state.String()),
		Drop:  drop,
		Right: true,
		Text:  func(u *UserLoad) string { return countText(u.Counts[state]) },
		State: func(*UserLoad) model.State { return state },
	}
}

func shareText(u *UserLoad) string {
	if u.Share == nil {
		return ""
	}
	return theme.Bar(*u.Share, 1, barWidth) + " " + briefShareText(u)
}

func briefShareText(u *UserLoad) string {
	if u.Share == nil {
		return ""
	}
	return fmt.Sprintf("%3.0f%%", *u.Share*100)
}
