package scheduler

import (
	"errors"
	"testing"

	"hpcq/scheduler/internal/shell"
)

func TestPollsThatKeepBeingCutAreNotHastenedByAReconnection(t *testing.T) {
	remote := shell.NewRemote(shell.LocalLink{}, "")
	defer remote.Close()
	unreached := &shell.LinkError{Err: errors.New("no route")}
	cut := errors.Join(shell.ErrInterrupted, unreached)
	var c comeback
	for i, poll := range []struct {
		err    error
		awaits bool
	}{{cut, true}, {unreached, true}, {cut, false}, {nil, false}, {errors.New("down"), false}, {cut, true}} {
		c.notePoll(remote, poll.err)
		if awaits := c.connected != nil; awaits != poll.awaits {
			t.Errorf("after poll %d, with %v, awaiting a connection is %t", i, poll.err, awaits)
		}
	}
}
