package scheduler

import (
	"cmp"
	"slices"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

const (
	// A portion is listed once before it is sent, and once after.
	listingsInPortion = 2
	maxInPortion      = 1000
)

// portion is the targets that are checked, sent and verified together.
type portion struct {
	targets     []target
	connections int // that its commands make, where the scheduler is paced
}

// divide cuts targets into portions, in their order. Where connections are scarce, each portion is what the pacer
// allows at once, and a range that takes a command for each span may be spread over several.
func (b *jobBatch) divide(targets []target) []portion {
	var portions []portion
	if backend.PacerOf(b.cluster.backend) == nil {
		for chunk := range slices.Chunk(targets, maxInPortion) {
			portions = append(portions, portion{targets: chunk})
		}
		return portions
	}
	steps, err := b.steps(jobsOf(targets))
	if err != nil {
		return []portion{{targets: targets}} // it is refused when it is planned again
	}
	origins := indexTargets(targets)
	for _, step := range onePerJob(steps) {
		if len(portions) == 0 || !portions[len(portions)-1].hasRoomFor(step) {
			portions = append(portions, portion{})
		}
		last := &portions[len(portions)-1]
		last.targets = append(last.targets, origins.targetsOf(step.Jobs)...)
		last.connections += step.Connections
	}
	return portions
}

// onePerJob counts as one the steps that follow each other for the same jobs.
func onePerJob(steps []backend.Step) []backend.Step {
	var joined []backend.Step
	for _, step := range steps {
		if last := len(joined) - 1; last >= 0 && slices.Equal(joined[last].Jobs, step.Jobs) {
			joined[last].Connections += step.Connections
		} else {
			joined = append(joined, step)
		}
	}
	return joined
}

func (p portion) hasRoomFor(step backend.Step) bool {
	listable := len(p.targets)+len(step.Jobs) <= maxNamed
	return listable && p.connections+step.Connections+listingsInPortion <= backend.MaxBulk
}

// targetIndex finds the target that a job in a command came from.
type targetIndex struct {
	exact map[[2]string]target // by base id and task
	wide  map[string][]target  // the ranges and whole arrays, by base id
}

func indexTargets(targets []target) targetIndex {
	index := targetIndex{exact: map[[2]string]target{}, wide: map[string][]target{}}
	for _, t := range targets {
		index.exact[[2]string{t.job.Base, t.job.Task}] = t
		if t.job.IsRange() || t.job.Task == "" {
			index.wide[t.job.Base] = append(index.wide[t.job.Base], t)
		}
	}
	return index
}

// targetsOf gives each job its target or, if it is only a piece of one, a target that is bound as that was.
func (index targetIndex) targetsOf(jobs []*model.Job) []target {
	targets := make([]target, len(jobs))
	for i, job := range jobs {
		whole, isWhole := index.exact[[2]string{job.Base, job.Task}]
		if isWhole {
			targets[i] = whole
		} else {
			targets[i] = index.containing(job).piece(job)
		}
	}
	return targets
}

func (index targetIndex) containing(job *model.Job) target {
	candidates := index.wide[job.Base]
	for i, t := range candidates {
		if i == len(candidates)-1 || t.job.Overlaps(job) {
			return t
		}
	}
	return target{job: job}
}

func (t target) piece(job *model.Job) target {
	if t.job.IsRange() {
		job = t.job.Part(job)
		job.Shape = model.Subrange // even one task of a waiting range is spared once it starts
	}
	return target{job: job, chosenBy: t.chosenBy, follows: t.follows}
}

// rejoin makes one outcome of those that the pieces of an array have in common.
func rejoin(outcomes []model.Outcome, wasDivided func(base string) bool) []model.Outcome {
	type verdict struct {
		base, words string
		result      model.Result
	}
	jobOf := func(outcome *model.Outcome) **model.Job { return &outcome.Job }
	verdictOf := func(outcome model.Outcome) (verdict, bool) {
		return verdict{outcome.Job.Base, outcome.Words, outcome.Result}, wasDivided(outcome.Job.Base)
	}
	return joinTasks(outcomes, jobOf, verdictOf)
}

// inSendingOrder puts, where jobs are to be ended, each before those that it waits for.
// The end of one would otherwise let the other start, or have the scheduler delete it unasked.
func (b *jobBatch) inSendingOrder(targets []target) []target {
	if !actions[b.change.Action].ends {
		return targets
	}
	waitsFor := map[string][]string{}
	for _, t := range targets {
		waitsFor[t.job.Base] = append(waitsFor[t.job.Base], t.leaders()...)
	}
	depths := map[string]int{}
	var depthOf func(base string) int
	depthOf = func(base string) int {
		if depth, known := depths[base]; known {
			return depth
		}
		depths[base] = 0 // dependencies may run in a circle
		depth := 0
		for _, leader := range waitsFor[base] {
			if _, isEnding := waitsFor[leader]; isEnding {
				depth = max(depth, depthOf(leader)+1)
			}
		}
		depths[base] = depth
		return depth
	}
	// Over several commands, the end of a running job also leaves room for a waiting one.
	takesTime := backend.PacerOf(b.cluster.backend) != nil || len(targets) > maxInPortion
	turnOf := func(t target) int { return pick.If(takesTime && !t.job.State.Waiting(), 1, 0) }
	return slices.SortedStableFunc(slices.Values(targets), func(x, y target) int {
		return cmp.Or(cmp.Compare(depthOf(y.job.Base), depthOf(x.job.Base)), cmp.Compare(turnOf(x), turnOf(y)))
	})
}

// leaders is the base ids of the jobs that the target waits for.
func (t target) leaders() []string {
	var bases []string
	if t.follows != "" {
		bases = append(bases, t.follows)
	}
	for _, dep := range t.job.Depends.List() {
		bases = append(bases, model.BaseOf(dep.ID))
	}
	return bases
}

// leadersOf is the targets for whose sake the given ones were taken, directly or not, each after its own leader.
func (b *jobBatch) leadersOf(targets []target) []target {
	needed := map[string]bool{}
	for _, t := range targets {
		if t.follows != "" {
			needed[t.follows] = true
		}
	}
	if len(needed) == 0 {
		return nil
	}
	var leaders []target
	for _, t := range slices.Backward(b.targets) {
		if needed[t.job.Base] {
			leaders = append(leaders, t)
			needed[t.follows] = true
		}
	}
	slices.Reverse(leaders)
	return leaders
}
