package scheduler

import (
	"errors"
	"time"

	"hpcq/scheduler/internal/shell"
)

// LinkState is what an error says of the connection to a cluster.
type LinkState uint8

// The states of a link.
const (
	LinkUp      LinkState = iota // there is no error, or it is not the link's
	LinkDropped                  // asking again connects again
	LinkRefused                  // no login is tried until the user asks for a refresh
)

// LinkStateOf tells a failure to reach a cluster from a failure on it.
func LinkStateOf(err error) LinkState {
	link, isLink := errors.AsType[*shell.LinkError](err)
	switch {
	case !isLink:
		return LinkUp
	case link.Final:
		return LinkRefused
	}
	return LinkDropped
}

// ReconnectPause is how long to wait after so many tries in a row have found the link dropped.
func ReconnectPause(tries int) time.Duration {
	const longest, enoughDoublings = 30 * time.Second, 5
	return min(time.Second<<min(max(tries-1, 0), enoughDoublings), longest)
}

// comeback ends a poller's wait after a drop, once something else, such as a followed log, has connected again.
type comeback struct {
	connected <-chan struct{} // nil if none is awaited
	hasCome   bool
	cutPolls  int // that were sent and lost, since the last good one
}

// notePoll awaits no connection where polls keep being cut, since the scheduler pays for each of those.
func (c *comeback) notePoll(remote *shell.Remote, err error) {
	c.connected, c.hasCome = nil, false
	if err == nil {
		c.cutPolls = 0
	} else if errors.Is(err, shell.ErrInterrupted) {
		c.cutPolls++
	}
	if remote != nil && LinkStateOf(err) == LinkDropped && c.cutPolls <= 1 {
		c.connected = remote.NextConnection()
	}
}

func (c *comeback) arrive() { c.connected, c.hasCome = nil, true }
