package judge

import (
	"slices"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// IsPassedOver reports whether there is room for a job that the scheduler has weighed, and left waiting.
// Only Facts.Rivals can then say why.
func (j *Judge) IsPassedOver(job *model.Job) bool {
	isKept := func(o Obstacle) bool {
		_, kept := o.(Kept)
		return kept
	}
	return hasRoomAndWaits(job, j.Job(job).without(isKept))
}

func hasRoomAndWaits(job *model.Job, ruling Ruling) bool {
	reasons := []model.Cause{model.OthersAhead, model.NoRoom, model.NodesDown}
	isWeighed := slices.Contains(reasons, job.Cause) || job.Cause == model.NoCause && job.Estimated.Known()
	return job.State == model.Pending && isWeighed && ruling.Queue != "" && len(ruling.Obstacles) == 0
}

// rivalry names the waiting jobs that the room is kept for.
func (j *Judge) rivalry(job *model.Job, ruling Ruling) []Obstacle {
	var barred, first []*model.Job
	for _, rival := range j.facts.Rivals {
		isPlanned := isPlannedBefore(rival.Job, job)
		// Only the job at the head of a queue waits for room. The rest wait for their turn.
		isFirst := rival.Job.Cause == model.NoRoom
		if rival.Ask == nil || rival.Job.Base == job.Base || !isPlanned && !isFirst {
			continue
		}
		theirs := j.rulingOn(rival.Ask)
		isBarred := rival.Job.Cause == model.NotAllowed || slices.ContainsFunc(theirs.Obstacles, barsAtLaunch)
		switch {
		case isPlanned && isBarred && shareHosts(ruling, theirs):
			barred = append(barred, rival.Job)
		case isFirst && shareHosts(ruling, theirs):
			first = append(first, rival.Job)
		}
	}
	switch {
	case len(barred) > 0:
		return []Obstacle{Starved{By: barred}}
	case job.Cause == model.NodesDown: // the other reasons say as much themselves
		return []Obstacle{Kept{For: first}}
	}
	return nil
}

func isPlannedBefore(rival, job *model.Job) bool {
	if !job.Estimated.Known() {
		return rival.Estimated.Known() && rival.Priority >= job.Priority
	}
	return rival.Estimated.Known() && rival.Estimated < job.Estimated
}

func barsAtLaunch(obstacle Obstacle) bool {
	refused, isRefusal := obstacle.(Refused)
	return isRefusal && refused.AtLaunch
}

func shareHosts(a, b Ruling) bool {
	names := make(map[string]bool, len(a.hosts))
	for _, host := range a.hosts {
		names[host.Name] = true
	}
	return slices.ContainsFunc(b.hosts, func(host *rules.Host) bool { return names[host.Name] })
}

// Phrase implements Obstacle.
func (o Kept) Phrase(time.Time) string {
	const room = "there is room for it on nodes that are up, "
	if len(o.For) == 0 {
		return room + "which the scheduler may be keeping for other waiting jobs"
	}
	waits := pick.If(len(o.For) == 1, " waits", " wait")
	return room + "but " + withQueues(o.For) + waits + " for the same nodes"
}

// Phrase implements Obstacle.
func (o Starved) Phrase(time.Time) string {
	barred := pick.If(len(o.By) == 1, ", which is barred from its queue", ", which are barred from their queues")
	return "there is room for it, but the scheduler keeps nodes for " + withQueues(o.By) + barred + " and stuck"
}

// withQueues reads "job 7 (bob, in gpu)".
func withQueues(jobs []*model.Job) string {
	names := make([]string, len(jobs))
	for i, job := range jobs {
		names[i] = job.ID + " (" + job.User + ", in " + job.Queue + ")"
	}
	return pick.If(len(jobs) == 1, "job ", "jobs ") + model.Abridge(names, 3)
}
