package scheduler

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/parse/script"
	"hpcq/scheduler/internal/judge"
)

// weighed is a resubmission, with what the site would make of its request.
type weighed struct {
	script.Resubmission
	ruling judge.Ruling
	// said is the request as the script and the command have it, and settled has the site's defaults too.
	said, settled model.Amendment
}

func (w weighed) ask() rules.Ask { return w.Job.Parts[0].Ask }

func (w weighed) neverStarts() bool { return w.ruling.Outlook == model.Stuck && !w.ruling.OnlyOutage() }

// weigh runs no command.
func (d *draft) weigh(today todaysScript, to model.Amendment) (weighed, error) {
	again := script.Repeat{
		Submission: today.Submission, Given: today.given, Ended: d.parts, Tasks: d.tasks,
		Step: d.ends.step(), Throttle: cmp.Or(d.options.Throttle, d.kept.Throttle), Edited: !today.unedited,
	}
	again.Wish = model.Wish{Amendment: to}
	resubmission, err := d.origin.Repeat(again)
	if err != nil {
		return weighed{}, err
	}
	w := weighed{Resubmission: resubmission}
	w.said = w.ask().Totals()
	w.settled = w.said
	if d.noFacts == nil {
		w.ruling = judge.New(d.facts).Request(w.ask())
		w.settled = model.Amendment{Queue: w.ruling.Queue}.Over(w.ruling.Ask.Totals().Over(w.said))
	}
	return w, nil
}

// restated is what the job had, and would not get from its script and command line: what came from a variable of
// that day, or from a later edit. Where the script has been edited since, what it says stands.
func (d *draft) restated(plain weighed, had model.Amendment, unedited bool) model.Amendment {
	ask, to := plain.ask(), d.options.To
	return had.Only(func(aspect model.Aspect) bool {
		value := had.Text(aspect)
		differs := !strings.EqualFold(value, plain.said.Text(aspect)) && value != plain.settled.Text(aspect)
		isUnsaid := plain.said.Text(aspect) == ""
		if !differs || !isUnsaid && !unedited {
			return false
		}
		switch aspect {
		case model.QOSAspect:
			return to.Queue == "" || !isUnsaid // it may have come with the old queue
		case model.TimeAspect:
			return ask.MinTime == 0
		case model.QueueAspect:
			return len(ask.Queues) <= 1
		case model.MemoryAspect, model.CPUsAspect, model.GPUsAspect:
			// The totals of these follow from the nodes that the job happened to get.
			return !ask.Exclusive && d.parts[0].Nodes.Or(1) == 1 && ask.FewestNodes() == 1
		}
		return true
	})
}

// foresee judges the request as hpcq fit does. It fails for a job that would be refused, or could never start.
func (d *draft) foresee(ctx context.Context, w weighed, dir string) error {
	c, job := d.cluster, w.Job
	if c.Origin == Live {
		unsure := c.checkFiles(ctx, &job, dir, false)
		job.Parts[0].Ask.Unread = append(job.Parts[0].Ask.Unread, unsure...)
	}
	if fatal := job.Findings.Fatal(); len(fatal) > 0 {
		d.Outlook = Prospect{model.Stuck, fatal[0].Words}
		return errors.New(strings.TrimSuffix(fatal[0].Words+". "+fatal[0].Next, " "))
	}
	fit, err := model.ScriptFit{}, d.noFacts
	if err == nil && len(job.Rewrites) > 0 {
		err = errors.New(judge.Unread{Parts: job.Rewrites}.Phrase(c.now()))
	}
	if err == nil {
		fit, err = c.fitPart(ctx, d.facts, job, job.Parts[0])
	}
	d.Outlook = Prospect{fit.Outlook, fit.Why}
	switch {
	case err != nil:
		d.Outlook = Prospect{model.UnknownOutlook, err.Error()}
	case fit.Verdict == model.FitsNever && len(fit.Elsewhere) > 0:
		return errors.New("it would never start: " + fit.Why + "; it would with --to-queue " + fit.Elsewhere[0])
	case fit.Verdict == model.FitsNever:
		return errors.New("it would never start: " + fit.Why)
	case job.Held && d.Way == BySubmission:
		d.Outlook = Prospect{model.Stuck, "the script asks for a hold, so it waits until you release it"}
	}
	return nil
}

// noteUnequalTasks tells of tasks that had other requests than the one which they will all have.
func (d *draft) noteUnequalTasks() {
	lead := d.parts[0]
	differs := func(part *model.Job) bool { return part.Limit != lead.Limit || part.Memory != lead.Memory }
	if slices.ContainsFunc(only(d.parts, func(part *model.Job) bool { return part.Started.Known() }), differs) {
		d.note("Its tasks had different requests.")
	}
}
