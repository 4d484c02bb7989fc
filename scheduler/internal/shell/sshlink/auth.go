package sshlink

import (
	"fmt"
	"io"
	"strings"

	"golang.org/x/crypto/ssh"

	"hpcq/parse/model"
)

// authenticator picks the next way to log in. It stops at the first wrong answer, since sites lock accounts.
type authenticator struct {
	settings settings
	ask      asker

	begun         bool
	notice        string // the server's banner, shown with the next prompt
	allowed       []string
	factorsPassed int
	triedEarlier  int   // methods that had failed before the last factor was passed
	answered      bool  // the user has typed something for the current factor
	promptErr     error // why a prompt gave nothing to send to the server
	lastResort    error // a hand-off, for when no method is left
	keyring       keyring
	agent         io.Closer
}

func (a *authenticator) close() {
	if a.agent != nil {
		_ = a.agent.Close()
	}
}

func (a *authenticator) banner(text string) error {
	a.notice += text
	return nil
}

func (a *authenticator) prompt(text string, secret bool) (string, error) {
	prompt := model.Prompt{Notice: strings.TrimSpace(a.notice), Text: strings.TrimSpace(text), Secret: secret}
	a.notice = ""
	answer, err := a.ask(prompt)
	if err != nil {
		a.promptErr = unanswered(prompt, err)
	}
	return answer, err
}

func (a *authenticator) next(state *ssh.ClientAuthContext) (ssh.AuthMethod, error) {
	a.begun = true
	a.allowed = state.AllowedMethods
	if len(state.PartialSuccessMethods) > a.factorsPassed {
		a.factorsPassed = len(state.PartialSuccessMethods)
		a.triedEarlier = len(state.TriedMethods)
		a.answered = false
	}
	if method, err := a.afterUnusableKey(); method != nil || err != nil {
		return method, err
	}
	if a.answered || a.promptErr != nil {
		return nil, a.refused(nil)
	}
	if method, err := a.pick(state.TriedMethods[a.triedEarlier:]); method != nil || err != nil {
		return method, err
	}
	return nil, a.refused(nil)
}

func (a *authenticator) password() (string, error) {
	a.answered = true
	return a.prompt("Password:", true)
}

func (a *authenticator) challenge(name, instruction string, questions []string, echoes []bool) ([]string, error) {
	a.notice += strings.TrimSpace(name+"\n"+instruction) + "\n"
	answers := make([]string, len(questions))
	for i, question := range questions {
		answer, err := a.prompt(question, !echoes[i])
		if err != nil {
			return nil, err
		}
		answers[i] = answer
		a.answered = true
	}
	return answers, nil
}

// refused explains a failed login. cause is the connection's own error, if it had one.
func (a *authenticator) refused(cause error) error {
	login := "the login as " + a.settings.account()
	switch {
	case a.promptErr != nil && a.answered:
		return final(a.promptErr)
	case a.promptErr != nil:
		return refusal(a.promptErr)
	case a.answered && cause != nil:
		return final(fmt.Errorf("%s broke off after the answer (%w). %s", login, cause, noRetry))
	case a.answered:
		return final(fmt.Errorf("%s was refused: the answer was not accepted. %s", login, noRetry))
	case cause != nil && strings.Contains(cause.Error(), tooManyFailures):
		return refusal(fmt.Errorf("%s was refused: %s", login, tooManyKeys))
	case cause != nil:
		return refusal(fmt.Errorf("%s broke off: %w", login, cause))
	}
	methods := strings.Join(a.allowed, ", ")
	return refusal(fmt.Errorf("%s was refused (the server takes %s); %s", login, methods, a.adviceOnRefusal()))
}
