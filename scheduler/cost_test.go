package scheduler

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/scheduler/internal/shell"
)

// slowLogin fails after a minute.
type slowLogin struct{}

func (slowLogin) Open(context.Context) (shell.Stream, error) {
	time.Sleep(time.Minute)
	return nil, errors.New("no route to host")
}

func TestTheLinksTimeEarnsARestOnlyAsLongAsItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cost := MeasureCost(t.Context())
		began := time.Now()
		_, _, _ = shell.Output(ctx, shell.NewRemote(slowLogin{}, ""), shell.Command{})
		time.Sleep(time.Second) // the host's
		last := new(Cluster).fetchSince(began, cost())
		const want = time.Minute + restFactor*time.Second
		if rest := time.Until(restAfter(cost(), restFactor)); rest != want {
			t.Errorf("it rests %s, want %s", rest, want)
		}
		due := time.Now().Add(want)
		if last.hasRested(due.Add(-time.Second), pace{}) || !last.hasRested(due, pace{}) {
			t.Errorf("a chore does not rest %s", want)
		}
	})
}
