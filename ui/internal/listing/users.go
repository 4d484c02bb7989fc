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
		if byName[job.User] == nil {
			byName[job.User] = &UserLoad{Cluster: job.Cluster, Name: job.User}
			loads = append(loads, byName[job.User])
		}
		byName[job.User].add(job, now)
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
func (s TableContext) UserColumns() []Column[*UserLoad] {
	columns := []Column[*UserLoad]{
		{Title: "USER", Text: func(u *UserLoad) string { return u.Name }},
		ClusterColumn(s, func(u *UserLoad) string { return u.Cluster }),
	}
	for _, c := range []struct {
		state model.State
		drop  int
	}{{model.Errored, 0}, {model.Failed, 7}, {model.Running, 0}, {model.Suspended, 9}, {model.Pending, 0}, {model.Held, 6}} {
		columns = append(columns, Column[*UserLoad]{
			Title: strings.ToUpper(c.state.String()), Drop: c.drop, Right: true,
			Text: func(u *UserLoad) string { return countText(u.Counts[c.state]) }, State: func(*UserLoad) model.State { return c.state },
		})
	}
	share := func(bar bool) func(*UserLoad) string {
		return func(u *UserLoad) string {
			if u.Share == nil {
				return ""
			}
			return pick.If(bar, theme.Bar(*u.Share, 1, 8)+" ", "") + fmt.Sprintf("%3.0f%%", 100**u.Share)
		}
	}
	return append(columns, []Column[*UserLoad]{
		{Title: "CPU", Right: true, Text: func(u *UserLoad) string { return countText(u.CPUs) }},
		{Title: "GPU", Drop: 2, Right: true, Text: func(u *UserLoad) string { return countText(u.GPUs) }},
		{Title: "SHARE", Drop: 3, Text: share(true), Brief: share(false)},
		{Title: "OLDEST WAIT", Drop: 5, Right: true, Text: func(u *UserLoad) string { return spanText(u.OldestWait) }},
		{Title: "FAIR SHARE", Drop: 8, Right: true, Text: func(u *UserLoad) string {
			if u.FairShare == nil {
				return ""
			}
			return fmt.Sprintf("%.2f", *u.FairShare)
		}},
	}...)
}
