package scheduler

import (
	"context"
	"errors"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// Limits lists those that bind the scope's user, or all that are set, with their use. They are read from the rules
// that jobs are judged by, in a fixed number of commands.
func (c *Cluster) Limits(ctx context.Context, scope Scope) (model.Allowances, error) {
	user := c.query(scope).User
	book, err := c.facts().Book(ctx, user)
	if err != nil {
		return model.Allowances{}, err
	}
	auditable, isAuditable := book.(rules.Auditable)
	if !isAuditable {
		return model.Allowances{}, errors.ErrUnsupported
	}
	audit := auditable.Audit(user)
	missedSome := len(audit.Unseen) > 0
	onSubmission := c.auditSubmission(ctx, user)
	audit.Lines = append(audit.Lines, onSubmission.Lines...)
	audit.Unseen = append(audit.Unseen, onSubmission.Unseen...)
	bindsElsewhere := func(line rules.AuditLine) bool { return scope.Queue != "" && !line.MayBindIn(scope.Queue) }
	audit.Lines = slices.DeleteFunc(audit.Lines, bindsElsewhere)

	found := c.withUse(ctx, &audit)
	found.Caveats = audit.Remarks
	// The user's own limits are all there, unless the audit has missed some.
	if c.mayLack(model.OthersJobs, scope) || missedSome {
		if hidden := c.Hidden(ctx, model.OthersUsage, scope); hidden.Any() {
			found.Caveats = append(found.Caveats, hidden.String())
			found.Private = append(found.Private, hidden.Subject)
		}
	}
	for i := range found.List {
		found.List[i].Cluster = c.Name
	}
	for _, missed := range audit.Unseen {
		caveat := "not known: " + missed.What
		if missed.Ask != "" {
			caveat += "; " + missed.Ask
		}
		found.Caveats = append(found.Caveats, caveat)
	}
	return found, ctx.Err()
}
