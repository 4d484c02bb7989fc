package listing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// UserLoad is one user's jobs on one cluster, added up.
type UserLoad struct {
	Cluster, Name string
	Work
	Share     *float64 // of the cluster's CPUs, from 0 to 1
	FairShare *float64
}

// UserLoads adds up one cluster's jobs by user, the heaviest first.
func UserLoads(jobs []*model.Job, nodes []model.Node, fairShares map[string]float64, now model.Time) []*UserLoad {
	var loads []*UserLoad
	byName := map[string]*UserLoad{}
	for _, job := range jobs {
		load := byName[job.User]
		if load == nil {
			load = &UserLoad{Cluster: job.Cluster, Name: job.User}
			byName[job.User] = load
			loads = append(loads, load)
		}
		load.AddJob(job, now)
	}
	cpus := CapacityOf(nodes).Total.CPUs
	for _, load := range loads {
		if cpus > 0 {
			load.Share = new(float64(load.CPUs) / float64(cpus))
		}
		if share, ok := fairShares[load.Name]; ok {
			load.FairShare = &share
		}
	}
	slices.SortFunc(loads, func(a, b *UserLoad) int { return cmp.Or(b.CPUs-a.CPUs, strings.Compare(a.Name, b.Name)) })
	return loads
}

// UserColumns are the columns of users.
func (tc TableContext) UserColumns() []Column[*UserLoad] {
	return []Column[*UserLoad]{
		{Title: "USER", Text: func(u *UserLoad) string { return u.Name }},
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
		{Title: "FAIR SHARE", Drop: 8, Right: true, Text: fairShareText},
	}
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

func fairShareText(u *UserLoad) string {
	if u.FairShare == nil {
		return ""
	}
	return fmt.Sprintf("%.2f", *u.FairShare)
}
