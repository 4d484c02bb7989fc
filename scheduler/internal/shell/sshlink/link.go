package sshlink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

// Ask puts a question to the user.
type Ask = func(context.Context, model.Prompt) (string, error)

// Link logs in with hpcq's own SSH client.
type Link struct {
	destination, configFile string
	ask                     Ask
}

// New does not connect yet. ask may be nil, where there is nobody to ask.
func New(destination, configFile string, ask Ask) *Link { return &Link{destination, configFile, ask} }

// final marks an error after which hpcq must not log in again unasked.
func final(err error) error { return &shell.LinkError{Err: err, Final: true} }

// Open implements shell.Link.
func (l *Link) Open(ctx context.Context) (shell.Stream, error) {
	stream, err := l.open(ctx)
	if link, ok := errors.AsType[*shell.LinkError](err); ok {
		return nil, link
	}
	if err != nil {
		return nil, &shell.LinkError{Err: err}
	}
	return stream, nil
}

func (l *Link) open(ctx context.Context) (*stream, error) {
	s, err := resolve(ctx, l.destination, l.configFile)
	if err != nil {
		return nil, final(err)
	}
	// A master that is gone, or has no session to spare, is passed over as ssh would.
	if client := joinMaster(s.get("controlpath")); client != nil {
		if stream, err := startShell(client); err == nil {
			return stream, nil
		}
	}
	client, err := l.login(ctx, s, s.get("proxyjump"), 0)
	if err != nil {
		return nil, err
	}
	return startShell(client)
}

func joinMaster(path string) *ssh.Client {
	if path == "" {
		return nil
	}
	socket, err := net.Dial("unix", path)
	if err != nil {
		return nil
	}
	timer := time.AfterFunc(5*time.Second, func() { _ = socket.Close() })
	defer timer.Stop()
	conn, channels, requests, err := ssh.NewControlClientConn(socket)
	if err != nil {
		_ = socket.Close()
		return nil
	}
	return ssh.NewClient(conn, channels, requests)
}

const (
	maxJumps = 8
	// For each exchange with the server. The time that the user takes to answer does not count.
	handshakeDeadline = 30 * time.Second
)

func (l *Link) login(ctx context.Context, s settings, jumps string, depth int) (*ssh.Client, error) {
	conn, err := l.dial(ctx, s, jumps, depth)
	if err != nil {
		return nil, err
	}
	hangUp := func() { _ = conn.Close() }
	defer context.AfterFunc(ctx, hangUp)()
	timer := time.AfterFunc(handshakeDeadline, hangUp)
	defer timer.Stop()
	ask := func(prompt model.Prompt) (string, error) {
		if l.ask == nil || s.is("batchmode", "yes") {
			return "", errors.New("there is no terminal to ask on")
		}
		timer.Stop()
		defer timer.Reset(handshakeDeadline)
		prompt.Host = s.get("user") + "@" + s.get("hostname")
		return l.ask(ctx, prompt)
	}
	auth := &authenticator{settings: s, ask: ask}
	defer auth.close()
	config := &ssh.ClientConfig{User: s.get("user"), AuthCallback: auth.next, BannerCallback: auth.banner}
	address, err := checkHostKeys(config, s, ask)
	if err != nil {
		hangUp()
		return nil, err
	}
	established, channels, requests, err := ssh.NewClientConn(conn, address, config)
	if err == nil {
		return ssh.NewClient(established, channels, requests), nil
	}
	hangUp()
	if _, explained := errors.AsType[*shell.LinkError](err); explained {
		return nil, err
	}
	if auth.begun {
		return nil, auth.refused(err)
	}
	if proxy, ok := conn.(proxyConn); ok && proxy.LastWords() != "" {
		return nil, fmt.Errorf("the ProxyCommand failed: %s", proxy.LastWords())
	}
	return nil, fmt.Errorf("%s did not answer as an SSH server (%w); check the port, or try again", s.address(), err)
}

func (l *Link) dial(ctx context.Context, s settings, jumps string, depth int) (net.Conn, error) {
	switch {
	case jumps != "" && depth == maxJumps:
		return nil, final(errors.New("the jump hosts go round in a circle; check ProxyJump in the ssh config"))
	case jumps != "":
		return l.jump(ctx, s, strings.Split(jumps, ","), depth)
	case s.get("proxycommand") != "":
		pipe, err := shell.StartPipe(exec.Command("sh", "-c", "exec "+s.expand(s.get("proxycommand"))))
		return proxyConn{pipe}, err
	}
	conn, err := (&net.Dialer{Timeout: s.connectTimeout()}).DialContext(ctx, "tcp", s.address())
	if _, unknown := errors.AsType[*net.DNSError](err); unknown {
		return nil, fmt.Errorf("cannot find the host %s; check its name, your network and any VPN", s.get("hostname"))
	}
	if errors.Is(err, syscall.ECONNREFUSED) {
		return nil, fmt.Errorf("%s refused the connection: nothing listens there; check the host and port", s.address())
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach %s (%w); check your network and any VPN", s.address(), err)
	}
	return conn, nil
}

// jump reaches s from the last hop, and that from the ones before it.
func (l *Link) jump(ctx context.Context, s settings, hops []string, depth int) (net.Conn, error) {
	last, before := hops[len(hops)-1], hops[:len(hops)-1]
	hop, err := resolve(ctx, "ssh://"+strings.TrimPrefix(last, "ssh://"), l.configFile)
	if err != nil {
		return nil, final(fmt.Errorf("jump host %s: %w", last, err))
	}
	client := joinMaster(hop.get("controlpath"))
	if client == nil {
		if client, err = l.login(ctx, hop, cmp.Or(strings.Join(before, ","), hop.get("proxyjump")), depth+1); err != nil {
			link, ok := errors.AsType[*shell.LinkError](err)
			return nil, &shell.LinkError{Err: fmt.Errorf("jump host %s: %w", last, err), Final: ok && link.Final}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, s.connectTimeout())
	defer cancel()
	conn, err := client.DialContext(ctx, "tcp", s.address())
	if err != nil {
		_ = client.Close()
		return nil, fmt.Errorf("jump host %s cannot reach %s: %w", last, s.address(), err)
	}
	return jumpConn{conn, client}, nil
}

// jumpConn takes its jump host's connection with it when it closes.
type jumpConn struct {
	net.Conn
	via *ssh.Client
}

func (c jumpConn) Close() error { return c.via.Close() }

// proxyConn is a ProxyCommand as a connection. The SSH client sets no deadlines.
type proxyConn struct{ *shell.Pipe }

func (proxyConn) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (proxyConn) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (proxyConn) SetDeadline(time.Time) error      { return errors.ErrUnsupported }
func (proxyConn) SetReadDeadline(time.Time) error  { return errors.ErrUnsupported }
func (proxyConn) SetWriteDeadline(time.Time) error { return errors.ErrUnsupported }
