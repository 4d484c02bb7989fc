package backend

import (
	"context"
	"time"

	"golang.org/x/time/rate"
)

// Each connection to a PBS or Torque server ties up one of the login node's 512 reserved ports for a minute.
// When they run out, no user of that node reaches the server.
const (
	// All commands together make at most the sum of these in any minute.
	connectionsAtOnce, connectionsAMinute = 75, 220
	// Large actions get less, so that there is always room for a poll or a small action.
	bulkAtOnce, bulkAMinute = 45, 200

	// MaxBulk is the most connections that AwaitBulk can be asked for.
	MaxBulk = bulkAtOnce
)

// Pacer spaces out the connections to one cluster. A nil Pacer holds nothing back.
type Pacer struct{ all, bulk *rate.Limiter }

// NewPacer returns a Pacer with its whole allowance in hand.
func NewPacer() *Pacer {
	return &Pacer{
		all:  rate.NewLimiter(rate.Every(time.Minute/connectionsAMinute), connectionsAtOnce),
		bulk: rate.NewLimiter(rate.Every(time.Minute/bulkAMinute), bulkAtOnce),
	}
}

// Await returns once a command may make that many connections. Every command must ask.
func (p *Pacer) Await(ctx context.Context, connections int) error {
	if p == nil {
		return nil
	}
	return p.all.WaitN(ctx, connections)
}

// AwaitBulk returns once a large action may go on, with commands that Await will then seldom hold back.
func (p *Pacer) AwaitBulk(ctx context.Context, connections int) error {
	if p == nil {
		return nil
	}
	return p.bulk.WaitN(ctx, connections)
}

// Charge counts connections that a command made beyond those that it asked for.
func (p *Pacer) Charge(connections int) {
	if p == nil {
		return
	}
	now := time.Now()
	for range connections {
		p.all.ReserveN(now, 1)
		p.bulk.ReserveN(now, 1)
	}
}

// BulkTime is how long a large action would be held back, in all, for that many connections.
func (p *Pacer) BulkTime(connections int) time.Duration {
	if p == nil {
		return 0
	}
	lacking := max(0, float64(connections)-p.bulk.Tokens())
	return time.Duration(lacking * float64(time.Minute/bulkAMinute))
}
