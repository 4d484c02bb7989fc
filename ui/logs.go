package ui

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

const logTail = 2 << 20

func (s *session) logsCommand() *cobra.Command {
	var follow, stderr bool
	command := &cobra.Command{Use: "logs ID", Short: "Print the end of a job's output", Args: cobra.ExactArgs(1), ValidArgsFunction: s.completeIDs}
	command.RunE = s.run(func(ctx context.Context, args []string) error {
		job, err := s.oneJob(ctx, args)
		if err != nil {
			return err
		}
		if job.Shape == model.Whole && job.Tasks.Or(1) > 1 || job.IsRange() {
			return fmt.Errorf("%s is an array, and each task has its own output; name one of those that hpcq list -q %s shows", job.ID, job.Base)
		}
		if follow && job.State.Waiting() {
			s.say("hpcq: waiting for " + job.ID + " to start")
			parts, err := s.fleet.Wait(ctx, []*model.Job{job}, scheduler.UntilRunning, s.config.Interval.Value(), func(scheduler.Progress) {})
			if err != nil {
				return err
			}
			job = parts[0]
		}
		return s.printLog(ctx, job, stderr, follow && job.State.Active())
	})
	command.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing until the job ends")
	command.Flags().BoolVar(&stderr, "stderr", false, "print stderr in place of stdout")
	return command
}

func (s *session) printLog(ctx context.Context, job *model.Job, stderr, follow bool) error {
	c := s.fleet.Cluster(job.Cluster)
	detail, err := c.Detail(ctx, job)
	if err != nil {
		return err
	}
	ended := make(chan struct{})
	if follow {
		go func() {
			_, _ = s.fleet.Wait(ctx, []*model.Job{job}, scheduler.UntilEnded, s.config.Interval.Value(), func(scheduler.Progress) {})
			close(ended)
		}()
	}
	for from := int64(0); ; {
		chunk, err := c.Output(ctx, detail, stderr, from, logTail)
		if err != nil && (!follow || !errors.Is(err, scheduler.ErrNoOutputYet)) {
			return err
		}
		if chunk.Offset > from {
			s.say(fmt.Sprintf("hpcq: passing over %s of %s", model.Bytes(chunk.Offset-from), chunk.Path))
		}
		if from = chunk.Offset + int64(len(chunk.Text)); isTerminal(s.stdout) {
			chunk.Text = listing.SafeLog(chunk.Text)
		}
		if _, err := s.stdout.WriteString(chunk.Text); err != nil || !follow {
			return err
		}
		select {
		case <-time.After(time.Second):
		case <-ended:
			if follow = false; ctx.Err() != nil {
				return nil // the user stopped it, which is how following usually ends
			}
		}
	}
}
