package scheduler

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// restless is a scheduler whose tasks start, end and fail around every request.
type restless struct {
	*fake
	random *rand.Rand
	tasks  []*model.Job // each by itself, as they truly are
	listed []*model.Job // the same, at the last listing
	sent   func(named, listed []*model.Job)
}

func newRestless(seed uint64) *restless {
	r := &restless{fake: &fake{}, random: rand.New(rand.NewPCG(seed, 0))}
	for base := 1; base <= 4; base++ {
		r.tasks = append(r.tasks, job(strconv.Itoa(base), model.Pending))
		for task := range 2 * base {
			r.tasks = append(r.tasks, job(strconv.Itoa(10+base)+"_"+strconv.Itoa(task), model.Pending))
		}
	}
	for range 4 {
		r.stir()
	}
	return r
}

var nextStates = map[model.State][]model.State{
	model.Pending: {model.Running, model.Running, model.Held, model.Errored},
	model.Held:    {model.Pending},
	model.Errored: {model.Pending},
	model.Running: {model.Completed, model.Failed, model.Pending},
}

func (r *restless) stir() {
	for _, task := range r.tasks {
		if next := nextStates[task.State]; len(next) > 0 && r.random.IntN(6) == 0 {
			task.State = next[r.random.IntN(len(next))]
		}
	}
}

// Jobs lists an array's pending tasks as one range.
func (r *restless) Jobs(_ context.Context, _ backend.Query, out *model.Listing) error {
	r.stir()
	defer r.stir()
	r.listed = nil
	pending := map[string]model.TaskSet{}
	var jobs []*model.Job
	for _, task := range r.tasks {
		r.listed = append(r.listed, new(*task))
		if task.InArray() && task.State == model.Pending {
			pending[task.Base] = pending[task.Base].Union(task.TaskSet())
		} else {
			jobs = append(jobs, new(*task))
		}
	}
	for base, tasks := range pending {
		jobs = append(jobs, job(base+"_["+tasks.String()+"]", model.Pending))
	}
	slices.SortFunc(jobs, model.CompareIDs)
	for _, job := range jobs {
		if err := out.Add(job); err != nil {
			return err
		}
	}
	return nil
}

func (r *restless) Do(_ context.Context, step backend.Step) ([]string, error) {
	r.sent(step.Jobs, r.listed)
	return nil, nil
}

// chooseSome marks about half of the rows that a filter shows.
func (r *restless) chooseSome(polled []*model.Job, filter Criterion) []Choice {
	var choices []Choice
	for _, base := range backend.Bases(polled) {
		all := backend.ByBase(polled)[base]
		shown := only(all, filter)
		if len(shown) == 0 || r.random.IntN(2) == 0 {
			continue
		}
		choice := Choice{Job: shown[0], ChosenBy: filter}
		if len(shown) > 1 {
			choice.Job, _ = model.Summarize(shown)
			choice.Parts = shown
			choice.Partial = len(shown) < len(all)
		}
		choices = append(choices, choice)
	}
	return choices
}

// reaches reports whether a command that names the job would touch the task.
func reaches(named, task *model.Job) bool {
	if named.Shape == model.Unstarted {
		return task.Base == named.Base && task.State.Waiting()
	}
	return named.Overlaps(task) && (named.Shape != model.Whole || task.Live())
}

func TestNoCommandNamesAJobOutsideWhatWasShownAndAskedFor(t *testing.T) {
	isPending := func(job *model.Job) bool { return job.State == model.Pending }
	filters := []Criterion{func(*model.Job) bool { return true }, isPending, isActive, isWaiting, hasHold}
	changes := []model.Change{cancelIt, holdIt, releaseIt, requeueIt}
	touched := 0
	synctest.Test(t, func(t *testing.T) {
		for seed := range uint64(1000) {
			r := newRestless(seed)
			fleet := fleetOf(policy{}, r.fake)
			fleet.Cluster("c1").backend = r
			filter := filters[r.random.IntN(len(filters))]
			change := changes[r.random.IntN(len(changes))]
			change.OnlyWaiting = true
			polled, _, _ := fleet.Cluster("c1").Jobs(t.Context(), Scope{})
			choices := r.chooseSome(polled, filter)
			r.sent = func(named, listed []*model.Job) {
				for _, task := range listed {
					if slices.ContainsFunc(named, func(job *model.Job) bool { return reaches(job, task) }) {
						touched++
						checkWanted(t, seed, change, choices, task)
					}
				}
			}
			proposal, _ := fleet.Propose(change, choices)
			proposal.Plan.Consequences(t.Context())
			proposal.Plan.Apply(t.Context(), func(int) {})
		}
	})
	if touched < 1000 {
		t.Errorf("only %d tasks were ever named", touched)
	}
}

// checkWanted takes a task as the last listing before the command showed it.
func checkWanted(t *testing.T, seed uint64, change model.Change, choices []Choice, task *model.Job) {
	at := slices.IndexFunc(choices, func(c Choice) bool { return slices.ContainsFunc(c.liveParts(), task.Overlaps) })
	if at < 0 {
		t.Fatalf("seed %d: %s was not chosen", seed, task.ID)
	}
	shown := choices[at].liveParts()
	chosenWaiting := len(only(shown, isWaiting)) == len(shown)
	switch {
	case !choices[at].ChosenBy(task):
		t.Fatalf("seed %d: %s is %s, and outside the filter", seed, task.ID, task.State)
	case Objection(change.Action, task) != nil:
		t.Fatalf("seed %d: %s is %s, which action %d does not suit", seed, task.ID, task.State, change.Action)
	case chosenWaiting && !task.State.Waiting():
		t.Fatalf("seed %d: %s was chosen waiting, and is %s", seed, task.ID, task.State)
	}
}
