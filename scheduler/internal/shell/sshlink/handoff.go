package sshlink

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"golang.org/x/crypto/ssh"

	"hpcq/scheduler/internal/shell"
)

// handOffError ends a login by hpcq's own client, on any hop, so that the system's ssh makes the whole connection.
type handOffError struct{ host, reason string }

func (e *handOffError) Error() string { return "for " + e.host + ", " + e.reason }

func (s settings) handOff(reason string) error {
	return &handOffError{host: s.get("host"), reason: reason}
}

func isHandOff(err error) bool {
	_, ok := errors.AsType[*handOffError](err)
	return ok
}

// checkReach is nil where hpcq's own client should try. A link that was handed off stays so, since finding out
// again could cost a connection and a jump host's prompts.
func (l *Link) checkReach(ctx context.Context, s settings) error {
	if earlier := l.handedOff.Load(); earlier != nil {
		return earlier
	}
	return s.beyondUs(ctx)
}

// handOffIn finds a reason to hand off in the error of a handshake, or is nil.
func (s settings) handOffIn(err error) error {
	if mismatch, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok {
		return s.handOff("hpcq and the server share no algorithm for " + mismatch.What)
	}
	if isHandOff(err) {
		return err
	}
	return nil
}

func (l *Link) handOver(ctx context.Context, cause *handOffError) (shell.Stream, error) {
	if _, err := exec.LookPath("ssh"); err != nil {
		return nil, final(fmt.Errorf("%w; that needs OpenSSH's ssh, so install it", cause))
	}
	l.handedOff.Store(cause)
	system := &System{command: plainSSH, destination: l.destination, configFile: l.configFile, ask: l.ask}
	system.silentMaster = *l.silentMaster.Load()
	return system.Open(ctx)
}

// HandedOff says why the system's ssh makes the connection, and is empty where it does not.
func (l *Link) HandedOff() string {
	if cause := l.handedOff.Load(); cause != nil {
		return cause.Error()
	}
	return ""
}
