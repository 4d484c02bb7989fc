package warn

import (
	"cmp"
	"fmt"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/kinds"
)

const nearMemoryPercent = 85

// nearMemory holds for several nodes too: if their sum is near the total, one of them is near its share.
func nearMemory(f *Facts) model.JobWarning {
	use := f.Use.LastWith(model.Use.HasMemory)
	percent := use.MemoryPercent(f.Job).Or(0)
	if percent < nearMemoryPercent {
		return model.JobWarning{}
	}
	used, asked := use.Memory.Or(0), f.Job.Memory.Or(0)
	isPeak := use.MemoryKind == model.PeakResident
	verb := pick.If(isPeak, "has used up to", "uses")
	memory := pick.If(use.MemoryKind == model.VirtualMemory, "virtual memory", "memory")
	fact := fmt.Sprintf("It is near its %s limit: it %s %s of %s (%d%%).", memory, verb, used, asked, percent)
	risk := "It may be killed if it needs more"
	if used > asked {
		fact = fmt.Sprintf("It is over its %s limit: it %s %s, and asked for %s.", memory, verb, used, asked)
		risk = "It may be killed"
	}
	more := f.flags().MemoryFor(f.Job, max(used, asked)*3/2)
	if count, each := f.flags().MemoryShares(f.Job); count > 1 {
		more += ", which is for each " + each
	}
	return f.dated(model.JobWarning{
		Brief:  fmt.Sprintf("memory %s %d%%", pick.If(isPeak, "peaked at", "at"), percent),
		Fact:   fact,
		Advice: fmt.Sprintf("%s, so save its work if you can. Next time ask for %s.", risk, more),
	}, use)
}

// notice is how long before its time limit a job is warned of: a tenth of it, within bounds that leave time to act.
func notice(limit time.Duration) time.Duration {
	const least, most = 10 * time.Minute, 12 * time.Hour
	return min(max(limit/10, min(least, limit/4)), most)
}

func nearTimeLimit(f *Facts) model.JobWarning {
	elapsed, isTimed := f.Job.Elapsed.Get()
	limit := f.Job.Limit.Or(0)
	left := limit - elapsed
	if !isTimed || limit <= 0 || left > notice(limit) {
		return model.JobWarning{}
	}
	advice := "Save its work if it will not finish"
	if kinds.Of(f.Job.Scheduler).ExtendsRunning {
		advice += ", or ask " + f.admins() + " for more time"
	}
	longer := (limit*3/2 + time.Minute - 1).Truncate(time.Minute)
	advice += ". Next time ask for " + fmt.Sprintf(f.flags().Time, model.Clock(longer)) + ", if its queue allows."
	if left <= 0 {
		return model.JobWarning{
			Brief:  "out of time",
			Fact:   "It has reached its time limit of " + model.Span(limit) + ", and may be stopped at any moment.",
			Advice: advice,
		}
	}
	ofLimit := model.Span(limit) + f.until(left)
	return model.JobWarning{
		Brief:  pick.If(left < time.Minute, "", "only ") + minutes(left) + " left",
		Fact:   fmt.Sprintf("It is near its time limit: %s left of %s.", minutes(left), ofLimit),
		Advice: advice,
	}
}

func (f *Facts) until(left time.Duration) string {
	if !f.Now.Known() {
		return ""
	}
	now := f.Now.In(cmp.Or(f.Zone, time.UTC))
	return ", until " + model.Moment(model.TimeOf(now.Add(left)), now)
}
