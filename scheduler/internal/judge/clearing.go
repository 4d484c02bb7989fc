package judge

import (
	"slices"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// Clearing is the nodes that have room for the job, and start nothing until ended jobs have left them.
type Clearing struct {
	Hosts   []*rules.Host
	Leaving []*model.Job // those of the ended jobs that can be seen
	Overdue bool         // the job needs a node that one is stuck on
}

// Outlook implements Obstacle. A job that is stuck on its node may yet leave by itself.
func (o Clearing) Outlook() model.Outlook {
	return pick.If(o.Overdue, model.UnknownOutlook, model.Starts)
}

// Phrase implements Obstacle.
func (o Clearing) Phrase(time.Time) string {
	return "it waits for " + Leavers(o.Leaving) + " to finish leaving " + string(model.JoinHosts(namesOf(o.Hosts))) +
		pick.If(o.Overdue, ", which is overdue", "")
}

// Leavers reads "job 2" or "jobs 2 and 5", and where none can be seen "ended jobs".
func Leavers(jobs []*model.Job) string {
	if len(jobs) == 0 {
		return "ended jobs"
	}
	holders := make(Holders, len(jobs))
	for i, job := range jobs {
		holders[i].Job = job
	}
	return holders.named()
}

// LeavingFrom is the ended jobs that have yet to leave a host.
func (j *Judge) LeavingFrom(host string) []*model.Job { return j.leaving[host] }

func leavingByHost(jobs []*model.Job) map[string][]*model.Job {
	byHost := map[string][]*model.Job{}
	for _, job := range jobs {
		if job.Cause != model.Leaving {
			continue
		}
		for _, name := range job.Hosts.Names() {
			byHost[name] = append(byHost[name], job)
		}
	}
	return byHost
}

func isCompleting(host *rules.Host) bool { return host.Completing }

// clearing is for a request that has room now. It is nil unless that takes a host that is completing.
func (j *Judge) clearing(free placement) []Obstacle {
	if !slices.ContainsFunc(free.hosts, isCompleting) {
		return nil
	}
	if free.on(func(host *rules.Host) bool { return !host.Completing }).fits() {
		return nil
	}
	obstacle := Clearing{Hosts: free.suitable(isCompleting)}
	for _, host := range obstacle.Hosts {
		for _, job := range j.leaving[host.Name] {
			if !slices.Contains(obstacle.Leaving, job) {
				obstacle.Leaving = append(obstacle.Leaving, job)
			}
		}
	}
	isStuck := func(job *model.Job) bool { return job.IsStuckLeaving(model.TimeOf(j.facts.Now)) }
	clearsSoon := func(host *rules.Host) bool { return !slices.ContainsFunc(j.leaving[host.Name], isStuck) }
	obstacle.Overdue = !free.on(clearsSoon).fits()
	return []Obstacle{obstacle}
}
