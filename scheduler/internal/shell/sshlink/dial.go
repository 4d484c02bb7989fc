package sshlink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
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
		return l.jump(ctx, s, s.expandCommand(jumps), depth)
	}
	if command := s.get("proxycommand"); command != "" {
		usersShell := cmp.Or(os.Getenv("SHELL"), "sh")
		pipe, err := shell.StartPipe(exec.Command(usersShell, "-c", "exec "+s.expandCommand(command)))
		return proxyConn{pipe}, err
	}
	return dialDirectly(ctx, s)
}

func dialDirectly(ctx context.Context, s settings) (net.Conn, error) {
	conn, err := dialRepeatedly(ctx, s)
	if _, unknown := errors.AsType[*net.DNSError](err); unknown {
		// A static binary has DNS and /etc/hosts, and none of the system's other sources, such as mDNS or LDAP.
		if exec.CommandContext(ctx, "getent", "hosts", "--", s.get("hostname")).Run() == nil {
			return nil, s.handOff("only the system can find the address")
		}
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

var networkOfFamily = map[string]string{"inet": "tcp4", "inet6": "tcp6"}

func dialRepeatedly(ctx context.Context, s settings) (net.Conn, error) {
	dialer := net.Dialer{Timeout: s.connectTimeout()}
	network := cmp.Or(networkOfFamily[s.get("addressfamily")], "tcp")
	for attempt := 1; ; attempt++ {
		conn, err := dialer.DialContext(ctx, network, s.address())
		if err == nil || attempt >= s.number("connectionattempts") {
			return conn, err
		}
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(time.Second):
		}
	}
}

var errJumpsInACircle = errors.New("the jump hosts go round in a circle; check ProxyJump in the ssh config")

// lastHop splits a ProxyJump.
func lastHop(jumps string) (before, last string) {
	comma := strings.LastIndex(jumps, ",")
	return jumps[:max(comma, 0)], jumps[comma+1:]
}

// hopURL is a hop as a destination, in which a port needs that form. A user's name may have an @ of its own.
func hopURL(hop string) string {
	return "ssh://" + strings.Replace(strings.TrimPrefix(hop, "ssh://"), "@", "%40", max(strings.Count(hop, "@")-1, 0))
}

// jump reaches s from the last hop, and that from the ones before it.
func (l *Link) jump(ctx context.Context, s settings, jumps string, depth int) (net.Conn, error) {
	if depth == maxJumps {
		return nil, final(errJumpsInACircle)
	}
	before, last := lastHop(jumps)
	hop, err := resolve(ctx, hopURL(last), l.configFile)
	if err != nil {
		return nil, final(fmt.Errorf("jump host %s: %w", last, err))
	}
	through, masterErr := l.masterOf(hop).dial(ctx, s.address())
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
