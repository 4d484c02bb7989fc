// Package broken finds what is broken on a cluster though no state says so. It does no I/O.
package broken

import (
	"maps"
	"slices"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/warn"
)

// Completing finds the jobs that have been ended and do not leave: first those whose node is lost, then the rest.
// Where the scheduler does not say when a job was ended, only a lost node shows that it is stuck.
func Completing(jobs []*model.Job, lost warn.Lost, now model.Time) []model.Fault {
	var onLostNodes, others []*model.Job
	for _, job := range jobs {
		if job.Cause != model.Leaving {
			continue
		}
		took, timed := now.Since(job.LeavingSince).Get()
		switch {
		case timed && took < model.LongestCleanUp:
		case len(lost.Under(job)) > 0:
			onLostNodes = append(onLostNodes, job)
		case timed:
			others = append(others, job)
		}
	}
	var faults []model.Fault
	if len(onLostNodes) > 0 {
		faults = append(faults, stuckCompleting(onLostNodes, lost, now))
	}
	if len(others) > 0 {
		faults = append(faults, stuckCompleting(others, nil, now))
	}
	return faults
}

// stuckCompleting names the jobs' lost nodes or, with none, all their nodes.
func stuckCompleting(jobs []*model.Job, lost warn.Lost, now model.Time) model.Fault {
	var longest time.Duration
	nodes := map[string]bool{}
	for _, job := range jobs {
		longest = max(longest, now.Since(job.LeavingSince).Or(0))
		for _, name := range pick.If(lost == nil, job.Hosts.Names(), job.Places()) {
			if _, isLost := lost[name]; isLost || lost == nil {
				nodes[name] = true
			}
		}
	}
	fault := model.Fault{
		Kind: model.StuckCompleting, Cause: "stuck completing", Jobs: jobs, Nodes: slices.Sorted(maps.Keys(nodes)),
	}
	fault.Summary = jobsOfUsers(jobs) + " stuck completing"
	if longest > 0 {
		fault.Summary += pick.If(len(jobs) == 1, " for ", " for up to ") + model.Span(longest)
	}
	if len(fault.Nodes) > 0 {
		fault.Summary += ", on " + string(model.JoinHosts(fault.Nodes))
	}
	if lost != nil {
		fault.Cause += " on a node that is down"
		fault.Summary += pick.If(len(fault.Nodes) == 1, ", which is down", ", which are down")
	}
	return fault
}

// jobsOfUsers reads "7 jobs of 2 users".
func jobsOfUsers(jobs []*model.Job) string {
	tasks := 0
	users := map[string]bool{}
	for _, job := range jobs {
		tasks += job.Tasks.Or(1)
		users[job.User] = true
	}
	owners := pick.If(len(users) == 1, jobs[0].User, model.Plural(len(users), "user"))
	return model.Plural(tasks, "job") + " of " + owners
}
