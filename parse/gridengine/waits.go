package gridengine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/model"
)

const (
	fewAtATime      = "runs only a few tasks at a time"
	taskConcurrency = "task concurrency"
	mostInstances   = "max_aj_instances"
)

// waitCauses is in order of precedence: the notes on full or disabled queues are the same for every job.
var waitCauses = []struct {
	phrase string
	cause  model.Cause
	why    string
}{
	{mostInstances, model.Throttled, fewAtATime},
	{taskConcurrency, model.Throttled, fewAtATime},
	{"execution time not reached", model.StartsLater, "set to start later"},
	{"exceeds limit", model.UsageLimit, "at a resource quota"},
	{"user limitations", model.UsageLimit, "at the limit on running jobs per user"},
	{"offers only", model.NoRoom, "no host has what it asks for free"},
	{"only offers", model.NoRoom, "waits for free slots"},
	{"the resource requirements", model.NoRoom, "no host has what it asks for free"},
	{"available slots combined", model.NoRoom, "waits for free slots"},
	{" full", model.NoRoom, "waits for a free slot"},
	{"overloaded", model.NoRoom, "the hosts are overloaded"},
	{"temporarily not available", model.NodesDown, "the hosts are not available"},
	{" disabled", model.QueueStopped, "the queues it could use are disabled"},
}

// explainWait draws a pending job's cause from its scheduling info.
func explainWait(job *model.Job, info []string) {
	// Its own messages may be missing, and the others are the same for every job. Only they would tell of a hold.
	mayBeMissing := hasLine(info, "turned off") || hasLine(info, "not available for every job")
	if mayBeMissing && !slices.ContainsFunc(info, isAboutJob) {
		if job.RawState == "" && job.State == model.Pending {
			job.Why = "has not started, and may be on hold"
		}
		return
	}
	if explainBar(job, info) {
		return
	}
	noQueueLeft := slices.ContainsFunc(info, allDropped)
	// That line speaks of overload whatever the instances were dropped for, so their own lines go before it.
	isOfItsQueue := func(line string) bool {
		return droppedNote.MatchString(line) && bearsOn(job, line, model.NoCause, noQueueLeft)
	}
	if noQueueLeft && slices.ContainsFunc(info, isOfItsQueue) {
		info = slices.DeleteFunc(slices.Clone(info), allDropped)
	}
	for _, known := range waitCauses {
		for _, line := range info {
			if strings.Contains(line, known.phrase) && bearsOn(job, line, known.cause, noQueueLeft) {
				job.Cause = known.cause
				job.Why = known.why
				return
			}
		}
	}
	job.Why = cmp.Or(job.Why, "waits to be scheduled")
}

// commonNote matches the notes, once condensed, that qstat -j prints for every job.
var commonNote = lazy.Compile(`^(queue instance \S+ is |\d+ queue instances are |All queues dropped)`)

// DoubtWait is for a part of a record that no other output joins. If it is taken to wait only for notes that a running
// job has too, its state becomes unknown.
func DoubtWait(detail model.Detail) {
	job := detail.Job
	isGuess := job.Scheduler == model.GridEngine && job.State == model.Pending && job.RawState == ""
	isOwn := func(note string) bool { return !commonNote.MatchString(note) }
	if !isGuess || detail.WasTried || len(detail.Notes) == 0 || slices.ContainsFunc(detail.Notes, isOwn) {
		return
	}
	why := "these notes are printed for running jobs too"
	if job.Cause != model.NoCause {
		why += "; if it has not started: " + job.Why
	}
	meaning{model.Unknown, model.NoCause, why}.apply(job)
}

// bearsOn reports whether a line shows the cause to be the job's. Every job is told of every dropped queue instance.
func bearsOn(job *model.Job, line string, cause model.Cause, noQueueLeft bool) bool {
	dropped := droppedNote.FindStringSubmatch(line)
	if dropped == nil {
		return true
	}
	namesItsQueues := job.Queue != "" && !strings.ContainsAny(job.Queue, "*?")
	if !namesItsQueues {
		return cause == model.NoRoom || noQueueLeft
	}
	instance := dropped[1]
	queue, _, _ := strings.Cut(instance, "@")
	wanted := strings.Split(job.Queue, ",")
	return slices.Contains(wanted, queue) || slices.Contains(wanted, instance)
}

func allDropped(line string) bool { return strings.HasPrefix(line, "All queues dropped") }

func hasLine(info []string, phrase string) bool {
	return slices.ContainsFunc(info, func(line string) bool { return strings.Contains(line, phrase) })
}

func isAboutJob(line string) bool {
	return !droppedNote.MatchString(line) && !strings.HasPrefix(line, "(")
}

// bars are the messages that waiting does not change. Each why takes the parts of its pattern.
var bars = []struct {
	pattern *lazy.Regexp
	cause   model.Cause
	why     string
}{
	{lazy.Compile(`'forced' resource "([^"]*)"`), model.NeverFits,
		"it must ask for the forced resource $1, with -l $1"},
	{lazy.Compile(`in queue "([^"]*)" because PE "([^"]*)" is not in (?:pe|PE) list`), model.NeverFits,
		"parallel environment $2 is not in the pe_list of queue $1"},
	{lazy.Compile(`unknown resource \(([^)]*)\)`), model.NeverFits,
		"no queue that it may use has the resource $1"},
	{lazy.Compile(`offers only [ghq]f:(\S*)`), model.NeverFits, "it asks for other than is offered, such as $1"},
	{lazy.Compile(`offers only hl:((arch|num_proc|mem_total)=\S*)`), model.NeverFits,
		"it asks for other than is offered, such as $1"},
	{lazy.Compile(`no permission|no access to pe`), model.NotAllowed, "may not use the queues that are free"},
	{lazy.Compile(`correct project|excluded project`), model.NotAllowed, "the queues are for other projects"},
}

// idleNote matches the lines that leave no hope of another queue's taking the job by itself.
var idleNote = lazy.Compile(`hard queue list|because it is disabled|^\s*$`)

// explainBar gives a cause that lasts, and reports that it did, unless some line leaves open that a queue would do.
func explainBar(job *model.Job, info []string) bool {
	var first meaning
	noSlots := false
	for _, line := range info {
		bar, isBar := barIn(line)
		switch {
		case isBar:
			first = cmp.Or(first, bar)
		case strings.HasSuffix(line, "only offers 0 slots"):
			noSlots = true
		case !idleNote.MatchString(line):
			return false
		}
	}
	if first.why == "" {
		return false
	}
	job.Why = first.why
	switch {
	case noSlots:
		// That is also all that is said of a queue which would take the job, and has too few slots free.
		job.Why += ", and no other queue has slots for it now"
	case hasUntriedHost(info):
		job.Why += ", and the queues on other hosts are disabled"
	default:
		job.Cause = first.cause
	}
	return true
}

var unfitHost = lazy.Compile(`cannot run at host "([^"]*)" because it offers only`)

// hasUntriedHost reports whether some hosts do not suit a job, while another was dropped before it was looked at.
func hasUntriedHost(info []string) bool {
	unfit := map[string]bool{}
	for _, line := range info {
		if host := unfitHost.FindStringSubmatch(line); host != nil {
			unfit[host[1]] = true
		}
	}
	return len(unfit) > 0 && slices.ContainsFunc(info, func(line string) bool {
		dropped := droppedNote.FindStringSubmatch(line)
		if dropped == nil {
			return false
		}
		_, host, _ := strings.Cut(dropped[1], "@")
		return !unfit[host]
	})
}

var notInPEList = lazy.Compile(`^parallel environment ([\w.-]+) is not in the pe_list of queue ([\w.-]+)`)

// remedyFor takes the why of a bar.
func remedyFor(why string) string {
	names := notInPEList.FindStringSubmatch(why)
	if names == nil {
		return ""
	}
	const format = "If it is meant to run in queue %[2]s, an admin must add %[1]s to that queue's pe_list: " +
		"qconf -aattr queue pe_list %[1]s %[2]s"
	return fmt.Sprintf(format, names[1], names[2])
}

func barIn(line string) (meaning, bool) {
	for _, bar := range bars {
		if at := bar.pattern.FindStringSubmatchIndex(line); at != nil {
			return meaning{cause: bar.cause, why: string(bar.pattern.ExpandString(nil, bar.why, line, at))}, true
		}
	}
	return meaning{}, false
}
