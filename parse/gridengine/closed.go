package gridengine

import (
	"slices"
	"strings"

	"hpcq/parse/model"
)

// ExplainWaits says so of each pending job if the other blocks of a message show no queue in service that it could use.
// Each summary is the Text of a block named SummaryName.
func ExplainWaits(out *model.Listing, summaries []string) {
	hasInstances := slices.ContainsFunc(out.Nodes, func(node model.Node) bool { return len(node.Instances) > 0 })
	switch {
	case hasInstances:
		explainWaits(out.Jobs, out.Nodes)
	case len(summaries) > 0:
		closed := closures{}
		for queue, isClosed := range closedQueues(summaries[len(summaries)-1]) {
			closed.add(queue, isClosed)
		}
		closed.explain(out.Jobs, "every listed queue that it could use is "+summaryOutage)
	}
	explained := map[model.Key]*model.Job{}
	for _, job := range out.Jobs {
		if job.Cause == model.QueueStopped {
			explained[job.Key()] = job
		}
	}
	for i, detail := range out.Details {
		if job := explained[detail.Job.Key()]; job != nil {
			out.Details[i].Job = job
		}
	}
}

// explainWaits says so of each pending job if a listing of queue instances has none in service that the job could use.
func explainWaits(jobs []*model.Job, nodes []model.Node) {
	closed := closures{}
	var outages []string
	for _, node := range nodes {
		for _, in := range node.Instances {
			outage := outageOf(in.RawState)
			closed.add(in.Queue, outage != "")
			if outage != "" {
				outages = append(outages, outage)
			}
		}
	}
	closed.explain(jobs, "every listed queue instance that it could use is "+either(distinct(outages)))
}

// closures says by queue whether all that is listed of it is out of service, and under "" whether all queues are.
type closures map[string]bool

func (c closures) add(queue string, isClosed bool) {
	for _, name := range []string{queue, ""} {
		soFar, seen := c[name]
		c[name] = isClosed && (soFar || !seen)
	}
}

func (c closures) explain(jobs []*model.Job, why string) {
	isOpen := func(queue string) bool { return !c[queue] }
	for i, job := range jobs {
		// What the scheduler itself gave as a lasting cause stands.
		isVague := job.Cause == model.NoCause || job.Cause == model.NoRoom || job.Cause == model.NodesDown
		isOurs := job.Scheduler.Family() == model.GridEngine || job.Scheduler == 0
		mayExplain := job.State == model.Pending && isVague && isOurs
		if !mayExplain || slices.ContainsFunc(strings.Split(job.Queue, ","), isOpen) {
			continue
		}
		explained := *job
		explained.Cause = model.QueueStopped
		explained.Why = why
		jobs[i] = &explained
	}
}
