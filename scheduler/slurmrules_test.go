package scheduler

import (
	"strings"
	"testing"

	"hpcq/scheduler/internal/backendtest"
	"hpcq/scheduler/internal/slurm"
)

// The site has a database, and a partition for a group, so it is asked all that any is.
func TestSlurmsRulesCostNoMoreThanTheBudgetSetsAside(t *testing.T) {
	for _, user := range []string{"alice", ""} {
		var answers []backendtest.Answer
		const files = "config partitions nodes reservations licences usage qos associations groups jobs"
		for file := range strings.FieldsSeq(files) {
			answers = append(answers, backendtest.Recording(t, "slurm-site/"+file+".txt"))
		}
		script, runner := backendtest.Answering(answers...)
		cluster := fleetOf(policy{}, &fake{}).hosts[0].clusters[0]
		cluster.backend = slurm.New(runner, "")
		found := cluster.facts().ofUser(t.Context(), user)
		same(t, "the rules and requests were read", found.Book != nil && len(found.Entries) > 0, true)
		same(t, "within the budget: "+script.Ran(), len(script.Commands) <= rulesRequests, true)
	}
}
