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
