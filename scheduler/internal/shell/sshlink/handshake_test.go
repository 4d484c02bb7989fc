package sshlink

import (
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/crypto/ssh"

	"hpcq/internal/sshtest"
	"hpcq/scheduler/internal/shell"
)

func TestOnlyAPortThatHasNeverWorkedIsDoubted(t *testing.T) {
	server := sshtest.Start(t, &ssh.ServerConfig{NoClientAuth: true})
	link := New(server.Destination, "", nil)
	server.Unreachable.Store(true)
	_, err := link.Open(t.Context())
	expect(t, err, "was lost before the login; check the port")

	server.Unreachable.Store(false)
	stream, err := link.Open(t.Context())
	must(t, err)
	must(t, stream.Close())
	server.Unreachable.Store(true)
	_, err = link.Open(t.Context())
	expect(t, err, "was lost before the login; check your network")
}

func TestAServerIsKnownByItsGreeting(t *testing.T) {
	for said, want := range map[string]string{
		"HTTP/1.1 400 Bad Request\r\n": "did not answer as an SSH server",
		"Hello\r\nSSH-2.0-x\r\n":       "was lost before the login; check your network",
	} {
		near, far := net.Pipe()
		go func() {
			_, _ = io.Copy(far, strings.NewReader(said))
			_ = far.Close()
		}()
		conn := &watchedConn{Conn: near}
		_, err := io.ReadAll(conn)
		must(t, err)
		expect(t, new(Link).failureBeforeLogin("host:22", conn, false, io.EOF), want)
	}
}

func TestAReconnectionThatIsCutInTheLoginIsTriedAgainAFewTimes(t *testing.T) {
	var cutting atomic.Pointer[sshtest.Server]
	cut := func(ssh.ConnMetadata, ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
		cutting.Load().Drop()
		return nil, errWrong
	}
	var letsIn atomic.Bool
	server := sshtest.Start(t, &ssh.ServerConfig{
		NoClientAuth: true,
		NoClientAuthCallback: func(ssh.ConnMetadata) (*ssh.Permissions, error) {
			if letsIn.Load() {
				return nil, nil
			}
			return nil, errWrong
		},
		KeyboardInteractiveCallback: cut,
	})
	cutting.Store(server)
	link := New(server.Destination, "", nil)
	_, err := link.Open(t.Context())
	expectRefusal(t, err, true)

	letsIn.Store(true)
	stream, err := link.Open(t.Context())
	must(t, err)
	must(t, stream.Close())
	letsIn.Store(false)
	for range cutLoginsForgiven {
		_, err = link.Open(t.Context())
		if failure, ok := errors.AsType[*shell.LinkError](err); !ok || failure.Final {
			t.Fatalf("got %#v, want a failure that may be tried again", err)
		}
	}
	_, err = link.Open(t.Context())
	expectRefusal(t, err, true)
}
