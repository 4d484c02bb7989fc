package slurm

import (
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// Slurm gives a requeued job a new time of submission, and a begin time by which its last run's credential has expired.
const (
	usualPause   = 121 * time.Second
	longestPause = 10 * time.Minute // a site may set its own
)

// notePause goes by the length of the pause, since a listing does not count a job's restarts.
func notePause(job *model.Job) {
	if job.Cause == model.StartsLater && job.Estimated.Since(job.Submitted) == model.Some(usualPause) {
		job.Pausing = true
		job.Why = "pauses for 2m, as after a requeue"
	}
}

// settlePause goes by the count. A job of scrontab is requeued for each run, and has a begin time of its own.
func settlePause(detail model.Detail, a attributes, zone *time.Location) {
	job := detail.Job
	if job.Cause != model.StartsLater {
		return
	}
	pause, timed := text.Time(a.get("EligibleTime"), zone).Since(job.Submitted).Get()
	job.Pausing = detail.Restarts > 0 && detail.Schedule == "" && timed && pause <= longestPause
	job.Why = reasons["BeginTime"].why
	if job.Pausing {
		job.Why = "requeued, and pauses before it may start again"
	}
}
