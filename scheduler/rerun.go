package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/script"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/judge"
)

// MaxReruns is how many jobs, or arrays, can be run again at once. Each takes a dozen commands to prepare.
const MaxReruns = 20

var errNotEnded = errors.New("it has not ended")

// Rerun is an ended job, or an array with ended tasks, and what its scheduler still knows of it.
// Its methods change nothing, may run commands, and serve one goroutine.
type Rerun struct {
	// Job is the job, or the array as a whole.
	Job *model.Job

	cluster *Cluster
	named   model.TaskSet // the tasks that were chosen one by one, whatever their outcome
	among   model.TaskSet // those that were chosen as a range
	whole   bool
	ends    ends
	origin  script.Origin
	kept    backend.Kept
	notKept error // why there is nothing to requeue
	facts   judge.Facts
	noFacts error

	diagnosis *model.Diagnosis // nil until it is needed
}

// PrepareReruns reads how each chosen job ended and was submitted. Choices of one array make one Rerun.
// A Choice needs only its Job, and its Parts if it is Partial.
func (f *Fleet) PrepareReruns(ctx context.Context, choices []Choice) ([]*Rerun, []Exclusion) {
	var all []*Rerun
	for _, choice := range choices {
		job := choice.Job
		at := slices.IndexFunc(all, func(r *Rerun) bool { return r.Job.Key() == job.Whole().Key() })
		if at < 0 {
			at = len(all)
			all = append(all, &Rerun{Job: job.Whole(), cluster: f.Cluster(job.Cluster)})
		}
		if len(all) > MaxReruns {
			return nil, []Exclusion{{job, fmt.Errorf("hpcq runs up to %d jobs or arrays again at once", MaxReruns)}}
		}
		all[at].choose(choice)
	}
	var ready []*Rerun
	var excluded []Exclusion
	for _, r := range all {
		if err := r.read(ctx); err != nil {
			excluded = append(excluded, Exclusion{r.Job, err})
		} else {
			ready = append(ready, r)
		}
	}
	return ready, excluded
}

func (r *Rerun) choose(choice Choice) {
	switch {
	case choice.Partial:
		for _, part := range choice.Parts {
			r.among = r.among.Union(part.TaskSet())
		}
	case choice.Job.Shape == model.Task:
		r.named = r.named.Union(choice.Job.TaskSet())
	case choice.Job.IsRange():
		r.among = r.among.Union(choice.Job.TaskSet())
	default:
		r.whole = true
	}
}

func (r *Rerun) read(ctx context.Context) error {
	c := r.cluster
	switch {
	case c.ReadOnly != nil:
		return c.ReadOnly
	case r.Job.User != c.User:
		return fmt.Errorf("it is %s's job, and only your own can be run again", r.Job.User)
	}
	var err error
	r.ends, err = c.readEnds(ctx, r.Job)
	if err != nil {
		return err
	}
	lead := r.ends.parts[0]
	r.origin, err = backend.Origin(ctx, c.backend, lead)
	if err != nil {
		return err
	}
	r.notKept = fmt.Errorf("%s cannot requeue a job that has ended", c.Scheduler.Title())
	if reviver, ok := c.backend.(backend.Reviver); ok {
		r.kept, err = reviver.Kept(ctx, lead)
		r.notKept = cmp.Or(err, r.kept.Objection)
	}
	r.facts, r.noFacts = c.factsForFit(ctx)
	return nil
}

// Groups is the array's failed tasks by their cause, as its diagnosis has them. It reads their logs.
func (r *Rerun) Groups(ctx context.Context) ([]model.Failure, error) {
	if !r.ends.isArray() {
		return nil, nil
	}
	diagnosis, err := r.explain(ctx)
	return diagnosis.Failures, err
}

func (r *Rerun) explain(ctx context.Context) (model.Diagnosis, error) {
	if r.diagnosis == nil {
		diagnosis, _, err := r.cluster.Explain(ctx, r.Job)
		if err != nil {
			return diagnosis, err
		}
		r.diagnosis = &diagnosis
	}
	return *r.diagnosis, nil
}

// Way is how a job is run again.
type Way uint8

// The ways.
const (
	// AnyWay requeues the job if that is possible and its script is as it was, and otherwise submits it.
	AnyWay Way = iota
	// ByRequeue keeps the id, and runs the script, arguments and environment of the first run.
	ByRequeue
	// BySubmission makes a new job of today's script and environment.
	BySubmission
)

// RerunOptions is what the user wants of a rerun. The zero value takes all that hpcq proposes.
type RerunOptions struct {
	To model.Amendment
	// SameRequest turns down the larger request that hpcq proposes after a timeout or a memory kill.
	SameRequest bool
	// Tasks takes these of an array's tasks, whatever their outcome. Like takes the group that a task is in.
	Tasks model.TaskSet
	Like  model.Opt[int]
	Way   Way
	// Throttle is how many tasks of a new array may run at once. Zero keeps the first one's.
	Throttle int

	// These answer a RerunQuestion, or overrule the record. A relative Script is in the folder to submit from.
	Script, WorkDir string
	Args            []string // nil leaves them to the record, and an empty list is none
	// LocalDir is hpcq's own folder, where the job's traces are looked for if its own is not recorded.
	LocalDir string
}

func (o RerunOptions) given() script.Given {
	return script.Given{Dir: o.WorkDir, Script: o.Script, Args: o.Args}
}

func (o RerunOptions) changesLaunch() bool { return o.Script != "" || o.WorkDir != "" || o.Args != nil }

// Propose plans the rerun and judges its outlook. It fails with a *RerunQuestion if it needs an answer first,
// and fails for a job that would be refused or never start. Even then the proposal has what was worked out.
func (r *Rerun) Propose(ctx context.Context, options RerunOptions) (RerunProposal, error) {
	d := &draft{Rerun: r, options: options, RerunProposal: RerunProposal{Plan: &Plan{}}}
	err := d.work(ctx)
	return d.RerunProposal, err
}

// draft is a proposal being worked out.
type draft struct {
	*Rerun
	RerunProposal
	options RerunOptions

	parts []*model.Job // the records of what is run again
	tasks model.TaskSet
	today todaysScript
}

func (d *draft) note(format string, args ...any) {
	d.Notes = withNew(d.Notes, fmt.Sprintf(format, args...))
}

func (d *draft) work(ctx context.Context) error {
	if err := d.pickTasks(ctx); err != nil {
		return err
	}
	d.noteNamesakes()
	var unsubmittable error
	d.today, unsubmittable = d.findScript(ctx)
	unrequeueable := d.whyNoRequeue()
	hasChanged := d.today.isRead && d.kept.Script != "" && d.today.Text != d.kept.Script
	d.Way = d.options.Way
	if d.Way == AnyWay {
		d.Way = BySubmission
		if unrequeueable == nil && !hasChanged {
			d.Way = ByRequeue
		}
	}
	if d.Way == BySubmission {
		d.HasOtherWay = d.notKept == nil && d.keptParts() != nil
		if unsubmittable != nil {
			return unsubmittable
		}
		return d.planSubmission(ctx)
	}
	d.HasOtherWay = true
	if unrequeueable != nil {
		return fmt.Errorf("it cannot be requeued: %w", unrequeueable)
	}
	switch {
	case hasChanged:
		d.note("Its script has changed since it was submitted, and a requeue does not run the change.")
	case !d.today.isRead && d.today.launch.Command == "":
		d.note("hpcq found no script file to compare, and a requeue runs no edit of one.")
	}
	return d.planRequeue(ctx)
}

// noteNamesakes warns of a job that may be an earlier rerun of this one.
func (d *draft) noteNamesakes() {
	lead := d.parts[0]
	namesakes := only(d.facts.Jobs, func(job *model.Job) bool {
		sharesTasks := len(d.tasks) == 0 || d.tasks.Overlaps(job.TaskSet())
		isLater := job.Base != lead.Base && job.Submitted >= lead.Ended
		return job.Live() && isLater && job.Name == lead.Name && sharesTasks
	})
	if len(namesakes) > 0 {
		d.note("A later job of the same name is in the queue: %s.", abridgedIDs(namesakes))
	}
}
