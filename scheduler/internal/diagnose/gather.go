package diagnose

import (
	"context"
	"errors"
	"path"
	"slices"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/judge"
	"hpcq/scheduler/internal/kinds"
	"hpcq/scheduler/internal/progress"
	"hpcq/scheduler/internal/shell"
	"hpcq/scheduler/internal/warn"
)

// Source is the cluster as Gather sees it. Its listings are filtered.
type Source interface {
	// List gives errored jobs their causes, and Rows spares the scheduler that question.
	List(ctx context.Context, query backend.Query) ([]*model.Job, error)
	Rows(ctx context.Context, query backend.Query) ([]*model.Job, error)
	// AddCauses replaces those of the rows that are parts of the wanted jobs, and lack the cause of their error.
	AddCauses(ctx context.Context, rows, wanted []*model.Job)
	Ended(ctx context.Context, query backend.Query) ([]*model.Job, error)
	Entries(ctx context.Context, query backend.Query) ([]rules.Entry, error)
	// ToJudge gathers the rules, and the requests of the jobs' owner.
	ToJudge(ctx context.Context, jobs []*model.Job) judge.Facts
	// Use samples a running job, and gives its trend.
	Use(ctx context.Context, job *model.Job) (model.Trend, error)
}

// How often a chain of dependencies may lead to another user's jobs.
const maxForeignHops = 3

// gatherer fills in a Case. It does all of this package's I/O.
type gatherer struct {
	*Case
	source  Source
	backend backend.Backend
}

// Gather fills in what this job's diagnosis needs, and asks for nothing else.
// A job that stops waiting in the meantime, as one does that was just submitted or fixed, is looked at once more.
func (c *Case) Gather(ctx context.Context, source Source, b backend.Backend) error {
	given := *c
	err := c.gatherOnce(ctx, source, b)
	if err != nil || !c.hasMovedOn {
		return err
	}
	*c = given
	return c.gatherOnce(backend.ForbidReplays(ctx), source, b)
}

func (c *Case) gatherOnce(ctx context.Context, source Source, b backend.Backend) error {
	g := gatherer{Case: c, source: source, backend: b}
	listsOwners := needsOwnersJobs(c.Job)
	if err := g.refreshJob(ctx); err != nil {
		return err
	}
	g.fetchDetail(ctx)
	if needsOwnersJobs(c.Job) && !listsOwners {
		if err := g.fetchRelated(ctx); err != nil {
			return err
		}
	}
	c.Job = c.withoutSpentThrottle(c.Job)
	g.explainPendingTasks(ctx)
	g.fetchEarlierRuns(ctx)
	hasPredecessors := c.Job.State.Waiting() && c.Job.Depends != ""
	if hasPredecessors || mayBlock(c.Job) && c.Job.Shape != model.Single {
		g.fetchTies(ctx)
	}
	if hasPredecessors {
		g.fetchPredecessors(ctx)
		g.explainPredecessors(ctx)
	}
	if c.Job.State.Waiting() {
		g.fetchRules(ctx)
		g.fetchRivals(ctx)
	}
	if c.Job.State.Active() && c.Job.Hosts != "" {
		g.fetchDownNodes(ctx)
	}
	g.fetchUse(ctx)
	g.fetchOutputs(ctx)
	if path.IsAbs(c.Job.Path) {
		g.checkPath(ctx)
	}
	c.countLostTasks()
	if reader, isMessage := b.(backend.MessageReader); isMessage {
		c.Rivals = nil // saved output may list only some of them, so it shows no place in line
		c.Pasted = reader.Pasted(c.Job)
	}
	return ctx.Err()
}

// noteGap records a look-up that failed. That a cluster keeps no such facts is no gap.
func (g gatherer) noteGap(subject string, err error) {
	nothingToFind := errors.Is(err, errors.ErrUnsupported) ||
		errors.Is(err, backend.ErrNoHistory) ||
		errors.Is(err, backend.ErrGone)
	if err != nil && !nothingToFind {
		g.Gaps = append(g.Gaps, Gap{Subject: subject, Err: err})
	}
}

// needsOwnersJobs reports whether a job may wait for others of its owner's, or hold them up.
func needsOwnersJobs(job *model.Job) bool { return job.State.Waiting() || mayBlock(job) }

// fetchRelated lists the job's parts, with its owner's other jobs if it needs those.
func (g gatherer) fetchRelated(ctx context.Context) error {
	query := backend.Query{User: g.Job.User}
	if !needsOwnersJobs(g.Job) {
		query = backend.Query{Like: []*model.Job{g.Job}}
	}
	related, err := g.source.Rows(ctx, query)
	if err != nil {
		return err
	}
	// A number may have passed on to another user's job.
	isOthers := func(job *model.Job) bool { return g.Job.User != "" && job.User != g.Job.User }
	g.Related = slices.DeleteFunc(related, isOthers)
	g.source.AddCauses(ctx, g.Related, backend.Overlapping(g.Job, g.Related))
	return nil
}

// refreshJob replaces the job, which may be a minute old, with what the scheduler says now.
func (g gatherer) refreshJob(ctx context.Context) error {
	asked := g.Job
	if err := g.fetchRelated(ctx); err != nil {
		return err
	}
	parts := backend.Overlapping(asked, g.Related)
	mayHaveRecords := len(parts) == 0 || asked.Shape == model.Whole || !parts[0].Live()
	if mayHaveRecords {
		records, err := g.source.Ended(ctx, backend.Query{Like: []*model.Job{asked}, RealExits: true})
		g.noteGap("the accounting records", err)
		parts = withRecords(parts, backend.Overlapping(asked, records), asked)
		if asked.Shape == model.Whole && slices.ContainsFunc(parts, (*model.Job).InArray) {
			g.fetchPast(ctx, records)
		}
	}
	g.replaceJob(parts)
	return nil
}

// fetchPast adds an array's extent to its records. Without one, less is said of its progress.
func (g gatherer) fetchPast(ctx context.Context, records []*model.Job) {
	extents, _ := backend.Extents(ctx, g.backend, []*model.Job{g.Job})
	g.Past = new(progress.Past{}.WithExtent(g.Job, extents[g.Job.Base]).WithRecords(g.Job, records))
}

func (g gatherer) fetchDetail(ctx context.Context) {
	detail, err := g.backend.Detail(ctx, g.Job)
	if err != nil {
		g.noteGap("the job's details", err)
		return
	}
	described := *detail.Job
	described.Cluster = g.Job.Cluster
	described.Scheduler = g.Job.Scheduler
	g.Detail = detail
	g.Job = &described
}

// explainPendingTasks gives the pending tasks of an array that has begun the cause that only their details tell.
func (g gatherer) explainPendingTasks(ctx context.Context) {
	lacksCause := func(part *model.Job) bool { return part.State == model.Pending && part.Cause == model.NoCause }
	first := slices.IndexFunc(g.Parts, lacksCause)
	if first < 0 || g.Job.State == model.Pending {
		return
	}
	detail, err := g.backend.Detail(ctx, g.Parts[first])
	g.noteGap("why its other tasks wait", err)
	if err != nil || detail.Job.State != model.Pending || detail.Job.Cause == model.NoCause {
		return
	}
	told := g.withoutSpentThrottle(detail.Job)
	for i, part := range g.Parts {
		if lacksCause(part) {
			explained := *part
			explained.Cause = told.Cause
			explained.Why = told.Why
			g.Parts[i] = &explained
		}
	}
}

func (g gatherer) fetchTies(ctx context.Context) {
	ties, err := backend.ReadTies(ctx, g.backend, g.Related)
	g.noteGap("which tasks wait for which", err)
	g.Ties = ties
}

// fetchPredecessors adds the jobs in the chain of dependencies that belong to others or have ended.
func (g gatherer) fetchPredecessors(ctx context.Context) {
	splitID := kinds.Of(g.Job.Scheduler).SplitID
	asked := map[string]bool{}
	for range maxForeignHops {
		var missing []*model.Job
		for _, link := range g.chain() {
			if link.job != nil || asked[link.id] {
				continue
			}
			asked[link.id] = true
			var named model.Job
			if splitID(link.id, &named) {
				missing = append(missing, &named)
			}
		}
		if len(missing) == 0 {
			return
		}
		found, err := g.findMissing(ctx, missing, false)
		if err == nil && len(found) == 0 {
			found, err = g.findMissing(ctx, missing, true)
		}
		g.noteGap("the jobs it waits for", err)
		g.Related = append(g.Related, found...)
	}
}

func (g gatherer) explainPredecessors(ctx context.Context) {
	var awaited []*model.Job
	for _, link := range g.chain() {
		if link.job != nil {
			awaited = append(awaited, link.job)
		}
	}
	g.source.AddCauses(ctx, g.Related, awaited)
}

// findMissing looks in the queue, or among the ended jobs. A part that comes under another id than was asked for
// was named by its own number.
func (g gatherer) findMissing(ctx context.Context, missing []*model.Job, ended bool) ([]*model.Job, error) {
	query := backend.Query{Like: missing}
	_, query.Aliases = g.backend.(backend.AliasResolver)
	found, err := pick.If(ended, g.source.Ended, g.source.List)(ctx, query)
	asked := backend.ByBase(missing)
	cameByAlias := func(job *model.Job) bool { return job.Shape != model.Single && asked[job.Base] == nil }
	if err == nil && slices.ContainsFunc(found, cameByAlias) {
		err = g.Ties.ReadAliases(ctx, g.backend, missing, ended)
	}
	return found, err
}

// fetchRules lists everyone's running jobs too, but only for a job that they could be keeping waiting.
// For one that waits though there is room, it lists their waiting jobs as well.
func (g gatherer) fetchRules(ctx context.Context) {
	facts := g.source.ToJudge(ctx, []*model.Job{g.Job})
	facts.Jobs = g.Related
	facts.Ties = g.Ties
	g.Judge = judge.New(facts)
	g.hasMovedOn = noLongerWaits(g.Job, facts)
	waitsForOwnReasons := g.Job.State != model.Pending || waitsForAnother(g.Job) || g.Job.Cause == model.StartsLater
	if facts.Book == nil || waitsForOwnReasons || g.Judge.Job(g.Job).Outlook == model.Stuck {
		return
	}
	if _, isClearing := judge.Find[judge.Clearing](g.Judge.Job(g.Job)); isClearing {
		facts.Jobs = slices.Concat(facts.Jobs, g.othersLeaving(ctx))
	}
	isPassedOver := g.Judge.IsPassedOver(g.Job)
	everyones, err := g.source.Entries(ctx, backend.Query{Started: !isPassedOver})
	g.noteGap(pick.If(isPassedOver, "the other jobs", "the running jobs"), err)
	for _, entry := range everyones {
		switch {
		case isPassedOver && entry.Job.State.Waiting():
			facts.Rivals = append(facts.Rivals, entry)
		case entry.Job.User != g.Job.User && entry.Job.State.Active():
			facts.Entries = append(facts.Entries, entry)
		}
	}
	g.Judge = judge.New(facts)
}

// noLongerWaits goes by the listing of requests, which is later than the one that the job is from.
func noLongerWaits(job *model.Job, facts judge.Facts) bool {
	wasListed := facts.Book != nil && len(facts.Unseen) == 0
	waits := func(entry rules.Entry) bool { return entry.Job.State.Waiting() && entry.Job.Overlaps(job) }
	return wasListed && !slices.ContainsFunc(facts.Entries, waits)
}

// othersLeaving is other users' jobs that have been ended, and are still on their nodes.
func (g gatherer) othersLeaving(ctx context.Context) []*model.Job {
	jobs, err := g.source.Rows(ctx, backend.Query{Started: true})
	g.noteGap("which jobs are leaving its nodes", err)
	stays := func(job *model.Job) bool { return job.Cause != model.Leaving || job.User == g.Job.User }
	return slices.DeleteFunc(slices.Clone(jobs), stays)
}

// fetchRivals lists the jobs that wait in the same queue, for a job that has a place in line.
func (g gatherer) fetchRivals(ctx context.Context) {
	hasPlace := competesForRoom(g.Job) && g.Job.Priority > 0 && g.Judge.Job(g.Job).Outlook != model.Stuck
	if !hasPlace {
		return
	}
	rivals, err := g.source.Rows(ctx, backend.Query{Queue: g.Job.Queue, Waiting: true})
	g.noteGap("the other jobs", err)
	g.Rivals = rivals
}

// fetchDownNodes lists all the nodes only if the job's own are in doubt.
func (g gatherer) fetchDownNodes(ctx context.Context) {
	if g.nodesAreInService(ctx) {
		return
	}
	var out model.Listing
	g.noteGap("its nodes", g.backend.Nodes(ctx, &out))
	g.Down = warn.LostAmong(g.Job.Scheduler, out.Nodes).Under(g.Job)
}

func (g gatherer) nodesAreInService(ctx context.Context) bool {
	var own model.Listing
	err := backend.NodesOf(ctx, g.backend, g.Job, &own)
	computes := func(node model.Node) bool { return node.CPUs.Or(0) > 0 }
	isOut := func(node model.Node) bool { return !node.State.Usable() }
	return err == nil && own.Unreadable == 0 &&
		slices.ContainsFunc(own.Nodes, computes) && !slices.ContainsFunc(own.Nodes, isOut)
}

func (g gatherer) checkPath(ctx context.Context) {
	isOutput := g.Job.Cause == model.BadOutput
	found, err := g.backend.CheckPath(ctx, g.Job.Path, isOutput)
	if err != nil {
		g.noteGap("the path", err)
		return
	}
	g.Path = &found
}

// ReadOutput reads the end of a job's stdout or stderr, and says which file that was.
func ReadOutput(
	ctx context.Context, files backend.Files, detail model.Detail, stderr bool, from, most int64,
) (shell.Chunk, string, error) {
	if stderr {
		return readTail(ctx, files, detail.Stderr, detail.StderrName, from, most)
	}
	return readTail(ctx, files, detail.Stdout, detail.StdoutName, from, most)
}

// readTail reads an output file. Where the job was given a folder for it, the file is in there under defaultName.
func readTail(
	ctx context.Context, files backend.Files, file, defaultName string, from, most int64,
) (shell.Chunk, string, error) {
	if file == "" {
		return shell.Chunk{}, "", errNoPath
	}
	chunk, err := files.ReadTail(ctx, file, from, most)
	if errors.Is(err, shell.ErrFolder) && defaultName != "" {
		file = path.Join(file, defaultName)
		chunk, err = files.ReadTail(ctx, file, from, most)
	}
	return chunk, file, err
}
