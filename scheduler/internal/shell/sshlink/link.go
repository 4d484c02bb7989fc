package sshlink

import (
	"context"
	"errors"
	"fmt"
	"net"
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

// refusal is final, for a login that may work later as it is.
func refusal(err error) error { return &shell.LinkError{Err: err, Final: true, MayPass: true} }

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

// For each exchange with the server. The time that the user takes to answer does not count.
const handshakeDeadline = 30 * time.Second

func (l *Link) login(ctx context.Context, s settings, jumps string, depth int) (*ssh.Client, error) {
	conn, err := l.dial(ctx, s, jumps, depth)
	if err != nil {
		return nil, err
	}
	hangUp := func() { _ = conn.Close() }
	stopWatching := context.AfterFunc(ctx, hangUp)
	defer stopWatching()
	timer := time.AfterFunc(handshakeDeadline, hangUp)
	defer timer.Stop()
	ask := func(prompt model.Prompt) (string, error) {
		if l.ask == nil || s.is("batchmode", "yes") {
			return "", errors.New("there is no terminal to ask on")
		}
		timer.Stop()
		defer timer.Reset(handshakeDeadline)
		prompt.Host = s.account()
		return l.ask(ctx, prompt)
	}
	auth := &authenticator{settings: s, ask: ask}
	defer auth.close()
	hostKeys, err := newHostKeyChecker(s, ask)
	if err != nil {
		hangUp()
		return nil, err
	}
	established, channels, requests, err := ssh.NewClientConn(conn, hostKeys.address, &ssh.ClientConfig{
		User:              s.get("user"),
		AuthCallback:      auth.next,
		BannerCallback:    auth.banner,
		HostKeyAlgorithms: hostKeys.algorithms(),
		HostKeyCallback:   hostKeys.check,
	})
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
