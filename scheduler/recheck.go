package scheduler

import (
	"cmp"
	"errors"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Criterion reports whether a job is one that the user means, as a filter does.
type Criterion func(*model.Job) bool

// target is a job that a plan names, with what the user chose it by.
type target struct {
	job      *model.Job
	shown    []*model.Job // of a whole array, the parts that were in the queue, if they are known
	chosenBy Criterion    // nil if it was chosen by its id, or from a list with no filter
	follows  string       // the base id of the job that it waits for, if it is taken only for that
	ofWhole  bool         // it is a part of an array that was chosen with all its parts
}

// Why a job is spared, beside its action's objections.
var (
	errLeftQueue  = errors.New("it has left the queue")
	errStarted    = errors.New("it has started since it was chosen")
	errRecovered  = errors.New("it is no longer errored")
	errUnmatched  = errors.New("it no longer matches the filter")
	errOtherJob   = errors.New("its id now belongs to another user's job")
	errLeaderLeft = errors.New("the job that it waits for was spared")
)

// recheck is a batch's targets as a fresh listing shows them.
type recheck struct {
	change model.Change
	listed backend.Parts

	kept      []*model.Job // to be named in the commands
	keptBases map[string]bool
	spared    []Exclusion
	// reasonMoved has the base ids of the kept jobs that no longer show the error for which they were chosen.
	reasonMoved map[string]bool
}

// recheckAll compares each target with the listing. The leaders are the jobs that some targets follow, each after
// its own. They are sent later, and are compared only so that those that follow them are spared with them.
func recheckAll(change model.Change, leaders, targets []target, listed backend.Parts) *recheck {
	r := &recheck{change: change, listed: listed, keptBases: map[string]bool{}, reasonMoved: map[string]bool{}}
	for _, t := range leaders {
		if kept, _ := r.compare(t); len(kept) > 0 {
			r.keptBases[t.job.Base] = true
		}
	}
	for _, t := range targets {
		kept, spared := r.compare(t)
		r.kept = append(r.kept, kept...)
		r.spared = append(r.spared, spared...)
	}
	r.spellOutRanges()
	return r
}

func (r *recheck) compare(t target) (kept []*model.Job, spared []Exclusion) {
	if t.follows != "" && !r.keptBases[t.follows] {
		return nil, []Exclusion{{t.job, errLeaderLeft}}
	}
	if t.job.Shape == model.Whole {
		return r.compareWhole(t)
	}
	bound := t.job.State.Waiting() && (r.change.OnlyWaiting || t.job.IsRange())
	kept, spared = r.comparePart(t.job, bound, t.chosenBy)
	if len(spared) == 0 && len(kept) > 1 {
		return []*model.Job{t.job}, nil
	}
	return kept, byReason(spared)
}

// compareWhole names the array as a whole only if all of it that is in the queue was shown, and is still wanted.
func (r *recheck) compareWhole(t target) (kept []*model.Job, spared []Exclusion) {
	shown := t.shown
	if len(shown) == 0 {
		shown = []*model.Job{t.job}
	}
	bound := r.change.OnlyWaiting && len(only(shown, isWaiting)) == len(shown)
	for _, seen := range shown {
		keptOfPart, sparedOfPart := r.comparePart(seen, bound, t.chosenBy)
		kept = append(kept, keptOfPart...)
		spared = append(spared, sparedOfPart...)
	}
	// That some of an array's tasks have ended is no news to someone who means all of it.
	isOver := func(e Exclusion) bool { return !e.Job.Live() || errors.Is(e.Err, errLeftQueue) }
	spared = slices.DeleteFunc(spared, isOver)
	parts := r.listed.Of(t.job.Base)
	switch {
	case len(kept)+len(spared) == 0:
		return nil, []Exclusion{{t.job, whyOver(parts)}}
	case len(spared) == 0 && CountTasks(kept) == CountTasks(only(parts, isLive)):
		return []*model.Job{t.job}, nil
	}
	return kept, byReason(spared)
}

func whyOver(parts []*model.Job) error {
	whole, _ := model.Summarize(only(parts, hasEnded))
	if whole == nil {
		return errLeftQueue
	}
	return alreadyEnded(whole)
}

// comparePart sorts the tasks of a job as it was seen. One that is bound must still wait as it did.
func (r *recheck) comparePart(seen *model.Job, bound bool, chosenBy Criterion) (kept []*model.Job, spared []Exclusion) {
	parts := r.listed.Overlapping(seen)
	if len(parts) == 0 {
		return nil, []Exclusion{{seen, errLeftQueue}}
	}
	var listedTasks model.TaskSet
	for _, part := range parts {
		current := within(part, seen)
		listedTasks = append(listedTasks, current.TaskSet()...)
		if err := r.reasonToSpare(seen, current, bound, chosenBy); err != nil {
			spared = append(spared, Exclusion{current, err})
		} else {
			kept = append(kept, current)
		}
	}
	if gone := seen.TaskSet().Without(listedTasks); len(gone) > 0 {
		spared = append(spared, Exclusion{seen.WithTasks(gone), errLeftQueue})
	}
	return kept, spared
}

// within is a listed part, cut down to the tasks that were seen.
func within(part, seen *model.Job) *model.Job {
	switch {
	case !seen.InArray() || part.Shape == model.Task:
		return part
	case !part.IsRange():
		return part.Part(seen) // the scheduler lists the array as one job
	}
	common := part.TaskSet().Intersect(seen.TaskSet())
	if seen.Shape == model.Unstarted && model.Some(common.Count()) == part.Tasks {
		return part
	}
	return part.WithTasks(common)
}

func (r *recheck) reasonToSpare(seen, current *model.Job, bound bool, chosenBy Criterion) error {
	if current.User != seen.User {
		return errOtherJob
	}
	if err := Objection(r.change.Action, current); err != nil {
		return err
	}
	overtaken := r.overtaken(seen, current, bound)
	switch {
	case bound && current.State.Active():
		return errStarted
	case bound && !current.State.Waiting():
		return errors.New("its state is now " + current.State.String())
	case overtaken != nil:
		return overtaken
	case chosenBy != nil && isMixed(current):
		return errMixed
	case chosenBy != nil && !chosenBy(current):
		return errUnmatched
	}
	return nil
}

// overtaken is the action's own ground to spare a job that has changed. One that is bound must also keep its error.
func (r *recheck) overtaken(seen, current *model.Job, bound bool) error {
	err := actions[r.change.Action].overtaken(seen, current)
	if bound && seen.Shape != model.Whole {
		err = cmp.Or(recovered(seen, current), err)
	}
	if errors.Is(err, errRecovered) && r.onlyReasonMoved(seen, current) {
		r.reasonMoved[current.Base] = true
		return nil
	}
	return err
}

// onlyReasonMoved is for a job that no longer shows its error. A reason tells of the scheduler's last try, which may
// have been in another of the job's queues, or for less time. So it is no ground to drop a change to the same request.
func (r *recheck) onlyReasonMoved(seen, current *model.Job) bool {
	asksTheSame := current.Request() == seen.Request() &&
		current.Queue == seen.Queue && current.QOS == seen.QOS && current.Account == seen.Account
	// The listed size can be an estimate for the queue last tried. The records, which are compared next, are not.
	recordsDecide := !r.change.To.IsZero()
	return r.change.Action.Amends() && current.State == model.Pending && (asksTheSame || recordsDecide)
}

// spellOutRanges lets "all unstarted tasks" be said only of an array that has no waiting task outside what is kept.
func (r *recheck) spellOutRanges() {
	kept := backend.ByBase(only(r.kept, isWaiting))
	for i, job := range r.kept {
		if job.Shape != model.Unstarted {
			continue
		}
		waiting := only(r.listed.Of(job.Base), isWaiting)
		if CountTasks(kept[job.Base]) < CountTasks(waiting) {
			r.kept[i] = job.Part(job)
		} else if job.OthersWait {
			r.kept[i] = withOthersWaiting(job, false)
		}
	}
}

// byReason makes one range of the tasks of one array that were spared for the same reason.
func byReason(spared []Exclusion) []Exclusion {
	jobOf := func(e *Exclusion) **model.Job { return &e.Job }
	reasonOf := func(e Exclusion) (string, bool) { return e.Err.Error(), true }
	return joinTasks(spared, jobOf, reasonOf)
}
