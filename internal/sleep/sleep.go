// Package sleep waits in a way that can be cancelled.
package sleep

import (
	"context"
	"time"
)

// For reports whether the time passed with ctx still alive.
func For(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
