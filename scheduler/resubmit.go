package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/script"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// ErrNeedsResubmit ends the refusal of a doubtful submission, which is made if BySubmission is asked for.
var ErrNeedsResubmit = errors.New("if it does not share out its work by that, pass --resubmit")

// resubmission makes new jobs of an ended one.
type resubmission struct {
	cluster *Cluster
	again   *model.Job
	today   todaysScript
	orders  []script.Command
	asks    model.Amendment // what it was shown to ask for
}

func (d *draft) planSubmission(ctx context.Context) error {
	d.Script = d.today.path
	had := d.origin.Asks()
	plain, err := d.weigh(d.today, model.Amendment{})
	if err != nil {
		return err
	}
	to := d.options.To.Over(d.restated(plain, had, d.today.unedited))
	final, err := d.weigh(d.today, d.enlarge(ctx, d.today, to))
	if err != nil {
		return err
	}
	d.From = had
	d.To = final.settled
	if !d.today.unedited && d.options.Script == "" {
		d.note("Its script has changed since it was submitted.")
	}
	d.Notes = withNew(d.Notes, final.Notes...)
	d.noteUnequalTasks()
	if final.Caveat != "" && d.options.Way != BySubmission {
		return fmt.Errorf("%s; %w", final.Caveat, ErrNeedsResubmit)
	}
	if final.Caveat != "" {
		d.note("Take care: %s.", final.Caveat)
	}
	way := &resubmission{cluster: d.cluster, again: d.Again, today: d.today, orders: final.Commands, asks: final.said}
	d.Commands = way.commands()
	if !slices.Equal(final.Commands[0].Args, final.Commands[0].Shown) {
		d.note("The variables are passed as they were, and … stands for their values.")
	}
	if err := d.foresee(ctx, final, d.today.launch.Dir); err != nil {
		return err
	}
	return d.plan(ctx, way, final.Overwrites)
}

func (s *resubmission) commands() []string {
	var commands []string
	for _, order := range s.orders {
		commands = append(commands, shell.Command{Dir: s.today.launch.Dir, Args: order.Shown}.String())
	}
	return commands
}

func (s *resubmission) check(ctx context.Context) error {
	return s.cluster.checkUnchanged(ctx, s.today)
}

// send stops at the first command that is not seen to work, since the next may wait for its job.
func (s *resubmission) send(ctx, wanted context.Context, report *Report) {
	var previous string
	var halt error
	for _, order := range s.orders {
		job := s.again
		if len(order.Tasks) > 0 {
			job = job.WithTasks(order.Tasks)
		}
		if halt == nil && wanted.Err() != nil {
			halt = errStoppedFirst
		}
		if halt != nil {
			report.add(rerunChange, model.NotSent, halt, job)
			continue
		}
		outcome := s.submit(ctx, order.After(previous))
		outcome.Job = job
		outcome.Change = rerunChange
		report.Outcomes = append(report.Outcomes, outcome)
		previous = outcome.NewID
		if previous == "" {
			halt = errors.New("the submission before it did not go through")
		}
	}
}

func (s *resubmission) submit(ctx context.Context, order script.Command) model.Outcome {
	c := s.cluster
	id, err := backend.Submit(ctx, c.backend, s.today.launch.Dir, order)
	if _, refused := errors.AsType[*backend.Refusal](err); refused {
		return model.Outcome{Result: model.Refused, Words: err.Error()}
	}
	if err != nil {
		const format = "%s; see whether %s has it before you try again"
		return model.Outcome{Result: model.Unconfirmed, Words: fmt.Sprintf(format, err, c.Suggest("list"))}
	}
	made, err := c.findNew(ctx, id)
	if err != nil {
		words := fmt.Sprintf("it was given the id %s, but %s", id, err)
		return model.Outcome{Result: model.Unconfirmed, NewID: id, Words: words}
	}
	return model.Outcome{Result: model.Done, NewID: id, Words: "its new id is " + id + surprises(s.asks, made)}
}

// findNew looks for a job that has just been submitted, and may be over already.
func (c *Cluster) findNew(ctx context.Context, id string) (*model.Job, error) {
	for _, from := range []source{inQueue, inRecords} {
		matches, err := c.find(ctx, []string{id}, from, backend.Query{User: c.User})
		if err != nil {
			return nil, fmt.Errorf("it could not be listed: %w", err)
		}
		if len(matches) > 0 {
			return matches[0].job, nil
		}
	}
	departed, _ := backend.Departures(ctx, c.backend, c.User) // with none, the job is just not seen
	if parts := backend.ByBase(departed)[model.BaseOf(id)]; len(parts) > 0 {
		return parts[0], nil
	}
	return nil, errors.New("the scheduler does not list it; it may have ended at once")
}

// surprises is clauses on how a new job is not as it was shown, as when a site's own rules have changed it.
func surprises(shown model.Amendment, made *model.Job) string {
	var clauses []string
	if limit := made.Limit.Or(0); limit > 0 && shown.Time > 0 && limit != shown.Time {
		clauses = append(clauses, "; the scheduler gave it a time limit of "+model.Span(limit))
	}
	if memory := made.Memory.Or(0); memory > 0 && memory < shown.Memory {
		clauses = append(clauses, "; the scheduler gave it "+memory.Exact()+" of memory")
	}
	if made.State == model.Errored || made.State == model.Failed {
		clauses = append(clauses, "; it is already "+made.State.String()+": "+cmp.Or(made.Why, made.RawState))
	}
	return strings.Join(clauses, "")
}
