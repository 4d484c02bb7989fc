package scheduler

import (
	"context"
	"fmt"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
)

// admitting is a Book for a job that is yet to be submitted. It adds the limits on submission that the Book lacks.
type admitting struct {
	rules.Book
	refusals []rules.Refusal
	unseen   []rules.Unseen
}

// Terms implements rules.Book.
func (a admitting) Terms(ask rules.Ask) []rules.Terms {
	all := slices.Clone(a.Book.Terms(ask))
	for i := range all {
		all[i].Refusals = slices.Concat(a.refusals, all[i].Refusals)
		all[i].Unseen = slices.Concat(all[i].Unseen, a.unseen)
	}
	return all
}

// withAdmission goes by the same lines as Limits, so that the two agree.
func (c *Cluster) withAdmission(ctx context.Context, book rules.Book) rules.Book {
	audit := c.auditSubmission(ctx, c.User)
	var refusals []rules.Refusal
	for _, limit := range c.withUse(ctx, &audit).List {
		if limit.Reached() {
			refusals = append(refusals, turnedAwayBy(limit))
		}
	}
	return admitting{Book: book, refusals: refusals, unseen: audit.Unseen}
}

// auditSubmission is the limits on submission that a Book does not have, for a user or for everyone.
func (c *Cluster) auditSubmission(ctx context.Context, user string) rules.Audit {
	lines, err := backend.SubmitLimits(ctx, c.backend, user)
	if err != nil {
		return rules.Audit{Unseen: []rules.Unseen{unseen("the limits on submitted jobs", err)}}
	}
	return rules.Audit{Lines: lines}
}

func turnedAwayBy(limit model.Allowance) rules.Refusal {
	const format = "%s allows %s %s, with %s in the queue, so no more are taken until some end"
	words := fmt.Sprintf(format, limit.Name, limit.Resource.Amount(limit.Limit.Or(0)), limit.Per, limit.Used)
	return rules.Refusal{Owner: limit.Name, Words: words, AtSubmission: true}
}
