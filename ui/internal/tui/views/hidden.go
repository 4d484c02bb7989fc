package views

import (
	"slices"

	"hpcq/scheduler"
)

// noneVisible stands for an empty queue where a site hides jobs.
const noneVisible = "There is no job that you may see."

// hiddenOn asks the clusters side by side, for Info.Hidden.
func hiddenOn(clusters []*scheduler.Cluster, ask func(*scheduler.Cluster) scheduler.Hidden) []scheduler.Hidden {
	notes, _ := scheduler.Gather(clusters, func(c *scheduler.Cluster) ([]scheduler.Hidden, error) {
		return []scheduler.Hidden{ask(c)}, nil
	})
	return slices.DeleteFunc(notes, func(note scheduler.Hidden) bool { return !note.Any() })
}
