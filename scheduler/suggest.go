package scheduler

import (
	"cmp"
	"slices"

	"hpcq/scheduler/internal/shell"
)

// Invocation is the part of a command line that says which clusters to reach, and how.
// Every hpcq command in a message or in advice is made by its Suggest, so that it can be pasted as it is.
type Invocation struct {
	Program string   // defaults to "hpcq"
	Hosts   []string // as given with -H
	Cluster string   // as given with --cluster
	Flags   []string // the others, with their values
}

// Suggest is the hpcq command with these arguments, for the same clusters, quoted for a shell.
func (i Invocation) Suggest(args ...string) string {
	words := append([]string{cmp.Or(i.Program, "hpcq")}, args...)
	for _, host := range i.Hosts {
		words = append(words, "-H", host)
	}
	words = append(words, i.Flags...)
	if i.Cluster != "" {
		words = append(words, "--cluster", i.Cluster)
	}
	return shell.Command{Args: words}.String()
}

// Suggest is the hpcq command with these arguments, for all of the fleet.
func (f *Fleet) Suggest(args ...string) string { return f.options.Invocation.Suggest(args...) }

// Suggest is the hpcq command with these arguments, for this cluster alone.
func (c *Cluster) Suggest(args ...string) string { return c.invocation.Suggest(args...) }

// invocationFor reaches one of the clusters that were found on a host, with no more flags than that takes.
func (f *Fleet) invocationFor(h *host, c *Cluster, found []*Cluster) Invocation {
	invocation := f.options.Invocation
	hasOtherHosts := len(f.options.Targets) > 1
	if slices.Contains(invocation.Hosts, h.name) {
		invocation.Hosts = []string{h.name}
		hasOtherHosts = false
	}
	invocation.Cluster = ""
	if hasOtherHosts || len(found) > 1 {
		invocation.Cluster = c.Name
	}
	return invocation
}
