package sshlink

import (
	"context"
	"slices"
	"testing"
	"time"

	"hpcq/parse/model"
)

func TestAHandedOffPromptNamesItsHostOnce(t *testing.T) {
	const destination = "me@login"
	for text, want := range map[string]model.Prompt{
		"(me@alias) Password: ":       {Host: destination, Text: "Password:"},
		"(me@login) Duo\n\nPasscode:": {Host: destination, Notice: "Duo", Text: "Passcode:"},
		"me@login's password: ":       {Host: destination, Text: "password:"},
		"(you@gate) Code: ":           {Host: "you@gate", Text: "Code:"},
		"(or a token) Code: ":         {Host: destination, Text: "(or a token) Code:"},
		// A server's question goes to the server, whatever it looks like.
		"(me@login) Enter passphrase for key 'k': ": {Host: destination, Text: "Enter passphrase for key 'k':"},
	} {
		var got model.Prompt
		relay := promptRelay{
			config:   settings{"user": {"me"}, "hostname": {"login"}, "hostkeyalias": {"alias"}},
			deadline: time.NewTimer(time.Hour),
			ask: func(_ context.Context, prompt model.Prompt) (string, error) {
				got = prompt
				return "secret", nil
			},
		}
		relay.answer(t.Context(), question{Text: text})
		want.Secret = true
		if got != want || !relay.outcome().sentSecret {
			t.Errorf("%q: got %+v and %+v, want %+v", text, got, relay.outcome(), want)
		}
	}
}

func TestAHandOffDoesNotWaitAgainForASilentMaster(t *testing.T) {
	system := System{command: plainSSH, silentMaster: "/silent"}
	for socket, want := range map[string]bool{"/silent": true, "/another": false} {
		options, err := system.options(t.Context(), settings{"controlpath": {socket}})
		if err != nil || slices.Contains(options, "ControlPath=none") != want {
			t.Errorf("%s: got %q, %v", socket, options, err)
		}
	}
}
