package sshlink

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

// Ask puts a question to the user.
type Ask = func(context.Context, model.Prompt) (string, error)

// Link logs in with hpcq's own SSH client, and hands what is beyond that to the system's ssh.
type Link struct {
	destination, configFile string
	ask                     Ask
	handedOff               atomic.Pointer[handOffError]
	silentMaster            atomic.Pointer[string] // the socket of one that did not answer in this login
	hasWorked               atomic.Bool
	cutsLeft                atomic.Int32 // of cutLoginsForgiven
}

// New does not connect yet. ask may be nil, where there is nobody to ask.
func New(destination, configFile string, ask Ask) *Link {
	return &Link{destination: destination, configFile: configFile, ask: ask}
}

// final marks an error after which hpcq must not log in again unasked.
func final(err error) error { return &shell.LinkError{Err: err, Final: true} }

// refusal is final, for a login that may work later as it is.
func refusal(err error) error { return &shell.LinkError{Err: err, Final: true, MayPass: true} }

// Open implements shell.Link.
func (l *Link) Open(ctx context.Context) (shell.Stream, error) {
	l.silentMaster.Store(new(""))
	stream, err := l.open(ctx)
	if cause, ok := errors.AsType[*handOffError](err); ok {
		return l.handOver(ctx, cause)
	}
	if link, ok := errors.AsType[*shell.LinkError](err); ok {
		return nil, link
	}
	if err != nil {
		return nil, &shell.LinkError{Err: err}
	}
	l.hasWorked.Store(true)
	l.cutsLeft.Store(cutLoginsForgiven)
	return stream, nil
}

func (l *Link) open(ctx context.Context) (shell.Stream, error) {
	s, err := resolve(ctx, l.destination, l.configFile)
	if err != nil {
		return nil, final(err)
	}
	stream, masterErr := l.masterOf(s).startShell(ctx)
	if masterErr == nil {
		return stream, nil
	}
	client, err := l.loginBeside(ctx, masterErr, s, s.get("proxyjump"), 0)
	if err != nil {
		return nil, err
	}
	return startShell(client, s.environment())
}

// loginBeside passes over a master that was of no use, as ssh does. Any prompt or failure says why.
func (l *Link) loginBeside(
	ctx context.Context, masterErr error, s settings, jumps string, depth int,
) (*ssh.Client, error) {
	if errors.Is(masterErr, errNoMaster) {
		return l.login(ctx, s, jumps, depth)
	}
	if errors.Is(masterErr, errMasterSilent) {
		l.silentMaster.Store(new(s.get("controlpath")))
	}
	ctx = shell.WithNotice(ctx, "This is a separate login, since "+masterErr.Error()+".")
	client, err := l.login(ctx, s, jumps, depth)
	if err != nil {
		return nil, explained(masterErr.Error()+", and a separate login failed", err)
	}
	return client, nil
}

// explained puts words before an error, and keeps what it says about trying again.
func explained(words string, err error) error {
	var failure shell.LinkError
	if link, ok := errors.AsType[*shell.LinkError](err); ok {
		failure = *link
	}
	failure.Err = fmt.Errorf("%s: %w", words, err)
	return &failure
}

func isExplained(err error) bool {
	_, ok := errors.AsType[*shell.LinkError](err)
	return ok
}

// For each exchange with the server. The time that the user takes to answer does not count.
const handshakeDeadline = 30 * time.Second

func (l *Link) login(ctx context.Context, s settings, jumps string, depth int) (*ssh.Client, error) {
	if err := l.checkReach(ctx, s); err != nil {
		return nil, err
	}
	conn, err := l.dial(ctx, s, jumps, depth)
	if err != nil {
		return nil, err
	}
	hangUp := func() { _ = conn.Close() }
	stopWatching := context.AfterFunc(ctx, hangUp)
	defer stopWatching()
	var timedOut atomic.Bool
	timer := time.AfterFunc(handshakeDeadline, func() {
		timedOut.Store(true)
		hangUp()
	})
	defer timer.Stop()
	watched := &watchedConn{Conn: conn}
	ask := func(prompt model.Prompt) (string, error) {
		if l.ask == nil || s.is("batchmode", "yes") {
			return "", errors.New("there is no terminal to ask on")
		}
		timer.Stop()
		defer timer.Reset(handshakeDeadline)
		prompt.Host = s.account()
		prompt.Notice = shell.AfterNotices(ctx, prompt.Notice)
		return watched.await(func() (string, error) { return l.ask(ctx, prompt) })
	}
	auth := &authenticator{settings: s, ask: ask}
	defer auth.close()
	hostKeys := newHostKeyChecker(s, ask)
	hostKeyAlgorithms, err := hostKeys.algorithms(ctx)
	if err != nil {
		hangUp()
		return nil, err
	}
	established, channels, requests, err := ssh.NewClientConn(watched, s.address(), &ssh.ClientConfig{
		Config:            s.transport(),
		User:              s.get("user"),
		AuthCallback:      auth.next,
		BannerCallback:    auth.banner,
		HostKeyAlgorithms: hostKeyAlgorithms,
		HostKeyCallback:   hostKeys.check,
	})
	if err == nil {
		return ssh.NewClient(established, channels, requests), nil
	}
	hangUp()
	if cause := s.handOffIn(err); cause != nil {
		return nil, cause
	}
	if ctx.Err() == nil && watched.answerCameLate(auth, err) {
		return nil, shell.ErrLateAnswer
	}
	if watched.wasCutInLogin(auth, err) {
		return nil, l.cutInLogin(s)
	}
	if isExplained(err) {
		return nil, err
	}
	if auth.begun {
		return nil, auth.refused(err)
	}
	if proxy, ok := conn.(proxyConn); ok && proxy.LastWords() != "" {
		return nil, fmt.Errorf("the ProxyCommand failed: %s", proxy.LastWords())
	}
	return nil, l.failureBeforeLogin(s.address(), watched, timedOut.Load(), err)
}
