package scheduler

import (
	"context"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// budgetsTellFor is how long after a job's end the use of a budget is taken to be much as it was then.
const budgetsTellFor = 24 * time.Hour

func mayBeStoppedByBudget(job *model.Job, now model.Time) bool {
	isRecent := now.Since(job.Ended).Or(0) < budgetsTellFor
	return job.Cause == model.OverLimit && job.LimitKind == model.BudgetLimit && isRecent
}

// blameBudgets replaces each job that was stopped early under a spent budget with one that names that budget.
func blameBudgets(jobs []*model.Job, book rules.Book, now model.Time) {
	auditable, hasLimits := book.(rules.Auditable)
	isSuspect := func(job *model.Job) bool { return mayBeStoppedByBudget(job, now) }
	if !hasLimits || !slices.ContainsFunc(jobs, isSuspect) {
		return
	}
	stopsNone := func(line rules.AuditLine) bool { return !line.StopsJobs || !line.Reached() }
	spent := slices.DeleteFunc(auditable.Audit("").Lines, stopsNone)
	for i, job := range jobs {
		if !isSuspect(job) {
			continue
		}
		covers := func(line rules.AuditLine) bool { return rules.Scope(line.Jobs).Has(job) }
		if at := slices.IndexFunc(spent, covers); at >= 0 {
			jobs[i] = withWhy(job, "stopped, as "+budgetName(spent[at].Allowance)+" is spent")
		}
	}
}

// budgetName reads "the budget of account chem", or "bob's budget in account chem".
func budgetName(budget model.Allowance) string {
	setter := "account " + budget.Name
	if budget.Setter == model.SetByQOS {
		setter = "QOS " + budget.Name
	}
	if budget.User != "" {
		return budget.User + "'s budget in " + setter
	}
	return "the budget of " + setter
}

// withBudgetBlamed is blameBudgets for one job. It reads the rules only for a job that a budget may have stopped.
func (c *Cluster) withBudgetBlamed(ctx context.Context, job *model.Job) *model.Job {
	if !mayBeStoppedByBudget(job, c.Now()) {
		return job
	}
	book, err := c.facts().Book(ctx, job.User)
	if err != nil {
		return job // which says what is known without them
	}
	jobs := []*model.Job{job}
	blameBudgets(jobs, book, c.Now())
	return jobs[0]
}
