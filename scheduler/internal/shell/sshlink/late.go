package sshlink

import (
	"bytes"
	"errors"
	"net"
	"sync/atomic"

	"hpcq/scheduler/internal/shell"
)

// watchedConn tells what became of a connection, which the errors of a login do not.
type watchedConn struct {
	net.Conn
	received atomic.Int64 // bytes
	greeted  atomic.Bool  // as an SSH server does
	broken   atomic.Bool  // before the SSH client gave it up
	closed   atomic.Bool

	preamble []byte // up to the greeting; the SSH client reads only so much

	answered         bool  // the user has answered a prompt
	receivedByAnswer int64 // at the time of the last answer
}

func (c *watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.received.Add(int64(n))
	c.noteGreeting(p[:n])
	c.note(err)
	return n, err
}

func (c *watchedConn) noteGreeting(data []byte) {
	if c.greeted.Load() {
		return
	}
	c.preamble = append(c.preamble, data...)
	c.greeted.Store(bytes.Contains(c.preamble, []byte("SSH-")))
}

func (c *watchedConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	c.note(err)
	return n, err
}

func (c *watchedConn) note(err error) {
	if err != nil && !c.closed.Load() {
		c.broken.Store(true)
	}
}

func (c *watchedConn) Close() error {
	c.closed.Store(true)
	return c.Conn.Close()
}

// await gets an answer from the user. It asks for no further one on a connection that has broken.
func (c *watchedConn) await(ask func() (string, error)) (string, error) {
	if c.answered && c.broken.Load() {
		return "", shell.ErrLateAnswer
	}
	answer, err := ask()
	c.answered = err == nil
	c.receivedByAnswer = c.received.Load()
	return answer, err
}

// answerCameLate reports whether a login failed with no word from the server on the user's last answer.
func (c *watchedConn) answerCameLate(auth *authenticator, failure error) bool {
	if !c.answered || auth.promptErr != nil {
		return errors.Is(auth.promptErr, shell.ErrLateAnswer)
	}
	if !auth.begun {
		return !isExplained(failure) // the answer was about the host key, and did not turn it down
	}
	heardSince := c.received.Load() > c.receivedByAnswer
	// With none of these, an empty passphrase has passed over the last key.
	wasMeantToGo := auth.answered || c.broken.Load() || !isExplained(failure)
	return wasMeantToGo && !heardSince
}
