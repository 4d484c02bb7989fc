package sshlink

import (
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/crypto/ssh"
)

// muteConn answers no request.
type muteConn struct {
	ssh.Conn
	closed chan struct{}
}

func (c muteConn) Wait() error {
	<-c.closed
	return io.EOF
}

func (c muteConn) SendRequest(string, bool, []byte) (bool, []byte, error) {
	return false, nil, c.Wait()
}

func (c muteConn) Close() error {
	close(c.closed)
	return nil
}

func TestAnUnansweredKeepAliveDropsALinkOnlyOnceItStopsDelivering(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const busy = 10 * time.Minute
		conn, start := muteConn{closed: make(chan struct{})}, time.Now()
		var delivered atomic.Bool
		go keepAlive(conn, &delivered)
		go func() {
			for time.Since(start) < busy {
				time.Sleep(10 * time.Second)
				delivered.Store(true)
			}
		}()
		<-conn.closed
		if lasted := time.Since(start); lasted < busy || lasted > busy+time.Minute {
			t.Errorf("it was dropped after %s", lasted)
		}
	})
}
