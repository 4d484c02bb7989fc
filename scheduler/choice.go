package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Choice is one of the scheduler's jobs, or some of its parts, as the user chose it: by a row, an id or a filter.
type Choice struct {
	Job     *model.Job   // where there are Parts, their summary
	Parts   []*model.Job // of an array or heterogeneous job; nil for a job that stands by itself
	Partial bool         // some parts were not chosen, so the job must not be named as a whole
	// ChosenBy is the filter that showed it, if there was one. What no longer matches is spared.
	ChosenBy Criterion
}

// target binds a job that an action reaches to the choice that it came from.
func (c Choice) target(job *model.Job) target {
	t := target{job: job, chosenBy: c.ChosenBy, ofWhole: c.Job.Shape == model.Whole && !c.Partial}
	if job.Shape == model.Whole {
		t.shown = only(c.Parts, isLive)
	}
	return t
}

func (c Choice) liveParts() []*model.Job {
	if c.Parts == nil {
		return only([]*model.Job{c.Job}, isLive)
	}
	return only(c.Parts, isLive)
}

// targets names all that was chosen, as briefly as it can.
func (c Choice) targets() []*model.Job {
	if live := c.liveParts(); c.Partial && len(live) > 0 {
		return live
	}
	if c.Partial {
		return c.Parts
	}
	return []*model.Job{c.Job}
}

// waitingParts is what has yet to start. With none it is what was chosen, so that there is something to object to.
func (c Choice) waitingParts() []*model.Job {
	if waiting := only(c.liveParts(), isWaiting); len(waiting) > 0 {
		return waiting
	}
	return c.targets()
}

// liveTasks never names an array as a whole, which would reach its finished tasks too.
func (c Choice) liveTasks() []*model.Job {
	if parts := c.liveParts(); len(parts) > 0 && parts[0].InArray() {
		return parts
	}
	return c.targets()
}

// Targets names all that was chosen, as briefly as it can. Parts that were not chosen are left out.
func Targets(choices []Choice) []*model.Job {
	var jobs []*model.Job
	for _, choice := range choices {
		jobs = append(jobs, choice.targets()...)
	}
	return jobs
}

// HoldOrRelease is Release if all that has yet to start is held, and otherwise Hold.
func HoldOrRelease(choices []Choice) model.Action {
	waiting := waitingAmong(choices)
	if len(waiting) > 0 && len(only(waiting, hasHold)) == len(waiting) {
		return model.Release
	}
	return model.Hold
}

func waitingAmong(choices []Choice) []*model.Job {
	var waiting []*model.Job
	for _, choice := range choices {
		waiting = append(waiting, only(choice.liveParts(), isWaiting)...)
	}
	return waiting
}

// standsForParts reports whether the job sums up parts that an action may suit differently.
func standsForParts(job *model.Job) bool {
	return job.Shape == model.Whole || job.Shape == model.Subrange && isMixed(job)
}

// Choose makes choices of jobs that were found by id.
// The parts of whole arrays, and of ranges with tasks in several states, take one listing on each cluster.
func (f *Fleet) Choose(ctx context.Context, jobs []*model.Job) ([]Choice, error) {
	wholes := map[string][]*model.Job{}
	for _, job := range jobs {
		if standsForParts(job) {
			wholes[job.Cluster] = append(wholes[job.Cluster], job)
		}
	}
	parts := map[string]map[string][]*model.Job{}
	for name, like := range wholes {
		listed, err := f.Cluster(name).list(ctx, backend.Query{Like: like})
		if unlessIncomplete(err) != nil {
			return nil, err
		}
		if err == nil { // with parts that may be missing, it is safer to know of none
			parts[name] = backend.ByBase(listed)
		}
	}
	choices := make([]Choice, len(jobs))
	for i, job := range jobs {
		choices[i] = choiceOf(job, parts[job.Cluster][job.Base])
	}
	return choices, nil
}

// choiceOf gives a job those of its array's parts that it stands for.
func choiceOf(job *model.Job, array []*model.Job) Choice {
	switch {
	case !standsForParts(job):
		return Choice{Job: job}
	case job.Shape == model.Whole:
		return Choice{Job: job, Parts: array}
	}
	parts := backend.Overlapping(job, array)
	for i, part := range parts {
		parts[i] = within(part, job)
	}
	return Choice{Job: job, Parts: parts}
}

// LiveTasks is the parts of a whole array that are in the queue; for any other job, the job.
func (f *Fleet) LiveTasks(ctx context.Context, job *model.Job) ([]*model.Job, error) {
	choices, err := f.Choose(ctx, []*model.Job{job})
	if err != nil {
		return nil, err
	}
	return choices[0].liveTasks(), nil
}

// Proposal is a plan as it is put to the user.
type Proposal struct {
	Plan     *Plan
	Commands []string    // what the plan would run, as it could be typed
	Excluded []Exclusion // the choices that the plan does nothing to
	// Unstarted ends only what has not started. It is nil unless Plan would end an array that has begun.
	Unstarted *Plan
}

// Exclusion is a job that an action makes no sense for.
type Exclusion struct {
	Job *model.Job
	Err error
}

// Propose is the way from what the user chose to a plan. It runs no command.
// It fails if there is nothing that can be done, and then still lists what was excluded.
func (f *Fleet) Propose(change model.Change, choices []Choice) (Proposal, error) {
	proposal := Proposal{Plan: &Plan{}}
	action, known := actions[change.Action]
	if !known {
		return proposal, errUnknownAction
	}
	for _, choice := range choices {
		if objection := f.addSuited(proposal.Plan, change, choice); objection != nil {
			proposal.Excluded = append(proposal.Excluded, Exclusion{choice.Job, objection})
		}
	}
	if action.ends && !proposal.Plan.empty() {
		proposal.Unstarted = f.unstartedPlan(change, choices)
	}
	err := proposal.spellOut(action.Verb)
	return proposal, err
}

// spellOut fills in the commands. It fails if there is nothing that can be done.
func (p *Proposal) spellOut(verb string) error {
	if p.Plan.empty() {
		return nothingTo(verb, p.Excluded)
	}
	var err error
	p.Commands, err = p.Plan.Commands()
	if err != nil {
		return fmt.Errorf("cannot %s: %w", verb, err)
	}
	return nil
}

// addSuited plans the change for the parts that it makes sense for. If that is none of them, it returns an objection.
func (f *Fleet) addSuited(plan *Plan, change model.Change, choice Choice) error {
	var objection error
	added := false
	for _, job := range actions[change.Action].reach(choice) {
		c := f.Cluster(job.Cluster)
		t := c.aim(change.Action, choice.target(job))
		if err := c.objection(change.Action, t.job); err != nil {
			objection = err
			continue
		}
		plan.add(c, change, t)
		added = true
	}
	if added {
		return nil
	}
	return objection
}

func nothingTo(verb string, excluded []Exclusion) error {
	if len(excluded) == 0 {
		return errors.New("there is no job to " + verb)
	}
	last := excluded[len(excluded)-1]
	return fmt.Errorf("cannot %s %s: %w", verb, last.Job.ID, last.Err)
}

func (f *Fleet) unstartedPlan(change model.Change, choices []Choice) *Plan {
	isStartedTask := func(part *model.Job) bool { return part.InArray() && !part.State.Waiting() }
	hasBegun := func(choice Choice) bool { return slices.ContainsFunc(choice.liveParts(), isStartedTask) }
	if len(waitingAmong(choices)) == 0 || !slices.ContainsFunc(choices, hasBegun) {
		return nil
	}
	change.OnlyWaiting = true
	plan := &Plan{}
	for _, choice := range choices {
		for _, job := range only(choice.liveParts(), isWaiting) {
			plan.add(f.Cluster(job.Cluster), change, choice.target(job))
		}
	}
	return plan
}
