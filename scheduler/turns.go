package scheduler

import (
	"cmp"
	"context"
	"slices"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/warn"
)

const (
	// A job has its turn no more often than this.
	turnEvery = time.Minute
	// No job has its turn until the keys have been still for this long.
	stillFor = 5 * time.Second
	// A job that is younger than this has little to tell, and may soon be gone.
	leastAgeForTurn = 15 * time.Second
	// Turns are behind once a job has waited this long for its next, or has had none.
	behindAfter = 10 * time.Minute
	// While requests are being saved up for the site's rules, turns are this far apart.
	turnWhileSaving = 15 * time.Minute
	// Saving takes a good part of an hour's requests, so turns that are behind allow it only this seldom.
	savingEveryWhileBehind = 3 * time.Hour
)

// A job's wait counts so many times over. Any job's wait grows without end, so each has its turn.
const (
	usualWeight     = 1
	unsampledWeight = 2
	atRiskWeight    = 4
)

// awaitsTurn reports whether the job is the user's, and could be sampled now.
func (p *poller) awaitsTurn(job *model.Job, now time.Time) bool {
	isDue := job.Elapsed.Or(0) >= leastAgeForTurn && now.Sub(p.turns.asked[job.Key()]) >= turnEvery
	return isDue && p.tracker.isOwn(job) && p.isWorthAsking(job)
}

// turnsAreBehind reports whether the budget holds samples up for so long that warnings may come late.
func (p *poller) turnsAreBehind(now time.Time, current pace) bool {
	isLate := func(job *model.Job) bool {
		return now.Sub(p.turns.asked[job.Key()]) >= behindAfter && p.awaitsTurn(job, now)
	}
	return current.leftAlone() && p.turns.failures < maxFailedSamples && slices.ContainsFunc(p.turns.followed, isLate)
}

func (p *poller) wantsLateSample(now time.Time, current pace) bool {
	return p.turns.areBehind && p.wantsSample(now, current)
}

func (p *poller) wantsTimelySample(now time.Time, current pace) bool {
	return !p.turns.areBehind && p.wantsSample(now, current)
}

func (p *poller) wantsSample(now time.Time, current pace) bool {
	_, touched := p.attention()
	maySave := !p.turns.areBehind || now.Sub(p.stuck.nextRules) >= savingEveryWhileBehind
	isSaving := current.leftAlone() && maySave && p.stuck.wantsRules(now)
	mustWait := now.Before(p.turns.restUntil) || now.Sub(touched) < stillFor ||
		isSaving && now.Sub(p.turns.last) < turnWhileSaving
	isWaiting := func(job *model.Job) bool { return p.awaitsTurn(job, now) }
	return !mustWait && slices.ContainsFunc(p.turns.followed, isWaiting)
}

// claim is a job's to the next turn.
type claim struct {
	job    *model.Job
	waited time.Duration
	weight time.Duration
}

func (c claim) strength() time.Duration { return c.waited * c.weight }

func (p *poller) claimOf(job *model.Job, now time.Time) claim {
	asked, wasAsked := p.turns.asked[job.Key()]
	if !wasAsked {
		return claim{job, min(job.Elapsed.Or(0), now.Sub(p.turns.began)), unsampledWeight}
	}
	isAtRisk := warn.IsAtRisk(job, p.tracker.cluster.trend(job))
	return claim{job, now.Sub(asked), pick.If[time.Duration](isAtRisk, atRiskWeight, usualWeight)}
}

// nextInTurn is the user's jobs for one request, those with the strongest claims. An array has one turn, as a job does.
func (p *poller) nextInTurn(now time.Time) []*model.Job {
	baseAsked := map[string]time.Time{}
	for key, asked := range p.turns.asked {
		if asked.After(baseAsked[key.Base]) {
			baseAsked[key.Base] = asked
		}
	}
	var claims []claim
	ofBase := map[string]claim{} // that of its strongest task, whose wait ended when any task had a turn
	for _, job := range p.turns.followed {
		if !p.awaitsTurn(job, now) {
			continue
		}
		own := p.claimOf(job, now)
		claims = append(claims, own)
		own.waited = min(own.waited, now.Sub(baseAsked[job.Base]))
		if own.strength() > ofBase[job.Base].strength() {
			ofBase[job.Base] = own
		}
	}
	slices.SortStableFunc(claims, func(a, b claim) int {
		byBase := cmp.Compare(ofBase[b.job.Base].strength(), ofBase[a.job.Base].strength())
		return cmp.Or(byBase, cmp.Compare(b.strength(), a.strength()))
	})
	var jobs []*model.Job
	for _, next := range claims[:min(len(claims), backend.SamplingOf(p.tracker.cluster.backend).AtOnce)] {
		jobs = append(jobs, next.job)
	}
	return jobs
}

func (p *poller) sampleInTurn(ctx context.Context) {
	if jobs := p.nextInTurn(time.Now()); len(jobs) > 0 {
		p.budget.charge(p.sample(ctx, jobs) - 1)
	}
}
