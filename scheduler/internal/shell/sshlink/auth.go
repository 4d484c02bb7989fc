package sshlink

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"hpcq/parse/model"
)

// authenticator picks the next way to log in. It stops at the first wrong answer, since sites lock accounts.
type authenticator struct {
	settings settings
	ask      asker

	begun    bool
	notice   string // the server's banner, shown with the next prompt
	allowed  []string
	passed   int  // factors that the server has accepted
	failed   int  // methods that had failed before the last of those
	answered bool // the user has typed something for the current factor
	unasked  error
	// systemOnly is set where a key exists that only OpenSSH can use.
	systemOnly bool
	agent      io.Closer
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

func (a *authenticator) prompt(notice, text string, secret bool) (string, error) {
	notice, a.notice = strings.TrimSpace(a.notice+notice), ""
	answer, err := a.ask(model.Prompt{Notice: notice, Text: strings.TrimSpace(text), Secret: secret})
	if err != nil {
		a.unasked = fmt.Errorf("the login asks %q, and %w", strings.TrimSpace(text), err)
	}
	return answer, err
}

var methodSwitches = map[string]string{
	"publickey": "pubkeyauthentication", "keyboard-interactive": "kbdinteractiveauthentication", "password": "passwordauthentication",
}

func (a *authenticator) next(state *ssh.ClientAuthContext) (ssh.AuthMethod, error) {
	a.begun, a.allowed = true, state.AllowedMethods
	if len(state.PartialSuccessMethods) > a.passed {
		a.passed, a.failed, a.answered = len(state.PartialSuccessMethods), len(state.TriedMethods), false
	}
	if a.answered || a.unasked != nil {
		return nil, a.refused(nil)
	}
	for method := range strings.SplitSeq(cmp.Or(a.settings.get("preferredauthentications"), "publickey,keyboard-interactive,password"), ",") {
		if !slices.Contains(a.allowed, method) || slices.Contains(state.TriedMethods[a.failed:], method) || a.settings.is(methodSwitches[method], "no", "false") {
			continue
		}
		switch method {
		case "publickey":
			return ssh.PublicKeys(a.keys()...), nil
		case "keyboard-interactive":
			return ssh.KeyboardInteractive(a.challenge), nil
		case "password":
			return ssh.PasswordCallback(func() (string, error) {
				a.answered = true
				return a.prompt("", "Password:", true)
			}), nil
		}
	}
	return nil, a.refused(nil)
}

func (a *authenticator) challenge(name, instruction string, questions []string, echoes []bool) ([]string, error) {
	a.notice += strings.TrimSpace(name+"\n"+instruction) + "\n"
	answers := make([]string, len(questions))
	for i, question := range questions {
		var err error
		if answers[i], err = a.prompt("", question, !echoes[i]); err != nil {
			return nil, err
		}
		a.answered = true
	}
	return answers, nil
}

// refused explains a failed login. cause is the connection's own error, if it had one.
func (a *authenticator) refused(cause error) error {
	who := a.settings.get("user") + "@" + a.settings.get("hostname")
	switch {
	case a.unasked != nil:
		return final(a.unasked)
	case a.answered:
		return final(fmt.Errorf("the login as %s was refused: the answer was not accepted. hpcq does not try again by itself", who))
	case cause != nil:
		return final(fmt.Errorf("the login as %s broke off: %w", who, cause))
	}
	advice := "check the user name and key with ssh"
	if a.systemOnly || slices.ContainsFunc(a.allowed, func(method string) bool { return strings.HasPrefix(method, "gssapi") || method == "hostbased" }) {
		advice = "for Kerberos or a hardware key, pass --ssh-command"
	}
	return final(errors.New("the login as " + who + " was refused (the server takes " + strings.Join(a.allowed, ", ") + "); " + advice))
}
