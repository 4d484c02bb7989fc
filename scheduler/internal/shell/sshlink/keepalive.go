package sshlink

import (
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

const keepAliveEvery = 15 * time.Second

// keepAlive closes a connection that has stopped answering, as after a laptop's sleep. The answer queues behind any
// output, so it is waited for while that is being delivered.
// It is only for hpcq's own connection: a ControlMaster is never a client here.
func keepAlive(conn ssh.Conn, delivered *atomic.Bool) {
	closed := make(chan struct{})
	go func() {
		_ = conn.Wait()
		close(closed)
	}()
	for {
		select {
		case <-closed:
			return
		case <-time.After(keepAliveEvery):
		}
		if !answers(conn, delivered) {
			_ = conn.Close()
			return
		}
	}
}

func answers(conn ssh.Conn, delivered *atomic.Bool) bool {
	answered := make(chan struct{})
	go func() {
		_, _, _ = conn.SendRequest("keepalive@openssh.com", true, nil)
		close(answered)
	}()
	for {
		delivered.Store(false)
		select {
		case <-answered:
			return true
		case <-time.After(2 * keepAliveEvery):
		}
		if !delivered.Load() {
			return false
		}
	}
}
