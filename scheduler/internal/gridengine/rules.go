package gridengine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"hpcq/parse/gridengine"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
)

// The master gets a request for each object that qconf is to show. Those past these numbers stay unseen.
const (
	maxEnvironments = 100
	maxHostGroups   = 100
	maxGatedHosts   = 30
	maxProjects     = 30
	maxAccessLists  = 2000 // these come in one request
)

// Book implements backend.RuleReader, in at most eight commands, and one more while a host is drained.
func (b *Backend) Book(ctx context.Context, user string) (rules.Book, error) {
	site := gridengine.NewSite(user)
	if _, err := b.Read(ctx, []string{"qhost", "-xml", "-q", "-F"}, site.ReadHosts); err != nil {
		return nil, err
	}
	if site.HasDrainedHost() {
		site.NoteDrains(b.drainsToJudgeBy(ctx))
	}
	need := func(what string, parse func(io.Reader) error, args ...string) bool {
		_, err := b.Read(ctx, args, parse)
		if err == nil || saysOnlyNone(err) {
			return true
		}
		site.Miss(rules.Unseen{What: what + " (" + err.Error() + ")"})
		return false
	}
	need("the running jobs", site.ReadRunning,
		"qstat", "-xml", "-f", "-r", "-ext", "-explain", "E", "-s", "rs", "-u", "*")
	readable := need("the site's resources", site.ReadComplexes, "qconf", "-sc") &&
		need("the site's queues and quotas", site.ReadSettings,
			"qconf", "-shgrpl", "-sprjl", "-srqs", "-sq", "*", "-se", "global", "-ssconf")
	if readable {
		b.readReferences(ctx, site, user)
	}
	return site.Book(), ctx.Err()
}

var noneDefined = regexp.MustCompile(`(?i)^(\s*no [a-z ]+ (defined|found))+\s*$`)

// saysOnlyNone reports whether qconf failed only because the site has none of something, such as quotas.
func saysOnlyNone(err error) bool {
	failure, ok := errors.AsType[*backend.CommandError](err)
	return ok && failure.Exit == 1 && noneDefined.MatchString(failure.Stderr)
}

// readReferences goes on after a failure: the Book knows what it lacks, and says so of the jobs that this bears on.
func (b *Backend) readReferences(ctx context.Context, site *gridengine.Site, user string) {
	try := func(parse func(io.Reader) error, program string, options ...string) {
		if len(options) > 0 {
			_, _ = b.Read(ctx, append([]string{program}, options...), parse)
		}
	}
	var searches []string
	for _, gate := range gridengine.HostGates() {
		searches = append(searches, "-sobjl", "exechost", gate, "NONE")
	}
	try(site.ReadOpenHosts, "qconf", searches...)

	refs := site.References()
	options := slices.Concat(
		eachWith("-sp", refs.Environments, maxEnvironments),
		eachWith("-shgrp", refs.HostGroups, maxHostGroups),
		eachWith("-se", refs.GatedHosts, maxGatedHosts),
		eachWith("-sprj", refs.Projects, maxProjects),
	)
	if user != "" && len(refs.Projects) > 0 {
		options = append(options, "-suser", user)
	}
	try(site.ReadSettings, "qconf", options...)

	if lists := site.References().AccessLists; len(lists) > 0 {
		try(site.ReadSettings, "qconf", "-su", strings.Join(lists[:min(len(lists), maxAccessLists)], ","))
	}
	if user != "" && site.References().UnixGroups {
		try(site.ReadUnixGroups, "id", "-Gn", "--", user)
	}
}

func eachWith(option string, names []string, most int) []string {
	var options []string
	for _, name := range names[:min(len(names), most)] {
		options = append(options, option, name)
	}
	return options
}

// Entries implements backend.RuleReader. Only -ext gives a job's project.
func (b *Backend) Entries(ctx context.Context, query backend.Query) ([]rules.Entry, error) {
	args := []string{"qstat", "-xml", "-r", "-ext", "-s", statesOf(query), "-u", cmp.Or(query.User, everyone)}
	read := func(r io.Reader) ([]rules.Entry, error) { return gridengine.ReadEntries(r, time.UTC) }
	return backend.ReadValue(ctx, b.Runner, args, read)
}

// Census implements backend.CensusTaker. It takes a second listing only of a version whose -ext leaves out the times.
func (b *Backend) Census(ctx context.Context, out *model.Listing) (entries []rules.Entry, err error) {
	args := []string{"qstat", "-xml", "-r", "-ext", "-urg", "-s", "a", "-u", "*"}
	err = b.List(ctx, args, out, func(r io.Reader) (err error) {
		entries, err = gridengine.ReadQueueWithEntries(r, time.UTC, out)
		return err
	})
	if err != nil {
		return nil, err
	}
	lacksTimes := func(job *model.Job) bool { return !job.Started.Known() && !job.Submitted.Known() }
	if slices.ContainsFunc(out.Jobs, lacksTimes) {
		*out = model.Listing{Cluster: out.Cluster, Scheduler: out.Scheduler}
		return entries, b.Jobs(ctx, backend.Query{}, out)
	}
	b.setElapsed(out)
	return entries, nil
}
