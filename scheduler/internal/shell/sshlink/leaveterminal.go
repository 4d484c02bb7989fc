package sshlink

import "context"

// NeedsTerminal reports whether a wrapper or a ProxyCommand may put questions of its own on the terminal.
func (s *System) NeedsTerminal(ctx context.Context) bool {
	if !isSSH(s.command) {
		return true
	}
	config, err := resolveAs(ctx, s.command, s.configFile, s.destination)
	return err != nil || config.get("proxycommand") != ""
}

// LeaveTerminal has even the first login put its questions through Ask.
func (s *System) LeaveTerminal() { s.hasTerminal.Store(false) }
