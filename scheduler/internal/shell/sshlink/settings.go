// Package sshlink logs in to a host as OpenSSH would, and starts sh there.
package sshlink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// settings is what ssh -G prints for a destination, by lower-case keyword.
type settings map[string][]string

func (s settings) get(key string) string {
	if values := s[key]; len(values) > 0 && values[0] != "none" {
		return values[0]
	}
	return ""
}

func (s settings) is(key string, values ...string) bool {
	return slices.Contains(values, s.get(key))
}

func (s settings) address() string { return net.JoinHostPort(s.get("hostname"), s.get("port")) }

func (s settings) account() string { return s.get("user") + "@" + s.get("hostname") }

// isOn reports whether a switch is on, or a setting has a value.
func (s settings) isOn(key string) bool { return !s.is(key, "", "no", "false") }

func (s settings) number(key string) int {
	number, _ := strconv.Atoi(s.get(key))
	return number
}

func (s settings) connectTimeout() time.Duration {
	return cmp.Or(time.Duration(s.number("connecttimeout"))*time.Second, 20*time.Second)
}

// environment is the variables to send with a session, as NAME=value.
func (s settings) environment() []string {
	isWithheld := func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.ContainsFunc(s["sendenv"], func(pattern string) bool { return matchesWildcard(pattern, name) })
	}
	return append(slices.DeleteFunc(os.Environ(), isWithheld), s["setenv"]...)
}

func configArgs(file string) []string {
	if file == "" {
		return nil
	}
	return []string{"-F", file}
}

// resolve asks ssh, which knows Include and Match. Without one it gives OpenSSH's defaults.
func resolve(ctx context.Context, destination, file string) (settings, error) {
	out, err := exec.CommandContext(ctx, "ssh", append(configArgs(file), "-G", "-T", "--", destination)...).Output()
	if errors.Is(err, exec.ErrNotFound) && file == "" {
		return defaults(destination)
	}
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("ssh cannot resolve it: %s", strings.Join(strings.Fields(string(failure.Stderr)), " "))
	}
	if err != nil {
		return nil, fmt.Errorf("reading an ssh config needs OpenSSH's ssh: %w", err)
	}
	s := parseSettings(out)
	// An older ssh does not print the name that it was given.
	if plain, err := defaults(destination); err == nil && s["host"] == nil {
		s["host"] = plain["host"]
	}
	return s, nil
}

func parseSettings(out []byte) settings {
	s := settings{}
	for line := range strings.Lines(string(out)) {
		key, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		key = cmp.Or(formerNames[key], strings.ToLower(key))
		s[key] = append(s[key], value)
	}
	return s
}

var defaultIdentities = []string{"~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ed25519"}

func defaults(destination string) (settings, error) {
	parsed, err := url.Parse("ssh://" + strings.TrimPrefix(destination, "ssh://"))
	if err != nil || parsed.Hostname() == "" {
		return nil, errors.New("this is not a destination; write host, user@host or ssh://user@host:port")
	}
	return settings{
		"host":                 {parsed.Hostname()},
		"hostname":             {strings.ToLower(parsed.Hostname())},
		"port":                 {cmp.Or(parsed.Port(), "22")},
		"user":                 {cmp.Or(parsed.User.Username(), localUser().Username)},
		"identityfile":         defaultIdentities,
		"userknownhostsfile":   {"~/.ssh/known_hosts ~/.ssh/known_hosts2"},
		"globalknownhostsfile": {"/etc/ssh/ssh_known_hosts /etc/ssh/ssh_known_hosts2"},
	}, nil
}
