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
	"os/user"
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

// paths reads a setting that lists files.
func (s settings) paths(key string) []string {
	var paths []string
	for path := range strings.FieldsSeq(s.get(key)) {
		paths = append(paths, s.expand(path))
	}
	return paths
}

func (s settings) connectTimeout() time.Duration {
	seconds, _ := strconv.Atoi(s.get("connecttimeout"))
	return cmp.Or(time.Duration(seconds)*time.Second, 20*time.Second)
}

// expand replaces the tokens that ssh -G leaves in paths and commands.
func (s settings) expand(text string) string {
	home, _ := os.UserHomeDir()
	if rest, ok := strings.CutPrefix(text, "~/"); ok {
		text = "%d/" + rest
	}
	tokens := strings.NewReplacer(
		"%%", "%",
		"%d", home,
		"%h", s.get("hostname"),
		"%p", s.get("port"),
		"%r", s.get("user"),
		"%n", cmp.Or(s.get("host"), s.get("hostname")),
		"%u", localUser(),
		"%i", strconv.Itoa(os.Getuid()),
	)
	return tokens.Replace(text)
}

func localUser() string {
	if me, err := user.Current(); err == nil {
		return me.Username
	}
	return ""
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
	s := settings{}
	for line := range strings.Lines(string(out)) {
		key, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		s[key] = append(s[key], value)
	}
	return s, nil
}

func defaults(destination string) (settings, error) {
	parsed, err := url.Parse("ssh://" + strings.TrimPrefix(destination, "ssh://"))
	if err != nil || parsed.Hostname() == "" {
		return nil, errors.New("this is not a destination; write host, user@host or ssh://user@host:port")
	}
	return settings{
		"hostname":             {parsed.Hostname()},
		"port":                 {cmp.Or(parsed.Port(), "22")},
		"user":                 {cmp.Or(parsed.User.Username(), localUser())},
		"identityfile":         {"~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ed25519"},
		"userknownhostsfile":   {"~/.ssh/known_hosts ~/.ssh/known_hosts2"},
		"globalknownhostsfile": {"/etc/ssh/ssh_known_hosts /etc/ssh/ssh_known_hosts2"},
	}, nil
}
