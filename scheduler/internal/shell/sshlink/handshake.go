package sshlink

import (
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
)

// A server may also refuse an account by hanging up, so only this many such logins in a row count as a bad link.
const cutLoginsForgiven = 3

// isCut reports whether a handshake ended with no word from the server.
func isCut(err error) bool {
	_, isNetwork := errors.AsType[*net.OpError](err)
	return isNetwork || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// wasCutInLogin reports whether the connection broke before the user had typed anything for the server. The SSH client
// then goes on through its methods, and so its error may be that none is left.
func (c *watchedConn) wasCutInLogin(auth *authenticator, err error) bool {
	isUnanswered := auth.begun && !auth.answered && auth.promptErr == nil
	return isUnanswered && c.broken.Load() && !strings.Contains(err.Error(), tooManyFailures)
}

// cutInLogin lets a link that has worked try again.
func (l *Link) cutInLogin(s settings) error {
	if l.cutsLeft.Add(-1) >= 0 {
		return fmt.Errorf("the connection to %s was lost during the login; try again", s.address())
	}
	const advice = "the link dropped, or the server hung up; try it with ssh"
	return refusal(fmt.Errorf("the login as %s broke off: %s", s.account(), advice))
}

// failureBeforeLogin doubts the port only where it has never been seen to work.
func (l *Link) failureBeforeLogin(address string, conn *watchedConn, timedOut bool, err error) error {
	isSSHPort := l.hasWorked.Load() || conn.greeted.Load()
	advice := "check your network and any VPN, or try again"
	if !isSSHPort {
		advice = "check the port, or try again"
	}
	switch {
	case !isSSHPort && conn.received.Load() > 0:
		return fmt.Errorf("%s did not answer as an SSH server; %s", address, advice)
	case timedOut:
		return fmt.Errorf("%s did not answer within %.0f seconds; %s", address, handshakeDeadline.Seconds(), advice)
	case isCut(err):
		return fmt.Errorf("the connection to %s was lost before the login; %s", address, advice)
	}
	return fmt.Errorf("%s broke off before the login (%w); %s", address, err, advice)
}
