package diagnose

import (
	"fmt"
	"slices"

	"hpcq/parse/rules"
	"hpcq/scheduler/internal/judge"
)

// nodeCouldNotStartIt is for a job that is in error through no fault of its own.
func (r *report) nodeCouldNotStartIt() {
	job := r.job
	r.say("The fault is the node's, not the job's: its script never ran.")
	const format = "Job %s could not be started on its node: %s. qacct -j %s names the node. Could you look at it?"
	ticket := fmt.Sprintf(format, job.BaseToType(), job.Reason, job.BaseToType())
	r.advise(`Send this to %s: "%s"`, r.admins(), ticket)
	r.adviseOnCluster("Then clear the error with qmod -cj %s. It errors again on that node until it is mended.",
		job.BaseToType())
}

// nodesInError gives the line for the admins, where the scheduler has taken a node out of service by itself.
func (r *report) nodesInError(outage judge.NodesOut) {
	at := slices.IndexFunc(outage.Hosts, func(host *rules.Host) bool { return host.Fault != "" })
	if at < 0 {
		return
	}
	host := outage.Hosts[at]
	r.say("The fault is the node's, not the job's: %s.", host.Fault)
	ticket := fmt.Sprintf("Job %s waits for node %s, which is in error: %s. Could you look at it, and clear the error?",
		r.job.BaseToType(), host.Name, host.Fault)
	r.advise(`Send this to %s: "%s"`, r.admins(), ticket)
}
