package sshlink

import (
	"context"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"hpcq/internal/sshtest"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

var errWrong = errors.New("wrong")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// person gives its answers in turn, and notes what it was asked.
type person struct {
	answers []string
	asked   []string
}

func (u *person) ask(_ context.Context, prompt model.Prompt) (string, error) {
	question := prompt.Notice + " " + prompt.Text
	if prompt.Secret {
		question += " (hidden)"
	}
	u.asked = append(u.asked, strings.TrimSpace(question))
	if len(u.asked) > len(u.answers) {
		return "", errors.New("it was not answered")
	}
	return u.answers[len(u.asked)-1], nil
}

func connect(t *testing.T, server *sshtest.Server, ask Ask) (*shell.Remote, error) {
	remote := shell.NewRemote(New(server.Destination, "", ask), "")
	t.Cleanup(remote.Close)
	_, err := remote.Survey(t.Context(), shell.Survey{})
	return remote, err
}

func expect(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want one line with %q", err, words)
	}
}

// writeKnownHost replaces known_hosts with one entry for the server, after a prefix.
func writeKnownHost(t *testing.T, server *sshtest.Server, prefix string, key ssh.PublicKey) {
	t.Helper()
	text := prefix + server.Name + " " + string(ssh.MarshalAuthorizedKey(key))
	must(t, os.WriteFile(server.KnownHosts, []byte(text), 0o600))
}

func takesKey(key ssh.PublicKey, then error) func(ssh.ConnMetadata, ssh.PublicKey) (*ssh.Permissions, error) {
	return func(_ ssh.ConnMetadata, offered ssh.PublicKey) (*ssh.Permissions, error) {
		if !sameKey(offered, key) {
			return nil, errWrong
		}
		return nil, then
	}
}

func passwordThenCode(_ ssh.ConnMetadata, challenge ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
	password, errPassword := challenge("", "", []string{"Site password: "}, []bool{false})
	code, errCode := challenge("Duo", "Open the app.", []string{"Code: "}, []bool{true})
	if errPassword != nil || errCode != nil || password[0] != "secret" || code[0] != "123456" {
		return nil, errWrong
	}
	return nil, nil
}

func TestALockedKeyThenTwoRounds(t *testing.T) {
	private, key := sshtest.NewKey(t)
	second := &ssh.PartialSuccessError{Next: ssh.ServerAuthCallbacks{KeyboardInteractiveCallback: passwordThenCode}}
	server := sshtest.Start(t, &ssh.ServerConfig{PublicKeyCallback: takesKey(key.PublicKey(), second)})
	block, err := ssh.MarshalPrivateKeyWithPassphrase(private, "", []byte("open sesame"))
	must(t, errors.Join(err, os.WriteFile(os.Getenv("HOME")+"/key", pem.EncodeToMemory(block), 0o600)))

	u := &person{answers: []string{"open sesame", "secret", "123456"}}
	_, err = connect(t, server, u.ask)
	want := "Passphrase for " + os.Getenv("HOME") + "/key: (hidden)|Site password: (hidden)|Duo\nOpen the app. Code:"
	if got := strings.Join(u.asked, "|"); err != nil || got != want {
		t.Errorf("asked %q, %v; want %q", got, err, want)
	}
	u = &person{answers: []string{"wrong", "worse", "open sesame", "secret", "123456"}}
	_, err = connect(t, server, u.ask)
	if err != nil || !strings.HasPrefix(u.asked[1], "That passphrase does not unlock") {
		t.Errorf("after a mistake it asked %q, %v", u.asked, err)
	}
	_, err = connect(t, server, (&person{answers: []string{"wrong", "worse", "worst", "open sesame"}}).ask)
	expect(t, err, "does not unlock")
	_, err = connect(t, server, nil)
	expect(t, err, "no terminal")
}

func TestAWrongAnswerIsNeverRetriedUnasked(t *testing.T) {
	var tries atomic.Int32
	checkPassword := func(_ ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
		tries.Add(1)
		if string(password) != "secret" {
			return nil, errWrong
		}
		return nil, nil
	}
	server := sshtest.Start(t, &ssh.ServerConfig{PasswordCallback: checkPassword})
	u := &person{answers: []string{"wrong", "secret"}}
	remote, err := connect(t, server, u.ask)
	expect(t, err, "not accepted")
	expectRefusal(t, err, false)
	_, err = remote.Survey(t.Context(), shell.Survey{})
	if err == nil || tries.Load() != 1 || len(u.asked) != 1 {
		t.Fatalf("after %d tries and %d prompts: %v", tries.Load(), len(u.asked), err)
	}
	remote.Retry()
	_, err = remote.Survey(t.Context(), shell.Survey{})
	must(t, err)
}

func TestTheAgentsKeyIsOffered(t *testing.T) {
	private, key := sshtest.NewKey(t)
	server := sshtest.Start(t, &ssh.ServerConfig{PublicKeyCallback: takesKey(key.PublicKey(), nil)})
	_, err := connect(t, server, nil)
	expect(t, err, "was refused")
	expectRefusal(t, err, true)

	ring := agent.NewKeyring()
	listener, err := net.Listen("unix", t.TempDir()+"/a")
	must(t, errors.Join(err, ring.Add(agent.AddedKey{PrivateKey: private})))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_ = agent.ServeAgent(ring, conn)
		}
	}()
	t.Setenv("SSH_AUTH_SOCK", listener.Addr().String())
	_, err = connect(t, server, nil)
	must(t, err)
}

func TestAKeyThatOnlyOpenSSHCanReadIsHandedOffForGood(t *testing.T) {
	_, key := sshtest.NewKey(t)
	server := sshtest.Start(t, &ssh.ServerConfig{PublicKeyCallback: takesKey(key.PublicKey(), nil)})
	unreadable := pem.EncodeToMemory(&pem.Block{Type: "OPENSSH PRIVATE KEY", Bytes: []byte("sk")})
	must(t, os.WriteFile(os.Getenv("HOME")+"/key", unreadable, 0o600))
	link := New(server.Destination, "", nil)
	for range 2 {
		stream, err := link.Open(t.Context())
		must(t, err)
		must(t, stream.Close())
	}
	if why, own := link.HandedOff(), server.Connections.Load(); !strings.Contains(why, "IdentityFile") || own != 1 {
		t.Errorf("handed off %q, after %d connections of its own", why, own)
	}
}

func TestAnUnknownHostIsAskedAboutAndRemembered(t *testing.T) {
	server := sshtest.Start(t, &ssh.ServerConfig{NoClientAuth: true}, "hashknownhosts yes")
	must(t, os.Remove(server.KnownHosts))
	_, err := connect(t, server, nil)
	expect(t, err, "SHA256:")
	_, err = connect(t, server, (&person{answers: []string{"y"}}).ask)
	expect(t, err, `not "yes"`)
	_, err = connect(t, server, (&person{answers: []string{"yes"}}).ask)
	must(t, err)
	if _, err := connect(t, server, nil); err != nil {
		t.Errorf("the second time: %v", err)
	}
	if known, _ := os.ReadFile(server.KnownHosts); !strings.HasPrefix(string(known), "|1|") {
		t.Errorf("known_hosts holds %q", known)
	}
}

func TestStrictCheckingAsksNothing(t *testing.T) {
	server := sshtest.Start(t, &ssh.ServerConfig{NoClientAuth: true}, "stricthostkeychecking true")
	must(t, os.Remove(server.KnownHosts))
	_, err := connect(t, server, (&person{answers: []string{"yes"}}).ask)
	expect(t, err, "StrictHostKeyChecking")
}

func TestAChangedKeyIsRefusedWithoutAQuestion(t *testing.T) {
	server := sshtest.Start(t, &ssh.ServerConfig{NoClientAuth: true}, "stricthostkeychecking accept-new")
	_, other := sshtest.NewKey(t)
	writeKnownHost(t, server, "# a note\n", other.PublicKey())
	_, err := connect(t, server, (&person{answers: []string{"yes"}}).ask)
	expect(t, err, "remove line 2 of "+server.KnownHosts)
}

func TestAHostCertificateIsTrustedThroughItsAuthority(t *testing.T) {
	_, authority := sshtest.NewKey(t)
	_, key := sshtest.NewKey(t)
	certificate := &ssh.Certificate{
		Key:             key.PublicKey(),
		CertType:        ssh.HostCert,
		ValidPrincipals: []string{"127.0.0.1"},
		ValidBefore:     ssh.CertTimeInfinity,
	}
	must(t, certificate.SignCert(rand.Reader, authority))
	signer, err := ssh.NewCertSigner(certificate, key)
	must(t, err)
	config := &ssh.ServerConfig{NoClientAuth: true}
	config.AddHostKey(signer)
	server := sshtest.Start(t, config)
	writeKnownHost(t, server, "@cert-authority ", authority.PublicKey())
	_, err = connect(t, server, nil)
	must(t, err)
}

func TestDefaultsWithoutSSH(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for destination, want := range map[string]string{
		"bob@login":            "bob login:22",
		"ssh://bob@login:2200": "bob login:2200",
		"ssh://bob@[::1]:2200": "bob [::1]:2200",
	} {
		if s, err := resolve(t.Context(), destination, ""); err != nil || s.get("user")+" "+s.address() != want {
			t.Errorf("%s: got %v, %v", destination, s, err)
		}
	}
}
