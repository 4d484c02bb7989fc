package ui

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/theme"
)

func (s *session) doctorCommand() *cobra.Command {
	command := &cobra.Command{Use: "doctor", Short: "Check each thing that hpcq needs, and say what to do about a failure", Args: cobra.NoArgs}
	command.RunE = s.run(func(ctx context.Context, _ []string) error {
		result := s.open(terminalPrompter())
		if result != nil {
			return result
		}
		subject := ""
		s.fleet.Doctor(ctx, func(check scheduler.Check) {
			var lines []string
			if check.Subject != subject {
				subject, lines = check.Subject, []string{s.theme.Bold(model.Printable(check.Subject))}
			}
			sign, text := s.theme.Paint(model.Running, theme.Glyph(model.Completed)), check.Found
			if check.Err != nil {
				sign, text, result = s.theme.Paint(model.Failed, theme.Glyph(model.Failed)), check.Err.Error(), errReported
			}
			if lines = append(lines, fmt.Sprintf("  %s %-12s %s", sign, check.Step, model.Printable(text))); check.Err != nil && check.Advice != "" {
				lines = append(lines, fmt.Sprintf("    %-12s → %s", "", check.Advice))
			}
			if err := s.print(lines); err != nil {
				result = err
			}
		})
		return result
	})
	return command
}
