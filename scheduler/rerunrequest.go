package scheduler

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"hpcq/internal/pick"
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
		switch {
		case !differs || !isUnsaid && !unedited:
			return false
		case isUnsaid && to.Queue != "" && aspect != model.AccountAspect:
			return false // the new queue has defaults of its own
		}
		switch aspect {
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

// largest is the most time and memory that any of the parts had.
func largest(parts []*model.Job) model.Amendment {
	var most model.Amendment
	for _, part := range parts {
		most.Time = max(most.Time, part.Limit.Or(0))
		most.Memory = max(most.Memory, part.Memory.Or(0))
	}
	return most
}

// endedBy picks the parts that ended for a cause.
func (d *draft) endedBy(cause model.Cause) []*model.Job {
	return only(d.parts, func(part *model.Job) bool { return part.Cause == cause })
}

// enlarge proposes more of what the job ran out of, unless the user or the script has already seen to that.
func (d *draft) enlarge(today todaysScript, base model.Amendment) model.Amendment {
	now, err := d.weigh(today, base)
	if err != nil || d.options.SameRequest {
		return base
	}
	if parts := d.endedBy(model.OutOfTime); len(parts) > 0 && d.options.To.Time == 0 {
		had := largest(parts).Time
		for _, part := range parts {
			had = cmp.Or(had, part.Elapsed.Or(0))
		}
		if had > 0 && now.settled.Time <= had {
			step := func(amount int64) model.Amendment { return model.Amendment{Time: time.Duration(amount)} }
			base = d.propose(today, base, "time", steps(int64(had), int64(2*had), int64(time.Minute), step))
		}
	}
	starved := d.endedBy(model.OutOfMemory)
	isApart := func(part *model.Job) bool { return part.Overrun.Apart }
	if apart := only(starved, isApart); len(apart) > 0 {
		d.note("It broke its limit on %s, which hpcq does not change. Raise that in its script, or it may do so again.",
			apart[0].Overrun.Resource)
	}
	if parts := slices.DeleteFunc(starved, isApart); len(parts) > 0 && d.options.To.Memory == 0 {
		had := cmp.Or(largest(parts).Memory, now.settled.Memory)
		var wanted model.Bytes
		for _, part := range parts {
			had = max(had, part.MemoryOverrun().Limit.Or(0))
			wanted = max(wanted, 2*had, part.MemoryOverrun().More())
		}
		if wanted > 0 && now.settled.Memory <= had {
			step := func(amount int64) model.Amendment { return model.Amendment{Memory: model.Bytes(amount)} }
			base = d.propose(today, base, "memory", steps(int64(had), int64(wanted), int64(model.MiB), step))
		}
	}
	return base
}

// ladder is requests that rise by one unit, from just above what a job had.
type ladder struct {
	rungs int64
	at    func(rung int64) model.Amendment
}

func steps(had, wanted, unit int64, request func(amount int64) model.Amendment) ladder {
	lowest := had/unit + 1
	return ladder{
		rungs: max(1, model.RoundUp(wanted, unit)/unit-lowest+1),
		at:    func(rung int64) model.Amendment { return request((lowest + rung) * unit) },
	}
}

// propose takes the highest rung on which the job could still start.
func (d *draft) propose(today todaysScript, base model.Amendment, what string, up ladder) model.Amendment {
	starts := func(rung int64) bool {
		w, err := d.weigh(today, up.at(rung).Over(base))
		return err == nil && !w.neverStarts()
	}
	best, tooHigh := int64(-1), up.rungs
	for rung := up.rungs - 1; best+1 < tooHigh; rung = (best + tooHigh) / 2 {
		if starts(rung) {
			best = rung
		} else {
			tooHigh = rung
		}
	}
	if best < 0 {
		d.note("It ran out of %s, and can have no more in this queue, so it may do so again.", what)
		return base
	}
	more := up.at(best)
	d.Proposed = more.Over(d.Proposed)
	d.note("It ran out of %s, so hpcq proposes %s%s.", what, more.Text(more.Sets()[0]),
		pick.If(best < up.rungs-1, ", the most that it can have there", ""))
	return more.Over(base)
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
