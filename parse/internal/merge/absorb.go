package merge

import (
	"cmp"
	"fmt"
	"strings"

	"hpcq/parse/model"
)

// absorb adds what another block shows of the same job.
func (s *sighting) absorb(other *sighting) {
	other.joinLists()
	ours := *s
	if agree(&ours.Job, &other.Job) || ours.isTrialOf(other) || other.isTrialOf(&ours) {
		s.complete(&ours, other)
	} else {
		s.supersede(&ours, other)
	}
	if differ(ours.Name, other.Name) || differ(ours.User, other.User) && !isDisguise(ours.User+other.User) {
		const format = "is %s in %s, and %s in %s; hpcq takes them for one job"
		s.differences = append(s.differences, fmt.Sprintf(format, ours.title(), ours.where, other.title(), other.where))
	}
	// Which job it is stays as it was, except for a server that was cut off, and that it is an array.
	s.Cluster, s.Base, s.Task = ours.Cluster, ours.Base, ours.Task
	s.ID, s.Shape, s.Tasks = ours.ID, ours.Shape, ours.Tasks
	if other.Base == ours.Base && other.Task == ours.Task {
		s.ID = whole(ours.ID, other.ID)
		if ours.Shape == model.Single && other.Shape == model.Whole {
			s.ID, s.Shape, s.Tasks = other.ID, other.Shape, other.Tasks
		}
		s.Tasks = cmp.Or(s.Tasks, other.Tasks)
	}
	s.blocks = ours.blocks
	s.blocks = append(s.blocks, other.at)
}

// isTrialOf reports whether a sighting only tells which queues would take a job that is in error.
func (s *sighting) isTrialOf(other *sighting) bool {
	isTrial := s.fullness == excerpt && s.detail != nil && s.detail.WasTried
	return isTrial && isGuess(&s.Job) && other.State == model.Errored
}

// title reads "train of alice".
func (s *sighting) title() string {
	return strings.TrimSuffix(cmp.Or(s.Name, "a job")+" of "+s.User, " of ")
}

// isDisguise reports whether a sender has put something like <user> or [REDACTED] in a name's place.
func isDisguise(name string) bool { return strings.ContainsAny(name, "<[") }

// complete joins two sightings of one moment, of which a is what s was.
// The fuller gives the values, and the more telling the reason.
func (s *sighting) complete(a, b *sighting) {
	fuller, lesser := b, a
	if a.fullness > b.fullness {
		fuller, lesser = a, b
	}
	s.Job = fuller.Job
	fillIdentity(&s.Job, &lesser.Job)
	fillRequest(&s.Job, &lesser.Job)
	fillRun(&s.Job, &lesser.Job)
	teller := fuller
	if tellsMore(&lesser.Job, &fuller.Job) {
		teller = lesser
		takeState(&s.Job, &lesser.Job)
	}
	s.RawState = cmp.Or(s.RawState, fuller.RawState, lesser.RawState)
	if isFailedStart(&fuller.Job, &lesser.Job) || isFailedStart(&lesser.Job, &fuller.Job) {
		s.stayInError(fuller, lesser)
	}
	s.takeDetail(b.detail, fuller == b)
	s.at, s.where, s.quoted = teller.at, teller.where, teller.quoted
	s.fullness = fuller.fullness
}

// stayInError keeps in the queue a job whose accounting record only tells why it could not be started.
func (s *sighting) stayInError(a, b *sighting) {
	listed := a
	if b.State == model.Errored {
		listed = b
	}
	s.State, s.RawState = model.Errored, listed.RawState
	s.Ended, s.ExitCode, s.Signal = 0, model.Opt[int]{}, model.Opt[int]{}
}

// supersede goes by the later of two sightings, of which a is what s was.
// It leaves out the earlier request, which may have been changed.
func (s *sighting) supersede(a, b *sighting) {
	upper, lower := a, b
	if a.at > b.at {
		upper, lower = b, a
	}
	later, earlier := lower, upper
	grounds := "the last in the message, since nothing shows which is the later"
	if order := compareMoments(upper, lower); order != 0 {
		grounds = "which seems the later"
		if order > 0 {
			later, earlier = upper, lower
		}
	}
	s.Job = later.Job
	fillIdentity(&s.Job, &earlier.Job)
	if later == b {
		s.joinLists()
		s.detail = lasting(s.detail)
		s.takeDetail(b.detail, true)
	} else {
		s.takeDetail(lasting(b.detail), false)
	}
	s.at, s.where, s.quoted = later.at, later.where, later.quoted
	s.fullness = later.fullness
	s.differences = append(recent(a.differences), fmt.Sprintf("is %s in %s, and %s in %s; hpcq goes by %s, %s",
		stateWords(&upper.Job), upper.where, stateWords(&lower.Job), lower.where, later.where, grounds))
}

func takeState(job, from *model.Job) {
	job.State, job.RawState, job.Cause = from.State, from.RawState, from.Cause
	job.Reason, job.Why, job.Path = from.Reason, from.Why, from.Path
	job.LimitKind, job.Holds, job.Pausing = from.LimitKind, from.Holds, from.Pausing
	job.Overrun, job.OverrunIsApart, job.ReasonIsPast = from.Overrun, from.OverrunIsApart, from.ReasonIsPast
}

func fillIdentity(job, from *model.Job) {
	job.Name = whole(job.Name, from.Name)
	job.User = whole(job.User, from.User)
	job.Account = whole(job.Account, from.Account)
	job.AccountUntold = job.AccountUntold && from.AccountUntold
	job.Queue = whole(job.Queue, from.Queue)
	job.QOS = whole(job.QOS, from.QOS)
	job.WorkDir = whole(job.WorkDir, from.WorkDir)
	job.Comment = whole(job.Comment, from.Comment)
	job.Submitted = cmp.Or(job.Submitted, from.Submitted)
}

func fillRequest(job, from *model.Job) {
	job.CPUs = cmp.Or(job.CPUs, from.CPUs)
	job.GPUs = cmp.Or(job.GPUs, from.GPUs)
	job.GPUType = cmp.Or(job.GPUType, from.GPUType)
	job.Nodes = cmp.Or(job.Nodes, from.Nodes)
	if !job.Memory.Known() {
		job.Memory, job.MemoryIsVirtual = from.Memory, from.MemoryIsVirtual
	}
	if !job.Limit.Known() && !job.Unlimited {
		job.Limit, job.Unlimited = from.Limit, from.Unlimited
	}
}

func fillRun(job, from *model.Job) {
	job.Depends = cmp.Or(job.Depends, from.Depends)
	job.Priority = cmp.Or(job.Priority, from.Priority)
	job.Throttle = cmp.Or(job.Throttle, from.Throttle)
	job.Hosts = cmp.Or(job.Hosts, from.Hosts)
	job.Vnodes = cmp.Or(job.Vnodes, from.Vnodes)
	job.Started = cmp.Or(job.Started, from.Started)
	job.Estimated = cmp.Or(job.Estimated, from.Estimated)
	job.Ended = cmp.Or(job.Ended, from.Ended)
	job.LeavingSince = cmp.Or(job.LeavingSince, from.LeavingSince)
	job.Elapsed = cmp.Or(job.Elapsed, from.Elapsed)
	job.CPUTime = cmp.Or(job.CPUTime, from.CPUTime)
	job.Signal = cmp.Or(job.Signal, from.Signal)
	if !job.ExitCode.Known() {
		job.ExitCode, job.ExitMayBeHigher = from.ExitCode, from.ExitMayBeHigher
	}
	if !job.PeakMemory.Known() {
		job.PeakMemory, job.PeakIsOfOneTask = from.PeakMemory, from.PeakIsOfOneTask
	}
}
