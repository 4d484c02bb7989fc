package listing

import (
	"strings"
	"time"

	"hpcq/parse/model"
)

// TableContext is what a table needs to know beyond its rows.
type TableContext struct {
	Now time.Time
	// AsOf is the time of each cluster's listing on its own clock. Waits are not shown without it.
	AsOf         map[string]model.Time
	ShowUsers    bool     // the jobs may be anyone's
	ShowClusters bool     // there are several
	Chosen       []string // the columns of jobs that the config file chose, of ColumnKeys
	Progress     ArrayProgress
	Warnings     Warnings
	ShowRules    bool // a person is reading, so names are those of ShownName
	Use          UseSource
}

// ClusterColumn names each row's cluster. It is empty, and so left out, where there is only one.
func ClusterColumn[T any](tc TableContext, clusterOf func(T) string) Column[T] {
	label := func(row T) string {
		if !tc.ShowClusters {
			return ""
		}
		return tc.clusterLabel(clusterOf(row))
	}
	return Column[T]{
		key: clusterKey, Title: "CLUSTER", BriefTitle: "ON", Drop: 2, Min: 10,
		Text:  label,
		Brief: func(row T) string { return withBriefScheduler(label(row)) },
	}
}

// clusterLabel shortens a cluster's name by the host, where all the clusters share it.
func (tc TableContext) clusterLabel(name string) string {
	host, rest, hasHost := strings.Cut(name, "/")
	if !hasHost {
		return name
	}
	for other := range tc.AsOf {
		if !strings.HasPrefix(other, host+"/") {
			return name
		}
	}
	return rest
}

var schedulers = model.Schedulers()

func withBriefScheduler(label string) string {
	for _, scheduler := range schedulers {
		label = strings.Replace(label, scheduler.String(), scheduler.Brief(), 1)
	}
	return label
}
