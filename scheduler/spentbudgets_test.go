package scheduler

import (
	"testing"

	"hpcq/parse/model"
)

func TestABudgetThatStopsJobsIsNotedAndBlamed(t *testing.T) {
	const (
		line      = "account chem: 113/100 CPU-minute in total a budget; its use halves every 7d"
		stops     = "; running jobs are stopped when it is spent"
		unblamed  = "stopped early"
		ownBudget = "stopped, as the budget of account chem is spent"
	)
	for enforced, isStopped := range map[string]bool{"qos,safe": false, "qos": true} {
		site := func() *Cluster {
			answers := recordings(t, "slurm-site", slurmRuleFiles, "qos,safe", enforced, "cpu=100(0)", "cpu=100(113)")
			c, _ := answeringCluster(model.Slurm, "carol", answers...)
			return c
		}
		why := func(account string) string {
			job := &model.Job{
				User: "carol", Account: account, State: model.Failed, Why: unblamed,
				Cause: model.OverLimit, LimitKind: model.BudgetLimit,
			}
			return site().withBudgetBlamed(t.Context(), job).Why
		}
		lines := limitLines(t, site(), Scope{})
		same(t, "a job of another account", why("bio"), unblamed)
		if isStopped {
			checkLines(t, lines, line+stops)
			same(t, "a job of the account", why("chem"), ownBudget)
		} else {
			checkLines(t, lines, line, "!"+line+stops)
			same(t, "a job of the account", why("chem"), unblamed)
		}
	}
}
