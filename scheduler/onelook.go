package scheduler

import (
	"context"

	"hpcq/scheduler/internal/backend"
)

// InOneLook is a context whose steps share a listing that is only moments old, such as finding a job and then
// explaining it. It is not for applying a plan or for waiting, which go by what has changed.
func InOneLook(ctx context.Context) context.Context { return backend.AllowReplays(ctx) }
