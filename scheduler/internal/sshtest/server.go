// Package sshtest is an SSH server on loopback, for tests.
package sshtest

import (
	"crypto/ed25519"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"golang.org/x/crypto/ssh"
)

// Server runs commands as the test's own user. Like sshd with MaxSessions 1, it allows a connection one session.
type Server struct {
	Destination string // for -H
	KnownHosts  string // the file, which lists the server at first
	Name        string // the server as known_hosts writes it
	Logins      atomic.Int32

	mu    sync.Mutex
	conns []net.Conn
}

// NewKey makes a key pair.
func NewKey(t testing.TB) (ed25519.PrivateKey, ssh.Signer) {
	t.Helper()
	_, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	signer, err := ssh.NewSignerFromKey(private)
	must(t, err)
	return private, signer
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Start gives the test a home folder of its own, and an ssh that knows no host but this one, with any more settings.
func Start(t *testing.T, config *ssh.ServerConfig, settings ...string) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	_, key := NewKey(t)
	config.AddHostKey(key)
	home := t.TempDir()
	s := &Server{Destination: "cluster", KnownHosts: filepath.Join(home, "known_hosts"), Name: "[127.0.0.1]:" + port}
	entry := s.Name + " " + string(ssh.MarshalAuthorizedKey(key.PublicKey()))
	must(t, os.WriteFile(s.KnownHosts, []byte(entry), 0o600))
	moveHome(t, home, append(settings,
		"hostname 127.0.0.1",
		"port "+port,
		"user tester",
		"userknownhostsfile "+s.KnownHosts,
		"identityfile ~/key",
	))
	t.Cleanup(func() {
		_ = listener.Close()
		s.Drop()
	})
	go s.accept(listener, config)
	return s
}

// moveHome makes a folder the test's home, and puts an ssh in it that prints the settings, as ssh -G would.
func moveHome(t *testing.T, home string, settings []string) {
	t.Helper()
	stub := "#!/bin/sh\ncat <<'END'\n" + strings.Join(settings, "\n") + "\nEND\n"
	must(t, os.WriteFile(filepath.Join(home, "ssh"), []byte(stub), 0o700))
	t.Setenv("HOME", home)
	t.Setenv("SHELL", "/bin/sh")
	t.Setenv("SSH_AUTH_SOCK", "")
	t.Setenv("PATH", home+":"+os.Getenv("PATH"))
	// A login shell may reset PATH, and prints before any command does.
	profile := "echo 'Quota: 81% used'; PATH='" + os.Getenv("PATH") + "'\n"
	must(t, os.WriteFile(filepath.Join(home, ".profile"), []byte(profile), 0o600))
}

func (s *Server) accept(listener net.Listener, config *ssh.ServerConfig) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		s.mu.Lock()
		s.conns = append(s.conns, conn)
		s.mu.Unlock()
		go s.serve(conn, config)
	}
}

// Drop cuts every connection.
func (s *Server) Drop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.conns {
		_ = conn.Close()
	}
}

func (s *Server) serve(conn net.Conn, config *ssh.ServerConfig) {
	_, channels, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	s.Logins.Add(1)
	go ssh.DiscardRequests(requests)
	used := false
	for offered := range channels {
		if used {
			_ = offered.Reject(ssh.Prohibited, "one session only")
			continue
		}
		if channel, requests, err := offered.Accept(); err == nil {
			used = true
			go session(channel, requests)
		}
	}
}

func session(channel ssh.Channel, requests <-chan *ssh.Request) {
	defer func() { _ = channel.Close() }()
	request := <-requests
	if request == nil {
		return
	}
	var payload struct{ Command string }
	if err := ssh.Unmarshal(request.Payload, &payload); err != nil {
		return
	}
	if err := request.Reply(true, nil); err != nil {
		return
	}
	process := exec.Command("/bin/sh", "-c", "echo Welcome; "+payload.Command)
	process.Stdout = channel
	process.Stderr = channel.Stderr()
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdin, _ := process.StdinPipe()
	go func() {
		_, _ = io.Copy(stdin, channel)
		_ = stdin.Close()
	}()
	_ = process.Run()
}
