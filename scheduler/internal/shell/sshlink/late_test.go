package sshlink

import (
	"context"
	"encoding/pem"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"hpcq/internal/sshtest"
	"hpcq/parse/model"
)

// dawdler has the server hang up before the answers with the given numbers, which count from 0.
func dawdler(server *sshtest.Server, u *person, late ...int) Ask {
	return func(ctx context.Context, prompt model.Prompt) (string, error) {
		if slices.Contains(late, len(u.asked)) {
			server.Drop()
		}
		return u.ask(ctx, prompt)
	}
}

func TestEachKindOfLateAnswerStartsANewLogin(t *testing.T) {
	for name, tried := range map[string]struct {
		late    int
		answers []string
	}{
		"the host key":   {0, []string{"yes", "open sesame", "secret", "123456"}},
		"the passphrase": {1, []string{"yes", "open sesame", "open sesame", "secret", "123456"}},
		"the password":   {2, []string{"yes", "open sesame", "secret", "open sesame", "secret", "123456"}},
		"the code":       {3, []string{"yes", "open sesame", "secret", "0", "open sesame", "secret", "123456"}},
	} {
		t.Run(name, func(t *testing.T) {
			private, key := sshtest.NewKey(t)
			next := ssh.ServerAuthCallbacks{KeyboardInteractiveCallback: passwordThenCode}
			checkKey := takesKey(key.PublicKey(), &ssh.PartialSuccessError{Next: next})
			server := sshtest.Start(t, &ssh.ServerConfig{PublicKeyCallback: checkKey})
			block, err := ssh.MarshalPrivateKeyWithPassphrase(private, "", []byte("open sesame"))
			must(t, errors.Join(err, os.WriteFile(os.Getenv("HOME")+"/key", pem.EncodeToMemory(block), 0o600)))
			must(t, os.Remove(server.KnownHosts))

			u := &person{answers: tried.answers}
			_, err = connect(t, server, dawdler(server, u, tried.late))
			if err != nil || len(u.asked) != len(u.answers) || !strings.Contains(u.asked[tried.late+1], "a new login") {
				t.Errorf("asked %q, %v", u.asked, err)
			}
		})
	}
}

func TestLateAnswersAreNoRefusalAndHideNone(t *testing.T) {
	refuse := func(ssh.ConnMetadata, []byte) (*ssh.Permissions, error) { return nil, errWrong }
	server := sshtest.Start(t, &ssh.ServerConfig{PasswordCallback: refuse})
	_, err := connect(t, server, dawdler(server, &person{answers: []string{"a", "b", "c"}}, 0, 1, 2))
	expect(t, err, "gave up before")
	expectRefusal(t, err, true)

	_, err = connect(t, server, dawdler(server, &person{answers: []string{"late", "wrong"}}, 0))
	expect(t, err, "not accepted")
	expectRefusal(t, err, false)
}

func TestAServerThatHangsUpOnAWrongAnswerIsNotTriedAgain(t *testing.T) {
	refuse := func(ssh.ConnMetadata, []byte) (*ssh.Permissions, error) { return nil, errWrong }
	server := sshtest.Start(t, &ssh.ServerConfig{PasswordCallback: refuse, MaxAuthTries: 1})
	_, err := connect(t, server, (&person{answers: []string{"wrong", "wrong"}}).ask)
	expect(t, err, "does not try again")
	expectRefusal(t, err, false)
	if connections := server.Connections.Load(); connections != 1 {
		t.Errorf("%d connections", connections)
	}
}
