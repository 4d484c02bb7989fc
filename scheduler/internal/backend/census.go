package backend

import (
	"context"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// CensusTaker is a RuleReader that can answer Jobs and Entries together, so that a long queue is listed only once.
type CensusTaker interface {
	// Census lists everyone's jobs as Jobs does, and returns what they ask for and hold.
	Census(ctx context.Context, out *model.Listing) ([]rules.Entry, error)
}
