package scheduler

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/diagnose"
	"hpcq/scheduler/internal/judge"
)

// Remedy is the fix for one job, or why there is none.
type Remedy struct {
	Job *model.Job
	Fix *model.Fix
	Err error
}

// Fixes is the remedies for what the user chose, on their way to a Proposal.
type Fixes struct {
	Fixable, Unfixable []Remedy

	fleet   *Fleet
	targets map[*model.Job]target
	answers map[model.PathRole]string // for the fixes that ask; empty to keep the path
	imposed map[model.PathRole]string // for every fix that can take a path
}

// FindFixes finds a fix for each part that has yet to start.
func (f *Fleet) FindFixes(ctx context.Context, choices []Choice) *Fixes {
	var jobs []*model.Job
	fixes := &Fixes{
		fleet:   f,
		targets: map[*model.Job]target{},
		answers: map[model.PathRole]string{},
		imposed: map[model.PathRole]string{},
	}
	for _, choice := range choices {
		for _, job := range choice.waitingParts() {
			jobs = append(jobs, job)
			fixes.targets[job] = choice.target(job)
		}
	}
	for _, remedy := range f.Remedies(ctx, jobs) {
		if remedy.Fix != nil {
			fixes.Fixable = append(fixes.Fixable, remedy)
		} else {
			fixes.Unfixable = append(fixes.Unfixable, remedy)
		}
	}
	return fixes
}

// NextQuestion is a remedy that asks for a kind of path that has not been given, if there is one.
func (f *Fixes) NextQuestion() (Remedy, bool) {
	for _, remedy := range f.Fixable {
		_, answered := f.answers[remedy.Fix.Asks]
		if remedy.Fix.Asks != model.NoPath && !answered {
			return remedy, true
		}
	}
	return Remedy{}, false
}

// Answer gives a path to the fixes that ask for that kind. With an empty one, their jobs keep what they have.
func (f *Fixes) Answer(role model.PathRole, newPath string) error {
	newPath = strings.TrimSpace(newPath)
	if newPath != "" && !path.IsAbs(newPath) {
		return errors.New("the path must start with /; nothing was changed")
	}
	f.answers[role] = newPath
	return nil
}

// Impose gives a full path to every fix that can take one, whether or not it asks.
func (f *Fixes) Impose(role model.PathRole, newPath string) {
	f.answers[role] = newPath
	f.imposed[role] = newPath
}

// Notes says what the fixes will do, once for each kind. It does not speak of the Unfixable.
func (f *Fixes) Notes() []string {
	var notes []string
	for _, remedy := range f.Fixable {
		note := "This will " + remedy.Fix.Title + ". " + remedy.Fix.Warning
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

// Propose plans the fixes, with the paths given so far. It fails if there is nothing that can be done.
func (f *Fixes) Propose() (Proposal, error) {
	proposal := Proposal{Plan: &Plan{}}
	for _, remedy := range f.Unfixable {
		proposal.Excluded = append(proposal.Excluded, Exclusion{remedy.Job, remedy.Err})
	}
	for _, remedy := range f.Fixable {
		c := f.fleet.Cluster(remedy.Job.Cluster)
		proposal.Plan.add(c, f.changeFor(*remedy.Fix), c.aim(remedy.Fix.Action, f.targets[remedy.Job]))
	}
	if proposal.Plan.empty() {
		return proposal, nothingTo(fixWords.Verb, proposal.Excluded)
	}
	var err error
	proposal.Commands, err = proposal.Plan.Commands()
	if err != nil {
		return proposal, fmt.Errorf("cannot %s: %w", fixWords.Verb, err)
	}
	return proposal, nil
}

func (f *Fixes) changeFor(fix model.Fix) model.Change {
	fix.Change = fix.WithPath(f.answers[fix.Asks])
	if actions[fix.Action].takesPaths {
		for role, newPath := range f.imposed {
			fix.Asks = role
			fix.Change = fix.WithPath(newPath)
		}
	}
	return fix.Change
}

// Remedies finds a fix for each job. However many there are, it asks each cluster for its rules only once.
func (f *Fleet) Remedies(ctx context.Context, jobs []*model.Job) []Remedy {
	judges := f.judgesOf(ctx, jobs)
	remedies := make([]Remedy, len(jobs))
	for i, job := range jobs {
		fix, err := f.Cluster(job.Cluster).fixFor(job, judges[job.Cluster])
		if err == nil && fix.Warning != "" && len(jobs) > 1 {
			fix, err = nil, errors.New("to "+fix.Title+" is never done in bulk; fix this job by itself")
		}
		remedies[i] = Remedy{Job: job, Fix: fix, Err: err}
	}
	return remedies
}

// judgesOf has a judge for each cluster on which some of the jobs wait, and could be changed.
func (f *Fleet) judgesOf(ctx context.Context, jobs []*model.Job) map[string]*judge.Judge {
	waitingOn := map[string][]*model.Job{}
	for _, job := range only(jobs, isWaiting) {
		waitingOn[job.Cluster] = append(waitingOn[job.Cluster], job)
	}
	judges := map[string]*judge.Judge{}
	for name, waiting := range waitingOn {
		if c := f.Cluster(name); c.ReadOnly == nil {
			judges[name] = judge.New(c.facts().ToJudge(ctx, waiting))
		}
	}
	return judges
}

func (c *Cluster) fixFor(job *model.Job, by *judge.Judge) (*model.Fix, error) {
	if c.ReadOnly != nil {
		return nil, c.ReadOnly
	}
	subject := &diagnose.Case{Job: job, Now: c.now(), Contact: c.policy.contact, Place: c.place, Judge: by}
	diagnosis := diagnose.Explain(subject)
	if diagnosis.Fix != nil {
		return diagnosis.Fix, nil
	}
	advice := diagnosis.Summary
	if len(diagnosis.Next) > 0 {
		advice = diagnosis.Next[0]
	}
	return nil, errors.New("there is no fix that hpcq can apply. " + advice)
}
