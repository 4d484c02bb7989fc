package gridengine

import (
	"slices"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// Restates knows that the master puts its own name for a host in a queue instance.
func (r *jobRecord) Restates(rewrite rules.Rewrite, aspect model.Aspect) bool {
	shown, wanted := strings.Split(r.job.Queue, ","), strings.Split(rewrite.Gives.Queue, ",")
	return aspect == model.QueueAspect && slices.EqualFunc(shown, wanted, isSameInstance)
}

// isSameInstance lets either name lack its host's domain.
func isSameInstance(a, b string) bool {
	queueA, hostA, _ := strings.Cut(a, "@")
	queueB, hostB, _ := strings.Cut(b, "@")
	hostA, hostB = strings.ToLower(hostA)+".", strings.ToLower(hostB)+"."
	isHostGroup := strings.Contains(a+b, "@@")
	isSameHost := strings.HasPrefix(hostA, hostB) || strings.HasPrefix(hostB, hostA)
	return a == b || queueA == queueB && isSameHost && !isHostGroup
}

// OfRun shows nothing, since qstat has only the request as it is now, also for a job that started with another.
func (r *jobRecord) OfRun(*model.Job) (rules.Record, bool) { return nil, false }

// allowsSeveral reports whether a list of ranges, such as "2-8" or "2,4", has more than one number.
func allowsSeveral(ranges *text.Element) bool {
	isAboveLeast := func(most string) bool { return most != ranges.FirstText("RN_min") }
	return slices.ContainsFunc(ranges.Texts("RN_max"), isAboveLeast)
}
