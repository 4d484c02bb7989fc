package sshlink

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// overrides keep the system's ssh to one plain session. It starts no master, forwards no port, notices a dead
// link, and says why it failed.
var overrides = []string{
	"ControlMaster=no", "ClearAllForwardings=yes", "ExitOnForwardFailure=no", "Tunnel=no", "PermitLocalCommand=no",
	"ServerAliveInterval=15", "ServerAliveCountMax=2", "LogLevel=INFO",
}

// newerOverrides would be refused by an ssh that is older than their keyword.
var newerOverrides = []string{
	"RemoteCommand=none", "SessionType=default", "StdinNull=no", "ForkAfterAuthentication=no", "ChannelTimeout=none",
}

// isRecent reports whether the ssh that printed the settings is 8.7 or later.
func (s settings) isRecent() bool { return s["sessiontype"] != nil }

func (s settings) overrides(isProxied bool) []string {
	chosen := slices.Clone(overrides)
	for _, override := range newerOverrides {
		key, _, _ := strings.Cut(strings.ToLower(override), "=")
		// A command of the user's may read a config that we have not seen.
		if s[key] != nil || key == "remotecommand" && s.isRecent() {
			chosen = append(chosen, override)
		}
	}
	if s.mayPrompt() {
		chosen = append(chosen, "NumberOfPasswordPrompts=1") // sites lock accounts
	}
	// The time-out would run while the user answers a proxy's prompts.
	if !isProxied {
		chosen = append(chosen, fmt.Sprintf("ConnectTimeout=%.0f", s.connectTimeout().Seconds()))
	}
	var options []string
	for _, override := range chosen {
		options = append(options, "-o", override)
	}
	return options
}

func (s *System) options(ctx context.Context, config settings) ([]string, error) {
	// The user's own command may choose other jump hosts, or another config.
	if s.command != plainSSH {
		return config.overrides(config.isOn("proxyjump") || config.isOn("proxycommand")), nil
	}
	return s.optionsVia(ctx, config, config.get("proxyjump"), 0)
}

// optionsVia spells ProxyJump out as the ProxyCommand that it stands for. Left to itself, ssh gives a jump host
// none of its options, and so might start a master there.
func (s *System) optionsVia(ctx context.Context, config settings, jumps string, depth int) ([]string, error) {
	options := config.overrides(jumps != "" || config.isOn("proxycommand"))
	if s.silentMaster != "" && config.get("controlpath") == s.silentMaster {
		options = append(options, "-o", "ControlPath=none")
	}
	if jumps == "" {
		return options, nil
	}
	if depth == maxJumps {
		return nil, errJumpsInACircle
	}
	before, last := lastHop(config.expandCommand(jumps))
	hop, err := resolve(ctx, hopURL(last), s.configFile)
	if err != nil {
		return nil, fmt.Errorf("jump host %s: %w", last, err)
	}
	hopOptions, err := s.optionsVia(ctx, hop, cmp.Or(before, hop.get("proxyjump")), depth+1)
	if err != nil {
		return nil, err
	}
	forward := []string{"-W", config.address(), "--", hopURL(last)}
	command := plainSSH + " " + shellescape.QuoteCommand(slices.Concat(configArgs(s.configFile), hopOptions, forward))
	return append(options, "-o", "ProxyCommand="+strings.ReplaceAll(command, "%", "%%")), nil
}
