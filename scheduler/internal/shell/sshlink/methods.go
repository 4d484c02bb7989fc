package sshlink

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
)

const defaultMethods = "gssapi-with-mic,hostbased,publickey,keyboard-interactive,password"

func (s settings) methods() []string {
	return strings.Split(cmp.Or(s.get("preferredauthentications"), defaultMethods), ",")
}

// pick gives the first method that the server allows, the settings permit and that has not failed for this factor.
// It gives nil when there is none, and an error for one that only the system's ssh has.
func (a *authenticator) pick(tried []string) (ssh.AuthMethod, error) {
	s := a.settings
	for _, method := range s.methods() {
		if !slices.Contains(a.allowed, method) || slices.Contains(tried, method) || !s.permits(method) {
			continue
		}
		switch method {
		case "gssapi-with-mic":
			// Debian and Red Hat turn it on for every host, so that alone is no reason to hand off.
			a.lastResort = s.handOff("GSSAPIAuthentication is on, and the server takes Kerberos")
			if hasKerberosTicket() {
				return nil, a.lastResort
			}
		case "hostbased":
			return nil, s.handOff("HostbasedAuthentication is on, and the server takes it")
		case "publickey":
			return a.keyring.offer(s, a.keys()), nil
		case "keyboard-interactive":
			return ssh.KeyboardInteractive(a.challenge), nil
		case "password":
			return ssh.PasswordCallback(a.password), nil
		}
	}
	return nil, a.lastResort
}

// afterUnusableKey is the next step where the server would take a key that then did not sign. Both may be nil.
func (a *authenticator) afterUnusableKey() (ssh.AuthMethod, error) {
	if isHandOff(a.keyring.failure) {
		return nil, a.keyring.failure
	}
	if len(a.keyring.rest) == 0 {
		return nil, nil
	}
	return a.keyring.offer(a.settings, a.keyring.rest), nil
}

func (s settings) permits(method string) bool {
	isOff := func(key string) bool { return s.is(key, "no", "false") }
	switch method {
	case "gssapi-with-mic":
		return s.isOn("gssapiauthentication")
	case "hostbased":
		return s.isOn("hostbasedauthentication")
	case "publickey":
		return !isOff("pubkeyauthentication")
	case "keyboard-interactive":
		return s.mayPrompt() && !isOff("kbdinteractiveauthentication")
	case "password":
		return s.mayPrompt() && !isOff("passwordauthentication")
	}
	return false
}

func (s settings) mayPrompt() bool {
	return !s.isOn("batchmode") && !s.is("numberofpasswordprompts", "0")
}

func hasKerberosTicket() bool {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	err := exec.CommandContext(ctx, "klist", "-s").Run()
	if !errors.Is(err, exec.ErrNotFound) {
		return err == nil
	}
	_, err = os.Stat("/tmp/krb5cc_" + strconv.Itoa(os.Getuid()))
	return err == nil || os.Getenv("KRB5CCNAME") != ""
}
