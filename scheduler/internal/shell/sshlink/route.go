package sshlink

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Route is the settings that decide which account on which machine a destination reaches. It does not connect.
// command is the user's own ssh command, or empty.
func Route(ctx context.Context, command, configFile, destination string) ([]string, error) {
	s, err := resolveAs(ctx, command, configFile, destination)
	var route []string
	for _, key := range []string{
		"hostname", "port", "user", "hostkeyalias", "proxyjump", "proxycommand", "controlpath", "setenv",
	} {
		route = append(route, key+" "+strings.Join(s[key], "\n"))
	}
	// The hosts on the way are aliases too.
	for hop := range strings.SplitSeq(s.expandCommand(s.get("proxyjump")), ",") {
		if hop != "" && err == nil {
			var jump settings
			jump, err = resolve(ctx, hopURL(hop), configFile)
			route = append(route, jump.address())
		}
	}
	return route, err
}

// isSSH tells ssh itself, with any options, from a wrapper.
func isSSH(command string) bool {
	program, _, _ := strings.Cut(command, " ")
	return filepath.Base(program) == plainSSH
}

// resolveAs heeds the options of a command such as "ssh -F other". A wrapper is not run, since it might log in.
func resolveAs(ctx context.Context, command, configFile, destination string) (settings, error) {
	if !isSSH(command) {
		return resolve(ctx, destination, configFile)
	}
	launcher := []string{"-c", "exec " + command + ` "$@"`, "ssh"}
	args := slices.Concat(launcher, configArgs(configFile), []string{"-G", "-T", "--", destination})
	out, err := exec.CommandContext(ctx, "sh", args...).Output()
	s := parseSettings(out)
	if err == nil && s.get("hostname") == "" {
		err = errors.New(command + " does not say where it leads")
	}
	return s, err
}
