package sshlink

import (
	"cmp"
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

	begun         bool
	notice        string // the server's banner, shown with the next prompt
	allowed       []string
	factorsPassed int
	triedEarlier  int   // methods that had failed before the last factor was passed
	answered      bool  // the user has typed something for the current factor
	promptErr     error // why a prompt gave nothing to send to the server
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

func (a *authenticator) prompt(text string, secret bool) (string, error) {
	prompt := model.Prompt{Notice: strings.TrimSpace(a.notice), Text: strings.TrimSpace(text), Secret: secret}
	a.notice = ""
	answer, err := a.ask(prompt)
	if err != nil {
		a.promptErr = fmt.Errorf("the login asks %q, and %w", prompt.Text, err)
	}
	return answer, err
}

const defaultMethods = "publickey,keyboard-interactive,password"

// methodSwitches names the setting that turns each method off.
var methodSwitches = map[string]string{
	"publickey":            "pubkeyauthentication",
	"keyboard-interactive": "kbdinteractiveauthentication",
	"password":             "passwordauthentication",
}

func (a *authenticator) next(state *ssh.ClientAuthContext) (ssh.AuthMethod, error) {
	a.begun = true
	a.allowed = state.AllowedMethods
	if len(state.PartialSuccessMethods) > a.factorsPassed {
		a.factorsPassed = len(state.PartialSuccessMethods)
		a.triedEarlier = len(state.TriedMethods)
		a.answered = false
	}
	if a.answered || a.promptErr != nil {
		return nil, a.refused(nil)
	}
	preferred := cmp.Or(a.settings.get("preferredauthentications"), defaultMethods)
	for method := range strings.SplitSeq(preferred, ",") {
		allowed := slices.Contains(a.allowed, method)
		tried := slices.Contains(state.TriedMethods[a.triedEarlier:], method)
		switchedOff := a.settings.is(methodSwitches[method], "no", "false")
		if !allowed || tried || switchedOff {
			continue
		}
		switch method {
		case "publickey":
			return ssh.PublicKeys(a.keys()...), nil
		case "keyboard-interactive":
			return ssh.KeyboardInteractive(a.challenge), nil
		case "password":
			return ssh.PasswordCallback(a.password), nil
		}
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
	const noRetry = "hpcq does not try again by itself"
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
	case cause != nil:
		return refusal(fmt.Errorf("%s broke off: %w", login, cause))
	}
	advice := "check the user name and key with ssh"
	if a.systemOnly || slices.ContainsFunc(a.allowed, needsOpenSSH) {
		advice = "for Kerberos or a hardware key, pass --ssh-command"
	}
	methods := strings.Join(a.allowed, ", ")
	return refusal(fmt.Errorf("%s was refused (the server takes %s); %s", login, methods, advice))
}

func needsOpenSSH(method string) bool {
	return strings.HasPrefix(method, "gssapi") || method == "hostbased"
}
