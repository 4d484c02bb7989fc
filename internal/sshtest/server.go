// Package sshtest is an SSH server on loopback, for tests.
package sshtest

import (
	"cmp"
	"crypto/ed25519"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
)

// Host is what a server gives those who log in.
type Host struct {
	Home        string   // holds known_hosts and the login profile, and the user's key if it is named "key"
	Path        string   // PATH, once the profile has run
	Env         []string // the rest of a session's environment
	MaxSessions int      // on one connection; zero means 1
}

// Server runs commands as the test's own user.
type Server struct {
	Destination string // for -H
	KnownHosts  string // the file, which lists the server at first
	Name        string // the server as known_hosts writes it
	HostKey     ssh.PublicKey

	Connections, Logins, Sessions atomic.Int32 // how many there have been
	// While Unreachable is set, the server hangs up on whoever connects.
	Unreachable atomic.Bool
	// BytesPerSecond slows down what the server sends, unless it is zero.
	BytesPerSecond atomic.Int64
	BytesSent      atomic.Int64

	host  Host
	port  string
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
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("SHELL", "/bin/sh")
	t.Setenv("SSH_AUTH_SOCK", "")
	t.Setenv("PATH", home+":"+os.Getenv("PATH"))
	s := Listen(t, config, Host{Home: home, Path: os.Getenv("PATH"), Env: os.Environ()})
	s.WriteSSH(t, home, settings...)
	return s
}

// Listen starts a server and leaves the test's environment alone, so that tests can run side by side.
func Listen(t testing.TB, config *ssh.ServerConfig, host Host) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	_, key := NewKey(t)
	config.AddHostKey(key)
	host.MaxSessions = cmp.Or(host.MaxSessions, 1)
	s := &Server{
		Destination: "cluster", KnownHosts: filepath.Join(host.Home, "known_hosts"), Name: "[127.0.0.1]:" + port,
		HostKey: key.PublicKey(), host: host, port: port,
	}
	entry := s.Name + " " + string(ssh.MarshalAuthorizedKey(s.HostKey))
	must(t, os.WriteFile(s.KnownHosts, []byte(entry), 0o600))
	// A login shell may reset PATH, and prints before any command does.
	profile := "echo 'Quota: 81% used'; PATH='" + host.Path + "'\n"
	must(t, os.WriteFile(filepath.Join(host.Home, ".profile"), []byte(profile), 0o600))
	t.Cleanup(func() {
		_ = listener.Close()
		s.Drop()
	})
	go s.accept(listener, config)
	return s
}

// Address is the lines of an ssh config that lead to the server.
func (s *Server) Address() []string {
	return []string{"hostname 127.0.0.1", "port " + s.port, "user tester"}
}

// WriteSSH puts an ssh in the folder that prints the server's settings after the given ones, as ssh -G would.
func (s *Server) WriteSSH(t testing.TB, folder string, settings ...string) {
	t.Helper()
	settings = append(settings, s.Address()...)
	settings = append(settings, "userknownhostsfile "+s.KnownHosts, "identityfile "+filepath.Join(s.host.Home, "key"))
	stub := "#!/bin/sh\ncat <<'END'\n" + strings.Join(settings, "\n") + "\nEND\n"
	// A child that another test forked now would hold the file open for writing, and then it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	must(t, os.WriteFile(filepath.Join(folder, "ssh"), []byte(stub), 0o700))
}

func (s *Server) accept(listener net.Listener, config *ssh.ServerConfig) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		s.Connections.Add(1)
		if s.Unreachable.Load() {
			_ = conn.Close()
			continue
		}
		s.mu.Lock()
		s.conns = append(s.conns, conn)
		s.mu.Unlock()
		go s.serve(slowConn{conn, s}, config)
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

// slowConn takes as long over each write as a link of that speed would.
type slowConn struct {
	net.Conn
	server *Server
}

func (c slowConn) Write(data []byte) (int, error) {
	if speed := c.server.BytesPerSecond.Load(); speed > 0 {
		time.Sleep(time.Duration(len(data)) * time.Second / time.Duration(speed))
	}
	c.server.BytesSent.Add(int64(len(data)))
	return c.Conn.Write(data)
}
