package ui

import (
	"context"

	"github.com/spf13/cobra"
)

func (s *session) configCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "config",
		Short: "Print the settings in effect, as a config file",
		Args:  cobra.NoArgs,
		RunE:  s.run(func(context.Context, []string) error { return s.printConfig() }),
	}
}

func (s *session) printConfig() error {
	if s.keysWarning != "" {
		s.warn(s.keysWarning)
	}
	return s.config.Write(s.stdout)
}
