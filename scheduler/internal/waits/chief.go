package waits

import (
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/judge"
)

// chief is the one obstacle that a job is counted under: what would still keep it waiting if the cluster were empty
// comes before what it competes for. A Word stands for the job's own state and reason. It is nil if the job has room.
// An outage gets only the jobs that its end would put in line.
func chief(job *model.Job, ruling judge.Ruling) judge.Obstacle {
	word := judge.Word{Job: job, Means: ruling.Outlook}
	first := func(is func(judge.Obstacle) bool) judge.Obstacle {
		if at := slices.IndexFunc(ruling.Obstacles, is); at >= 0 {
			return ruling.Obstacles[at]
		}
		return nil
	}
	stuck, deferred, outage := first(isStuckByItself), first(isDeferral), outageOf(ruling)
	atLimit, contested := first(isAtLimit), first(isContested)
	switch {
	case stuck != nil:
		return stuck
	case deferred != nil:
		return deferred
	case job.Cause == model.WaitsForJob || job.Cause == model.StartsLater || job.Cause == model.Throttled:
		return word
	case outage != nil:
		return outage
	case job.Cause == model.UnknownReason || job.Cause == model.Mixed || job.State != model.Pending:
		return word
	case atLimit != nil:
		return atLimit
	case job.Cause == model.UsageLimit: // and the judge finds none that is reached
		return word
	case contested != nil:
		return contested
	case ruling.Outlook == model.Starts && waitsItsTurn(job):
		return nil
	}
	return word
}

func outageOf(ruling judge.Ruling) judge.Obstacle {
	if at := slices.IndexFunc(ruling.Obstacles, judge.IsOutage); at >= 0 {
		return ruling.Obstacles[at]
	}
	return nil
}

func isStuckByItself(o judge.Obstacle) bool { return o.Outlook() == model.Stuck && !judge.IsOutage(o) }

func isDeferral(o judge.Obstacle) bool {
	switch o.(type) {
	case judge.Behind, judge.Later:
		return true
	}
	return false
}

func isAtLimit(o judge.Obstacle) bool {
	limit, is := o.(judge.AtLimit)
	_, isPrivate := o.(judge.AtPrivateLimit)
	return isPrivate || is && limit.Doubt == nil
}

func isContested(o judge.Obstacle) bool {
	switch o.(type) {
	case judge.Reserved, judge.Busy, judge.Clearing, judge.Waking:
		return true
	}
	return false
}

// waitsItsTurn reports whether the scheduler's reason, if it gives one, agrees with there being room for the job.
func waitsItsTurn(job *model.Job) bool {
	switch job.Cause {
	case model.OthersAhead, model.NoRoom, model.NodesDown:
		return true
	}
	return job.Cause == model.NoCause && job.Reason == ""
}

// doubt is what the judge lacked, if anything.
func doubt(ruling judge.Ruling) judge.Obstacle {
	for _, obstacle := range ruling.Obstacles {
		if _, isWord := obstacle.(judge.Word); !isWord && obstacle.Outlook() == model.UnknownOutlook {
			return obstacle
		}
	}
	return nil
}
