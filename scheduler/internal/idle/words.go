package idle

import (
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/judge"
)

// summary reads "96 CPUs and 4 GPUs on 2 nodes are stranded for want of memory".
func summary(group *model.IdleGroup, gpuTypes []string, why reason, now time.Time) string {
	where := pick.If(len(group.Nodes) == 1, group.Nodes[0], model.Plural(len(group.Nodes), "node"))
	isOne := group.Free.CPUs+group.Free.GPUs == 1
	return amounts(group.Free, gpuTypes) + " on " + where + pick.If(isOne, " is ", " are ") + why.words(now)
}

func amounts(room model.Resources, gpuTypes []string) string {
	var parts []string
	if room.CPUs > 0 {
		parts = append(parts, model.Plural(room.CPUs, "CPU"))
	}
	if room.GPUs > 0 {
		parts = append(parts, gpuWords(room.GPUs, gpuTypes))
	}
	return strings.Join(parts, " and ")
}

func (r reason) words(now time.Time) string {
	switch r.kind {
	case model.IdleReserved, model.IdleMaintenance:
		return reservedWords(r.reservation, r.variant == coming, now)
	case model.IdleHeld:
		return "held for job " + r.job.ID + " of " + r.job.User + r.needs()
	case model.IdleTooFew:
		return "too little for the jobs that wait in " + r.name + ", such as " + r.job.ID + r.needs()
	case model.IdleStranded:
		stranded := "stranded for want of " + judge.Plural(model.Resource(r.name))
		if r.reservation == nil {
			return stranded
		}
		return stranded + "; longer jobs would run into " + named(r.reservation) + from(r.reservation, now)
	case model.IdleExclusive:
		return "unused by jobs that have their nodes to themselves"
	case model.IdleCompleting:
		if r.job == nil {
			return "idle until ended jobs have finished leaving"
		}
		return "idle until ended jobs have finished leaving, such as job " + r.job.ID
	case model.IdleAtLimit:
		return "idle: the jobs that wait there are all at a limit"
	case model.IdleOff:
		return r.name + ", and not counted as idle"
	case model.IdleClosed:
		return "idle: no queue there starts jobs"
	case model.IdleUnwanted:
		return "idle: no job that could start waits there"
	}
	if r.job != nil {
		return "idle, and it is not known why: job " + r.job.ID + " would fit"
	}
	return "idle, and it is not known why: " + r.unseen
}

func named(reservation *rules.Reservation) string {
	return pick.If(reservation.Maintenance, "maintenance ", "reservation ") + reservation.Called()
}

func from(reservation *rules.Reservation, now time.Time) string {
	return ", from " + model.Moment(reservation.Start, now)
}

func reservedWords(reservation *rules.Reservation, isComing bool, now time.Time) string {
	what := named(reservation)
	switch {
	case reservation.Hidden:
		return "in a reservation that the site does not show"
	case isComing:
		return "kept clear for " + what + from(reservation, now)
	case reservation.End.Known():
		return "in " + what + " until " + model.Moment(reservation.End, now)
	}
	return "in " + what + ", which has no end"
}

// needs is empty where the job's row does not say.
func (r reason) needs() string {
	job := r.job
	if r.wantsWholeNodes {
		return ", which asks for " + model.Plural(max(1, job.Nodes.Or(1)), "whole node")
	}
	asked := amounts(model.Resources{CPUs: job.CPUs.Or(0), GPUs: job.GPUs.Or(0)}, nil)
	switch nodes := job.Nodes.Or(0); {
	case asked == "":
		return ""
	case nodes > 1:
		asked += " on " + model.Plural(nodes, "node")
	}
	return ", which asks for " + asked
}
