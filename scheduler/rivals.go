package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// Every cluster counts from 1, so in time each number has been someone's on all of them.
// A job that ended longer ago than this is not what an id means, where it could mean another.
const rememberedFor = 30 * 24 * time.Hour

func (m match) isOwn() bool { return m.job.User == m.cluster.User }

func (m match) isOld() bool {
	now := m.cluster.Now()
	return m.job.State.Ended() && m.job.Ended.Known() && now-m.job.Ended > model.Time(rememberedFor/time.Second)
}

// likeliest drops the jobs that an id is not taken to mean beside the others.
func likeliest(matches []match) []match {
	ownIsLive := slices.ContainsFunc(matches, func(m match) bool { return m.isOwn() && m.job.Live() })
	someIsRecent := slices.ContainsFunc(matches, func(m match) bool { return !m.isOld() })
	return slices.DeleteFunc(matches, func(m match) bool {
		farFetched := !m.job.Live() || !m.isOwn() && m.byAlias()
		return farFetched && ownIsLive || m.isOld() && someIsRecent
	})
}

// rivalry is what one cluster says of ids that were matched on another.
type rivalry struct {
	own []match // the user's ended jobs that have those ids
	// unchecked is the ids that its records could not be asked about, for the reason in failure.
	unchecked []string
	failure   Failure
	// mayYetShow says that it cannot tell of a job that ended in the last moments.
	mayYetShow bool
}

// addRivals adds to what was found the user's own ended jobs, where they put it in doubt. It returns the failure
// that leaves an id unchecked, and whether a rival that has only just ended may have been missed.
func addRivals(ctx context.Context, clusters []*Cluster, found map[string][]match) (map[string]error, bool) {
	ask := func(c *Cluster) ([]rivalry, error) { return []rivalry{c.findRivals(ctx, c.inDoubt(found))}, nil }
	rivalries, _ := Gather(clusters, ask)
	unchecked := map[string]error{}
	mayYetShow := false
	for _, r := range rivalries {
		for _, m := range r.own {
			found[m.id] = append(found[m.id], m)
		}
		for _, id := range r.unchecked {
			unchecked[id] = r.failure
		}
		mayYetShow = mayYetShow || r.mayYetShow
	}
	return unchecked, mayYetShow
}

// inDoubt is the matches that an ended job of the user's on this cluster would rival: those made elsewhere,
// unless they are the user's own and in the queue.
func (c *Cluster) inDoubt(found map[string][]match) []match {
	var doubted []match
	for _, matches := range found {
		if len(matches) != 1 || matches[0].cluster == c || c.User == "" {
			continue
		}
		if m := matches[0]; !m.isOwn() || m.from != inQueue {
			doubted = append(doubted, m)
		}
	}
	return doubted
}

// findRivals looks for the user's own jobs with the ids of matches that are in doubt.
func (c *Cluster) findRivals(ctx context.Context, doubted []match) rivalry {
	var ids, unasked []string
	for _, m := range doubted {
		ids = append(ids, m.id)
		if m.from == inQueue {
			unasked = append(unasked, m.id)
		}
	}
	slices.Sort(unasked)
	var r rivalry
	recorded, err := c.find(ctx, unasked, inRecords, backend.Query{User: c.User, Since: rememberedFor})
	if err != nil && !backend.IsMissing(err) {
		r.unchecked = unasked
		r.failure = Failure{c.Name, err}
	}
	for _, m := range recorded {
		ids = slices.DeleteFunc(ids, func(id string) bool { return id == m.id })
		if !m.isOld() {
			r.own = append(r.own, m)
		}
	}
	unrecorded := c.probes(ids)
	if len(unrecorded) == 0 {
		return r
	}
	departed, err := backend.Departures(ctx, c.backend, "") // only everyone's tell whether the site keeps any
	r.mayYetShow = len(departed) == 0 && !errors.Is(err, errors.ErrUnsupported)
	own, _ := c.matchAll(unrecorded, narrow(departed, backend.Query{User: c.User}), justDeparted)
	r.own = append(r.own, own...)
	return r
}

func ambiguous(id string, matches []match) error {
	var places, flags []string
	for _, m := range matches {
		places = append(places, m.place())
		flags = append(flags, m.clusterFlag())
	}
	const format = "job %s exists on %s; choose one with %s"
	return fmt.Errorf(format, id, strings.Join(places, " and on "), strings.Join(flags, " or "))
}

func maybeAmbiguous(m match, failure error) error {
	const format = "job %s is on %s, and whether you had one too could not be checked (%w); " +
		"if you mean that one, add %s"
	return fmt.Errorf(format, m.id, m.place(), failure, m.clusterFlag())
}

func (m match) clusterFlag() string {
	return shell.Command{Args: []string{"--cluster", m.cluster.Name}}.String()
}

// place reads "east (train, of bob)".
func (m match) place() string {
	about := []string{m.job.Name, "of " + m.job.User}
	if m.byAlias() {
		about = append(about, "as "+m.job.ID)
	}
	if !m.job.Live() {
		about = append(about, "ended")
	}
	return m.cluster.Name + " (" + strings.Join(about, ", ") + ")"
}
