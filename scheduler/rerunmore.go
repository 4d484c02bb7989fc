package scheduler

import (
	"context"
	"slices"
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/logcause"
)

// endedBy picks the parts that ended for one of the causes.
func (d *draft) endedBy(causes ...model.Cause) []*model.Job {
	return only(d.parts, func(part *model.Job) bool { return slices.Contains(causes, part.Cause) })
}

// shortOfMemory picks the parts that were killed for their memory, or whose logs say that they were refused more.
func (d *draft) shortOfMemory(ctx context.Context) []*model.Job {
	short := d.endedBy(model.OutOfMemory)
	isApart := func(part *model.Job) bool { return part.OverrunIsApart }
	if apart := only(short, isApart); len(apart) > 0 {
		d.note("It broke its limit on %s, which hpcq does not change. Raise that in its script, or it may do so again.",
			apart[0].Overrun.Resource)
	}
	short = slices.DeleteFunc(short, isApart)
	failed := only(d.parts, func(part *model.Job) bool {
		return part.State == model.Failed && logcause.MayExplain(part)
	})
	if len(failed) == 0 {
		return short
	}
	diagnosis, _ := d.explain(ctx) // a log that is not read proposes nothing
	for _, part := range failed {
		log := diagnosis.Log
		if part.InArray() {
			log = nil
		}
		for _, group := range diagnosis.Failures {
			if group.Tasks.Overlaps(part.TaskSet()) {
				log = group.Log
			}
		}
		if found, _ := logcause.FindFor(part, strings.Join(log, "\n"), ""); found.WantsMemory() {
			short = append(short, part)
		}
	}
	return short
}

// enlarge proposes more of what the job ran out of, unless the user or the script has already seen to that.
func (d *draft) enlarge(ctx context.Context, today todaysScript, base model.Amendment) model.Amendment {
	now, err := d.weigh(today, base)
	if err != nil || d.options.SameRequest {
		return base
	}
	if d.options.To.Time == 0 {
		timedOut := d.endedBy(model.OutOfTime, model.OutOfSoftTime)
		base = d.propose(today, base, moreTime(timedOut, now.settled.Time))
	}
	if d.options.To.Memory == 0 {
		base = d.propose(today, base, moreMemory(d.shortOfMemory(ctx), now.settled.Memory))
	}
	return base
}

// ladder is amounts of time or memory that rise by one unit, from just above what a job had to what it should have.
// The zero ladder has no rungs.
type ladder struct {
	aspect            model.Aspect
	had, wanted, unit int64
}

// moreTime has no rungs if the parts would already get more than they had.
func moreTime(parts []*model.Job, now time.Duration) ladder {
	var had time.Duration
	for _, part := range parts {
		had = max(had, part.Limit.Or(part.Elapsed.Or(0)))
	}
	if now > had {
		return ladder{}
	}
	return ladder{model.TimeAspect, int64(had), int64(2 * had), int64(time.Minute)}
}

// moreMemory has no rungs if the parts would already get more than they had.
func moreMemory(parts []*model.Job, now model.Bytes) ladder {
	var had, wanted model.Bytes
	for _, part := range parts {
		overrun := part.MemoryOverrun()
		had = max(had, part.Memory.Or(now), overrun.Limit.Or(0))
		wanted = max(wanted, 2*had, overrun.More())
	}
	if now > had {
		return ladder{}
	}
	return ladder{model.MemoryAspect, int64(had), int64(wanted), int64(model.MiB)}
}

func (l ladder) rungs() int64 {
	if l.wanted == 0 {
		return 0
	}
	return max(1, model.RoundUp(l.wanted, l.unit)/l.unit-l.had/l.unit)
}

func (l ladder) at(rung int64) model.Amendment {
	amount := (l.had/l.unit + 1 + rung) * l.unit
	if l.aspect == model.TimeAspect {
		return model.Amendment{Time: time.Duration(amount)}
	}
	return model.Amendment{Memory: model.Bytes(amount)}
}

// propose takes the highest rung on which the job could still start.
func (d *draft) propose(today todaysScript, base model.Amendment, up ladder) model.Amendment {
	if up.rungs() == 0 {
		return base
	}
	starts := func(rung int64) bool {
		w, err := d.weigh(today, up.at(rung).Over(base))
		return err == nil && !w.neverStarts()
	}
	best, tooHigh := int64(-1), up.rungs()
	for rung := tooHigh - 1; best+1 < tooHigh; rung = (best + tooHigh) / 2 {
		if starts(rung) {
			best = rung
		} else {
			tooHigh = rung
		}
	}
	if best < 0 {
		d.note("It ran out of %s, and can have no more in this queue, so it may do so again.", up.aspect)
		return base
	}
	more := up.at(best)
	d.Proposed = more.Over(d.Proposed)
	d.note("It ran out of %s, so hpcq proposes %s%s.", up.aspect, more.Text(up.aspect),
		pick.If(best < up.rungs()-1, ", the most that it can have there", ""))
	return more.Over(base)
}
