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

	"hpcq/scheduler/internal/shell"
)

const maxJumps = 8

// dial reaches a host through its jump hosts, through its ProxyCommand, or directly. depth counts the jumps so far.
func (l *Link) dial(ctx context.Context, s settings, jumps string, depth int) (net.Conn, error) {
	if jumps != "" {
		return l.jump(ctx, s, strings.Split(jumps, ","), depth)
	}
	if command := s.get("proxycommand"); command != "" {
		pipe, err := shell.StartPipe(exec.Command("sh", "-c", "exec "+s.expand(command)))
		return proxyConn{pipe}, err
	}
	return dialDirectly(ctx, s)
}

func dialDirectly(ctx context.Context, s settings) (net.Conn, error) {
	dialer := net.Dialer{Timeout: s.connectTimeout()}
	conn, err := dialer.DialContext(ctx, "tcp", s.address())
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
	if depth == maxJumps {
		return nil, final(errors.New("the jump hosts go round in a circle; check ProxyJump in the ssh config"))
	}
	last := hops[len(hops)-1]
	before := strings.Join(hops[:len(hops)-1], ",")
	hop, err := resolve(ctx, "ssh://"+strings.TrimPrefix(last, "ssh://"), l.configFile)
	if err != nil {
		return nil, final(fmt.Errorf("jump host %s: %w", last, err))
	}
	through, masterErr := masterOf(hop).dial(ctx, s.address())
	if masterErr == nil {
		return through, nil
	}
	if errors.Is(masterErr, errNotForwarded) {
		return nil, fmt.Errorf("jump host %s cannot reach %s: %w", last, s.address(), masterErr)
	}
	client, err := l.loginBeside(ctx, masterErr, hop, cmp.Or(before, hop.get("proxyjump")), depth+1)
	if err != nil {
		return nil, explained("jump host "+last, err)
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
