package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/judge"
)

// Edits is the waiting jobs that the user chose, with all that it takes to work out a change to their requests.
// Its methods run no command, and serve one goroutine.
type Edits struct {
	fleet    *Fleet
	targets  []target
	excluded []Exclusion
	records  map[string]*recordBook // by cluster
	judges   map[string]*judge.Judge
}

// Forecast is what an edit makes of one job.
type Forecast struct {
	Job           *model.Job
	From, To      model.Amendment
	Before, After Prospect
	Warnings      []string
}

// Prospect is an outlook, with what decides it.
type Prospect struct {
	Outlook model.Outlook
	Why     string // empty if there is room for the job now
}

// PrepareEdits reads the requests of the parts that have yet to start, and the rules, once on each cluster.
func (f *Fleet) PrepareEdits(ctx context.Context, choices []Choice) *Edits {
	e := &Edits{fleet: f}
	for _, choice := range choices {
		for _, job := range choice.waitingParts() {
			c := f.Cluster(job.Cluster)
			t := c.aim(model.Edit, choice.target(job))
			if err := cmp.Or(c.ReadOnly, c.objection(model.Edit, t.job)); err != nil {
				e.excluded = append(e.excluded, Exclusion{job, err})
			} else {
				e.targets = append(e.targets, t)
			}
		}
	}
	var failures map[string]error
	e.records, failures = f.recordsOf(ctx, jobsOf(e.targets))
	e.targets = slices.DeleteFunc(e.targets, func(t target) bool {
		err := failures[t.job.Cluster]
		if err == nil && len(e.records[t.job.Cluster].of(t.job)) == 0 {
			err = errNoRecord
		}
		if err != nil {
			e.excluded = append(e.excluded, Exclusion{t.job, err})
		}
		return err != nil
	})
	e.judges = f.judgesOf(ctx, jobsOf(e.targets))
	return e
}

// recordsOf has, for each cluster that some of the jobs are on, their records or why there are none.
func (f *Fleet) recordsOf(ctx context.Context, jobs []*model.Job) (map[string]*recordBook, map[string]error) {
	books, failures := map[string]*recordBook{}, map[string]error{}
	for name, its := range jobsByCluster(jobs) {
		book, err := f.Cluster(name).readRequests(ctx, its)
		if err != nil {
			failures[name] = fmt.Errorf("its request could not be read: %w", err)
		}
		books[name] = book
	}
	return books, failures
}

func jobsByCluster(jobs []*model.Job) map[string][]*model.Job {
	on := map[string][]*model.Job{}
	for _, job := range jobs {
		on[job.Cluster] = append(on[job.Cluster], job)
	}
	return on
}

// Jobs lists those that can be edited. It fails if there are none.
func (e *Edits) Jobs() ([]*model.Job, error) {
	if len(e.targets) == 0 {
		return nil, nothingTo(actions[model.Edit].Verb, e.excluded)
	}
	return jobsOf(e.targets), nil
}

// First is the forecast for the first of the Jobs, of which there must be one. With an error it has no To or After.
func (e *Edits) First(to model.Amendment) (Forecast, error) {
	t := e.targets[0]
	pieces, err := e.records[t.job.Cluster].rewrite(t.job, to)
	if err != nil {
		from := e.records[t.job.Cluster].of(t.job)[0].Asks()
		return Forecast{Job: t.job, From: from, Before: e.prospect(t.job, e.judges[t.job.Cluster].Job(t.job))}, err
	}
	return e.forecast(pieces[0], to), nil
}

func (e *Edits) forecast(piece rewritten, to model.Amendment) Forecast {
	by := e.judges[piece.job.Cluster]
	// A scheduler may have its own way of writing a name.
	to.QOS = pick.If(to.QOS == "", "", piece.Gives.QOS)
	to.Account = pick.If(to.Account == "", "", piece.Gives.Account)
	// Memory and GPUs that are asked for each CPU follow the CPUs.
	if piece.Gives.Memory != piece.from.Memory {
		to.Memory = piece.Gives.Memory
	}
	if piece.Gives.GPUs != piece.from.GPUs {
		to.GPUs = piece.Gives.GPUs
	}
	return Forecast{
		Job:      piece.job,
		From:     piece.from,
		To:       piece.Gives,
		Before:   e.prospect(piece.job, by.Job(piece.job)),
		After:    e.prospect(piece.job, by.AfterRewrite(piece.job, to, piece.Rewrite)),
		Warnings: piece.Warnings,
	}
}

func (e *Edits) prospect(job *model.Job, ruling judge.Ruling) Prospect {
	return prospectOf(ruling, e.fleet.Cluster(job.Cluster))
}

func prospectOf(ruling judge.Ruling, c *Cluster) Prospect {
	const mostObstacles = 2
	phrases := judge.Ruling{Obstacles: ruling.Deciding()}.Phrases(c.now())
	return Prospect{ruling.Outlook, strings.Join(phrases[:min(len(phrases), mostObstacles)], "; ")}
}

// wouldStopHalfway objects to a change in several commands, of which a later one is sure to fail.
func (e *Edits) wouldStopHalfway(piece rewritten, to model.Amendment) error {
	if len(piece.Commands) < 2 {
		return nil
	}
	for _, obstacle := range e.judges[piece.job.Cluster].AfterRewrite(piece.job, to, piece.Rewrite).Obstacles {
		if refused, ok := obstacle.(judge.Refused); ok && refused.Gate == rules.QueueMissing {
			return errors.New(refused.Words)
		}
	}
	return nil
}

var errWholeHeterogeneous = errors.New("each component has its own size; name the one that you mean")

// Propose plans an amendment, and forecasts it for each job. It fails if there is nothing that can be done.
func (e *Edits) Propose(to model.Amendment) (Proposal, []Forecast, error) {
	proposal := Proposal{Plan: &Plan{}, Excluded: slices.Clone(e.excluded)}
	change := model.Change{Action: model.Edit, OnlyWaiting: true, To: to}
	var forecasts []Forecast
	for _, t := range e.targets {
		records := e.records[t.job.Cluster]
		pieces, err := records.needed(t.job, to)
		if t.job.Shape == model.Component && t.ofWhole && to.Resizes() {
			err = errWholeHeterogeneous
		}
		if err == nil {
			err = e.wouldStopHalfway(pieces[0], to)
		}
		if err != nil {
			proposal.Excluded = append(proposal.Excluded, Exclusion{t.job, err})
			continue
		}
		batch := proposal.Plan.add(e.fleet.Cluster(t.job.Cluster), change, t)
		batch.records = records
		for _, piece := range pieces {
			forecast := e.forecast(piece, to)
			forecasts = append(forecasts, forecast)
			if forecast.Before.Outlook != model.Stuck {
				batch.mayStart[t.job.Base] = true
			}
		}
	}
	err := proposal.spellOut(actions[model.Edit].Verb)
	return proposal, forecasts, err
}
