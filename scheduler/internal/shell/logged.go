package shell

import (
	"context"
	"io"
	"log"
	"time"
)

// Logged records each command that runs in a Shell. It never records their output, which may hold secrets.
type Logged struct {
	Shell
	Host string
	Log  *log.Logger
}

// Run implements Shell.
func (l Logged) Run(ctx context.Context, cmd Command, read func(io.Reader) error) (Result, error) {
	start := time.Now()
	result, err := l.Shell.Run(ctx, cmd, read)
	stamp := start.UTC().Format("2006-01-02T15:04:05.000Z")
	l.Log.Printf("time=%s host=%q seconds=%.3f bytes=%d exit=%d command=%q",
		stamp, l.Host, time.Since(start).Seconds(), result.Bytes, result.Exit, cmd)
	return result, err
}
