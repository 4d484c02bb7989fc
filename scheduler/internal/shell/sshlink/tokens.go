package sshlink

import (
	"cmp"
	"os"
	"os/user"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	commandToken = regexp.MustCompile(`%.?`)
	pathToken    = regexp.MustCompile(`^~[^/]*|%.?|\$\{[^}]*\}?`)
)

// commandTokens are those that ssh replaces in ProxyCommand and ProxyJump.
func (s settings) commandTokens() map[string]string {
	return map[string]string{
		"%%": "%",
		"%h": s.get("hostname"),
		"%p": s.get("port"),
		"%r": s.get("user"),
		"%n": s.get("host"),
		"%k": cmp.Or(s.get("hostkeyalias"), s.get("host")),
	}
}

// pathTokens leaves out %C and %j, which depend on the version of ssh, and ~user.
func (s settings) pathTokens() map[string]string {
	tokens := s.commandTokens()
	me := localUser()
	tokens["~"] = me.HomeDir
	tokens["%d"] = me.HomeDir
	tokens["%u"] = me.Username
	tokens["%i"] = strconv.Itoa(os.Getuid())
	tokens["%l"], _ = os.Hostname()
	tokens["%L"], _, _ = strings.Cut(tokens["%l"], ".")
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		tokens["${"+name+"}"] = value
	}
	return tokens
}

// localUser has the home folder of the account, which ssh prefers to $HOME.
func localUser() user.User {
	if me, err := user.Current(); err == nil {
		return *me
	}
	return user.User{Username: os.Getenv("USER"), HomeDir: os.Getenv("HOME")}
}

// replaceTokens leaves a token that it does not know, and then reports false.
func replaceTokens(text string, token *regexp.Regexp, values map[string]string) (replaced string, complete bool) {
	complete = true
	replaced = token.ReplaceAllStringFunc(text, func(found string) string {
		value, known := values[found]
		if !known {
			complete = false
			return found
		}
		return value
	})
	return replaced, complete
}

// expand replaces the tokens that ssh -G leaves in a path.
func (s settings) expand(path string) string {
	path, _ = replaceTokens(path, pathToken, s.pathTokens())
	return path
}

func (s settings) expandCommand(command string) string {
	command, _ = replaceTokens(command, commandToken, s.commandTokens())
	return command
}

// paths reads a setting that lists files on one line.
func (s settings) paths(key string) []string {
	var paths []string
	for path := range strings.FieldsSeq(s.get(key)) {
		paths = append(paths, s.expand(path))
	}
	return paths
}

// unclearValue names a setting that hpcq might read otherwise than ssh does.
func (s settings) unclearValue() string {
	values := s.pathTokens()
	hasUnknownToken := func(path string) bool {
		_, complete := replaceTokens(path, pathToken, values)
		return !complete
	}
	for _, name := range []string{"IdentityFile", "CertificateFile"} {
		if slices.ContainsFunc(s[strings.ToLower(name)], hasUnknownToken) {
			return name
		}
	}
	// ssh -G drops the quotes, so a word that starts at no root may be the rest of a path with a space.
	isRelative := func(path string) bool { return !strings.HasPrefix(path, "/") }
	for _, name := range []string{"UserKnownHostsFile", "GlobalKnownHostsFile"} {
		paths := s.paths(strings.ToLower(name))
		if len(paths) > 1 && slices.ContainsFunc(paths[1:], isRelative) || slices.ContainsFunc(paths, hasUnknownToken) {
			return name
		}
	}
	if _, complete := replaceTokens(s.get("proxycommand"), commandToken, s.commandTokens()); !complete {
		return "ProxyCommand"
	}
	return ""
}
