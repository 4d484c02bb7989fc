package ui

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

// withReport gives why its --report.
func (s *session) withReport(why *cobra.Command) *cobra.Command {
	wanted := why.Flags().Bool("report", false, "write a report on one job for a help desk, which --from reads back")
	explain := why.RunE
	why.RunE = func(command *cobra.Command, args []string) error {
		if *wanted {
			return s.run(s.writeReport)(command, args)
		}
		return explain(command, args)
	}
	return why
}

func (s *session) writeReport(ctx context.Context, args []string) error {
	switch {
	case s.writesJSON:
		return usage(errors.New("a report is plain text, so give either --report or --json"))
	case len(args) > 1:
		return usage(fmt.Errorf("a report is on one job, and this is %d; make one for each", len(args)))
	}
	ctx = scheduler.InOneLook(ctx)
	job, err := s.jobToReport(ctx, args)
	if err != nil {
		return err
	}
	report, err := s.fleet.JobReport(ctx, job)
	if err != nil {
		return err
	}
	// The theme's ASCII would change its words, and so fail its check.
	s.endLine()
	_, err = io.WriteString(s.stdout, report)
	return err
}

func (s *session) jobToReport(ctx context.Context, args []string) (*model.Job, error) {
	if len(args) == 0 {
		return s.onlySavedJob(ctx)
	}
	return s.oneJobByIDOrName(ctx, args[0], "why", "--report")
}
