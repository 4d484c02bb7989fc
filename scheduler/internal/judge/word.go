package judge

import (
	"slices"

	"hpcq/parse/model"
)

// weigh joins the ruling on a job's request with what the scheduler says of the job, and what the job waits for.
func (j *Judge) weigh(job *model.Job, request Ruling) Ruling {
	request = j.withSecrets(job, request)
	ruling := request.with(j.dependencies(job)...)
	if outlook, matters := wordOn(job, request); matters {
		word := Word{Job: job, Means: outlook}
		// A hold or an error comes before all else. Any other word only confirms what the rules show.
		if job.State != model.Pending && !isAboutRequest(job) {
			ruling.Obstacles = slices.Concat([]Obstacle{word}, ruling.Obstacles)
			return ruling.with()
		}
		return ruling.with(word)
	}
	if hasRoomAndWaits(job, ruling) {
		return ruling.with(j.rivalry(job, ruling)...)
	}
	return ruling
}

func isAboutRequest(job *model.Job) bool {
	return job.Cause == model.RequestLimit || job.Cause == model.NeverFits || job.Cause == model.NotAllowed
}

// isHeldFor reports whether the scheduler has given up on a job's request, and will not look at it again by itself.
func isHeldFor(job *model.Job) bool { return job.Cause == model.NeverFits && job.Priority == 0 }

// wordOn is what the scheduler's own state and reason add to the ruling on the request.
func wordOn(job *model.Job, request Ruling) (outlook model.Outlook, matters bool) {
	ruled := request.Queue != ""
	explained := request.Outlook == model.Stuck
	switch {
	case job.Cause == model.WaitsForJob:
		return "", false
	case job.Cause == model.Throttled:
		return model.Starts, true
	case job.Cause == model.StartsLater:
		_, timed := Find[Later](request)
		return model.Starts, !timed
	case isAboutRequest(job) && explained:
		return "", false
	case job.Cause == model.RequestLimit && request.Ask.MinTime > 0 && request.Outlook == model.Starts:
		// The scheduler gives its reason for the full time, and starts the job when it comes to try less.
		return "", false
	case isAboutRequest(job) && !isHeldFor(job) && (len(job.Queues()) > 1 || request.hasChoice):
		// The scheduler gives one reason for all of a job's queues, which may be that of the last one it tried.
		return model.UnknownOutlook, request.Outlook != model.Starts
	case job.State != model.Pending || isAboutRequest(job):
		return model.Stuck, true
	case job.Cause == model.QueueStopped && !ruled:
		return model.Stuck, true
	case job.Cause == model.UsageLimit:
		return model.UnknownOutlook, !explained && !namesUsageLimit(request, job.LimitKind)
	case job.Cause == model.UnknownReason || job.Cause == model.Mixed:
		return model.UnknownOutlook, !explained
	}
	return "", false
}

// namesUsageLimit reports whether the rules have a limit that could be the one which the scheduler speaks of.
func namesUsageLimit(request Ruling, kind model.LimitKind) bool {
	_, atLimit := Find[AtLimit](request)
	_, atPrivate := Find[AtPrivateLimit](request)
	return atLimit || atPrivate || kind != model.BudgetLimit && request.hasUsageLimit
}

// jobAfter is the job with the scheduler's word as a change would leave it.
func jobAfter(job *model.Job, change model.Change) *model.Job {
	after := *job
	var clears bool
	switch change.Action {
	case model.Release:
		clears = job.Cause == model.UserHold || job.Cause == model.LaunchFailed
	case model.ClearError:
		clears = job.Cause == model.ErrorState || job.Cause == model.BadWorkDir || job.Cause == model.BadOutput
	case model.DropDependency:
		after.Depends = change.Keep
		clears = job.Cause == model.DeadDependency
	default:
		waitsByChoice := job.Cause == model.StartsLater || job.Cause == model.Throttled ||
			job.Cause == model.WaitsForJob
		clears = change.Action.Amends() && (job.State == model.Pending && !waitsByChoice || isAboutRequest(job))
	}
	if clears {
		after.State = model.Pending
		after.Cause = model.NoCause
	}
	return &after
}
