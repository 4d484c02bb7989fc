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
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check each thing that hpcq needs, and say how to mend it",
		Args:  cobra.NoArgs,
		RunE:  s.run(func(ctx context.Context, _ []string) error { return s.doctor(ctx) }),
	}
}

// doctor prints each check as it is made, since the next may hang.
func (s *session) doctor(ctx context.Context) error {
	if err := s.open(s.terminalPrompter()); err != nil {
		return err
	}
	var failed error
	subject := ""
	s.fleet.Doctor(ctx, func(check scheduler.Check) {
		var lines []string
		if check.Subject != subject {
			subject = check.Subject
			lines = append(lines, s.theme.Bold(model.Printable(subject)))
		}
		lines = append(lines, checkLines(s.theme, check)...)
		if check.Err != nil {
			failed = errReported
		}
		if err := s.print(lines); err != nil {
			failed = err
		}
	})
	return failed
}

func checkLines(th theme.Theme, check scheduler.Check) []string {
	line := func(sign, text string) string {
		return fmt.Sprintf("  %s %-12s %s", sign, check.Step, model.Printable(text))
	}
	if check.Lacking {
		return []string{line(th.Warning(theme.WarningGlyph), check.Found)}
	}
	if check.Err == nil {
		return []string{line(th.Paint(model.Running, theme.Glyph(model.Completed)), check.Found)}
	}
	lines := []string{line(th.Paint(model.Failed, theme.Glyph(model.Failed)), check.Err.Error())}
	if check.Advice != "" {
		lines = append(lines, fmt.Sprintf("    %-12s → %s", "", check.Advice))
	}
	return lines
}
