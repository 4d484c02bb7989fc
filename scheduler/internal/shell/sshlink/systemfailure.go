package sshlink

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"hpcq/scheduler/internal/shell"
)

// Lines of ssh's that tell why it gave up. They need not be its last, which after a jump host says little.
var (
	lastingTrouble = regexp.MustCompile(`(?m)^.*(verification failed|revoked by file|Error checking host key|` +
		`Bad server host key|Unable to negotiate|[Bb]ad configuration option|ControlPath too long).*`)
	loginRefused = regexp.MustCompile(`(?m)^.*(Permission denied \(|authentication failures|Received disconnect).*`)
	hungUp       = regexp.MustCompile(`Connection closed|Connection reset|Broken pipe`)
	unusableKey  = regexp.MustCompile(`(?m)^(Load key "|identity_sign: |sign_and_send_pubkey: ).*`)
	offendingKey = regexp.MustCompile(`(?m)^Offending \S+ key in (.+):(\d+)\s*$`)
)

// failedLogin is all that is known of a login by the system's ssh that did not get in.
type failedLogin struct {
	config          settings
	said, lastWords string // on its stderr
	asked           dialogue
	asksUnseen      bool // it may have put questions without hpcq
}

func (f failedLogin) err() error {
	trouble, refused := lineOf(lastingTrouble, f.said), lineOf(loginRefused, f.said)
	err := cmp.Or(f.asked.unanswered, errors.New(f.explain(trouble, refused)))
	wasTurnedDown := refused != "" || f.asked.unanswered != nil
	switch {
	case trouble != "", wasTurnedDown && (f.asked.sentSecret || f.asksUnseen):
		return final(err)
	case wasTurnedDown:
		return refusal(err)
	case f.asked.answered && hungUp.MatchString(f.lastWords):
		return &shell.LinkError{Err: shell.ErrLateAnswer}
	case f.asked.sentSecret:
		return final(err)
	}
	return &shell.LinkError{Err: err}
}

func lineOf(pattern *regexp.Regexp, said string) string {
	return strings.TrimSpace(pattern.FindString(said))
}

func (f failedLogin) explain(trouble, refused string) string {
	old := offendingKey.FindStringSubmatch(f.said)
	switch {
	case trouble != "" && old != nil:
		return "a host key has changed, " + adviceOnChangedKey(placeOf(old[1], old[2]))
	case trouble != "" || refused == "":
		return strings.TrimSpace(cmp.Or(trouble, f.lastWords))
	}
	return fmt.Sprintf("the login was refused (%s); %s", strings.TrimSuffix(refused, "."), f.advice(refused))
}

func (f failedLogin) advice(refused string) string {
	unusable := lineOf(unusableKey, f.said)
	// A jump host has settings of its own.
	wouldTakeKey := strings.HasPrefix(refused, f.config.account()+": ") && strings.Contains(refused, "publickey")
	switch {
	case f.asked.sentSecret:
		return "check the password or code that you typed. " + noRetry
	case strings.Contains(refused, tooManyFailures):
		return tooManyKeys
	case unusable != "":
		return "ssh could not use a key (" + unusable + "); check its file and any passphrase"
	case f.asked.passphraseUnchecked:
		return "check the key's passphrase"
	case wouldTakeKey && f.config.keyTrouble() != "":
		return f.config.keyTrouble()
	case f.asksUnseen:
		return "check the user name, the key, and anything that you typed"
	}
	return checkTheKey
}
