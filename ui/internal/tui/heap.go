package tui

import (
	"os"
	"runtime/debug"
)

// tuneCollector sets how eagerly garbage is collected once a listing is in.
// In a big queue most of the heap is jobs that stay, so collecting sooner costs little and saves much.
func tuneCollector(jobs int) {
	switch {
	case os.Getenv("GOGC") != "":
	case jobs > 30_000:
		debug.SetGCPercent(40)
	default:
		debug.SetGCPercent(100)
	}
}
