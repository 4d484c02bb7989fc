package backend

import (
	"context"
	"time"
)

// DaemonPatience is how long a command may wait for an accounting daemon, where an answer can do without it.
const DaemonPatience = 8 * time.Second

// AccountingDaemon is a scheduler whose history is kept by a daemon of its own.
type AccountingDaemon interface {
	// DaemonDown names the daemon if that is why a history could not be read. After a timeout it takes one
	// small request, to tell a daemon that is down from one that had much to say.
	DaemonDown(ctx context.Context, failure error) (name string, isDown bool)
}

// DaemonDown is false for a backend that is no AccountingDaemon.
func DaemonDown(ctx context.Context, b Backend, failure error) (name string, isDown bool) {
	if able, ok := b.(AccountingDaemon); ok {
		return able.DaemonDown(ctx, failure)
	}
	return "", false
}
