package scheduler

import (
	"context"
	"maps"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/judge"
)

const (
	rulesEvery    = 10 * time.Minute
	ownAsksEvery  = 30 * time.Second
	rulesRequests = 10 // for any scheduler's rules, and the listing that goes with them
	// A longer queue costs too much to list twice, so only the user's own part of it is judged.
	maxJudgedRows = 10_000
)

// stuckMarks finds the pending jobs of a poll that will never start by themselves.
// It asks for the site's rules, and for what the jobs ask for, only when a pending job is new to it.
type stuckMarks struct {
	cluster *Cluster

	query   backend.Query // the jobs that are judged
	waiting []*model.Job  // those of them that the last poll had

	book      rules.Book
	bookUser  string // whose rules it has; empty for everyone's
	nextRules time.Time
	nodesOut  map[string]bool // when the book was read

	judge    *judge.Judge
	judged   map[model.Key]rowRequest
	opinions map[string]rules.Opinion
	nextAsks time.Time

	backedBy map[model.Key]model.Cause // the scheduler's reason for each marked job
	outdated map[model.Key]bool        // jobs whose obstacle has given way since the book was read
	doubted  bool                      // the user has asked for a refresh since, or a job is newer than the book
}

// rowRequest is what a row shows of a job's request. If that changes, the job has to be judged again.
type rowRequest struct {
	model.Request
	queue, qos, account string
}

func rowRequestOf(job *model.Job) rowRequest {
	return rowRequest{Request: job.Request(), queue: job.Queue, qos: job.QOS, account: job.Account}
}

func newStuckMarks(c *Cluster) *stuckMarks {
	return &stuckMarks{cluster: c, backedBy: map[model.Key]model.Cause{}, outdated: map[model.Key]bool{}}
}

// follow takes in a poll.
func (s *stuckMarks) follow(listed []*model.Job, query backend.Query) {
	if len(listed) > maxJudgedRows && query.User == "" {
		query.User = s.cluster.User
	}
	if query.User != s.query.User {
		s.nextAsks = time.Time{}
	}
	s.query = query
	s.waiting = only(listed, func(job *model.Job) bool { return isWaiting(job) && inScope(job, query) })
	if len(s.waiting) > maxJudgedRows {
		s.waiting = nil
	}
}

// doubt has the rules read again as soon as that is allowed, if any job is marked.
func (s *stuckMarks) doubt() {
	s.doubted = len(s.backedBy) > 0
}

func (s *stuckMarks) isJudged(job *model.Job) bool {
	request, known := s.judged[job.Key()]
	return known && request == rowRequestOf(job)
}

func (s *stuckMarks) bookCovers(user string) bool {
	return s.book != nil && (s.bookUser == "" || s.bookUser == user)
}

func (s *stuckMarks) wantsRules(now time.Time) bool {
	needsThem := func(job *model.Job) bool {
		return job.State == model.Pending && (s.doubted || !s.isJudged(job) || s.outdated[job.Key()])
	}
	return !now.Before(s.nextRules) && slices.ContainsFunc(s.waiting, needsThem)
}

func (s *stuckMarks) wantsAsks(now time.Time) bool {
	isNew := func(job *model.Job) bool {
		return job.State == model.Pending && s.bookCovers(job.User) && !s.isJudged(job)
	}
	return !now.Before(s.nextAsks) && slices.ContainsFunc(s.waiting, isNew)
}

// fetchRules drops the old rules even if it fails: a job is better left unmarked than marked by a guess.
func (s *stuckMarks) fetchRules(ctx context.Context, nodes []model.Node) {
	book, err := s.cluster.facts().Book(ctx, s.query.User)
	s.nextRules = time.Now().Add(rulesEvery)
	s.nextAsks = time.Time{}
	s.judged = nil
	s.doubted = false
	s.book = nil
	if err != nil {
		return
	}
	s.book = book
	s.bookUser = s.query.User
	s.nodesOut = namesOfNodesOut(nodes)
	clear(s.outdated)
	clear(s.backedBy)
}

func namesOfNodesOut(nodes []model.Node) map[string]bool {
	out := map[string]bool{}
	for _, node := range nodes {
		if !node.State.Usable() {
			out[node.Name] = true
		}
	}
	return out
}

// fetchAsks judges the waiting jobs, and counts the requests that this took.
func (s *stuckMarks) fetchAsks(ctx context.Context) (requests int) {
	query := s.query
	if s.bookUser != "" {
		query.User = s.bookUser
	}
	ctx, cost := s.cluster.stops.measureCost(ctx)
	entries, err := s.cluster.facts().Entries(ctx, query)
	s.nextAsks = time.Now().Add(rulesEvery)
	if err != nil {
		return 1
	}
	if query.User != "" {
		s.nextAsks = time.Now().Add(max(ownAsksEvery, restFactor*cost()))
	}
	covered := narrow(slices.Clone(s.waiting), query)
	s.judge = judge.New(judge.Facts{Now: s.cluster.now(), Book: s.book, Entries: entries})
	// Where a scheduler can test a job itself, it has the last word on those that are about to be marked.
	doubtful := s.newlyStuck(covered)
	// The site may have changed between the reading of its rules and the coming of these jobs.
	if bookIsOlder := s.judged != nil; bookIsOlder && len(doubtful) > 0 {
		s.doubted = true
	}
	opinions := s.cluster.facts().opinions(ctx, doubtful[:min(len(doubtful), maxOpinions)])
	s.keepOpinions(opinions, covered)
	s.judge = s.judge.WithOpinions(s.opinions)
	s.judged = map[model.Key]rowRequest{}
	for _, job := range covered {
		s.judged[job.Key()] = rowRequestOf(job)
	}
	return 1 + len(opinions)
}

// keepOpinions adds to the fresh ones those on jobs that are unchanged.
func (s *stuckMarks) keepOpinions(fresh map[string]rules.Opinion, jobs []*model.Job) {
	kept := maps.Clone(fresh)
	for _, job := range jobs {
		if opinion, given := s.opinions[job.Base]; given && s.isJudged(job) {
			kept[job.Base] = opinion
		}
	}
	s.opinions = kept
}

func (s *stuckMarks) newlyStuck(jobs []*model.Job) []*model.Job {
	return only(jobs, func(job *model.Job) bool {
		isStuck := job.State == model.Pending && s.judge.Job(job).Outlook == model.Stuck
		return isStuck && !s.isJudged(job)
	})
}

// mark gives the rows with a marked copy in place of each job that is stuck. nodes is the latest list of them.
func (s *stuckMarks) mark(rows []*model.Job, nodes []model.Node) []*model.Job {
	if len(s.judged) == 0 {
		return rows
	}
	// A hold or a failure of what a job waits for shows with the next poll, and costs no request.
	current := s.judge.Among(only(rows, func(job *model.Job) bool { return inScope(job, s.query) }))
	stillOut := namesOfNodesOut(nodes)
	backedBy := map[model.Key]model.Cause{}
	marked := slices.Clone(rows)
	for i, job := range rows {
		if job.State != model.Pending || !s.isJudged(job) || s.outdated[job.Key()] {
			continue
		}
		ruling := current.Job(job)
		switch {
		case ruling.Outlook != model.Stuck:
		case s.reasonHasCleared(job) || s.nodeIsBack(ruling, stillOut):
			s.outdated[job.Key()] = true
		default:
			backedBy[job.Key()] = job.Cause
			marked[i] = new(*job)
			marked[i].Stuck = ruling.Obstacles[0].Phrase(s.cluster.now())
		}
	}
	s.backedBy = backedBy
	return marked
}

// reasonHasCleared reports whether the scheduler has stopped giving a reason that bore the mark out.
func (s *stuckMarks) reasonHasCleared(job *model.Job) bool {
	was := s.backedBy[job.Key()]
	boreItOut := was == model.UsageLimit || was == model.NodesDown || was == model.QueueStopped
	return boreItOut && job.Cause != was
}

func (s *stuckMarks) nodeIsBack(ruling judge.Ruling, stillOut map[string]bool) bool {
	outage, _ := judge.Find[judge.NodesOut](ruling)
	isBack := func(host *rules.Host) bool { return s.nodesOut[host.Name] && !stillOut[host.Name] }
	return slices.ContainsFunc(outage.Hosts, isBack)
}
