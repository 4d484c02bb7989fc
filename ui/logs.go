package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

const (
	logTail      = 2 << 20  // the most that is printed at once
	logCatchUp   = 32 << 20 // or of what was written while the link was down
	logReadPause = time.Second
)

type logFlags struct {
	follow, stderr, path bool
	lines                lineCount
}

// lineCount is the value of --lines.
type lineCount struct{ model.Opt[int] }

func (*lineCount) Type() string { return "N" }

func (c *lineCount) Set(text string) error {
	count, err := strconv.Atoi(text)
	if err != nil || count < 0 || strings.HasPrefix(text, "+") {
		return errors.New("give a number of lines, such as 50")
	}
	c.Opt = model.Some(count)
	return nil
}

func (s *session) logsCommand() *cobra.Command {
	var flags logFlags
	command := &cobra.Command{
		Use:   "logs ID|NAME",
		Short: "Print the end of a job's output",
		Long: "Print the end of a job's output.\n\n" +
			"A NAME means the job of that name that waits or runs, or else the last to end.\n" +
			"If it could mean several, they are listed. * stands for any text.\n" +
			"Write name:2024 for a name that looks like an id.",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: s.completeIDsAndNames,
		RunE:              s.run(func(ctx context.Context, args []string) error { return s.logs(ctx, args, flags) }),
	}
	command.Flags().BoolVarP(&flags.follow, "follow", "f", false, "go on printing until the job ends")
	command.Flags().BoolVar(&flags.stderr, "stderr", false, "print stderr in place of stdout")
	command.Flags().VarP(&flags.lines, "lines", "n", "print only the last `N` lines")
	command.Flags().BoolVar(&flags.path, "path", false, "print the file's path in place of its text")
	command.MarkFlagsMutuallyExclusive("path", "follow")
	command.MarkFlagsMutuallyExclusive("path", "lines")
	return command
}

func (s *session) logs(ctx context.Context, args []string, flags logFlags) error {
	job, err := s.oneJobByIDOrName(ctx, args[0], "logs")
	if err != nil {
		return err
	}
	isWholeArray := job.Shape == model.Whole && job.Tasks.Or(1) > 1
	if isWholeArray || job.IsRange() {
		const format = "%s is an array, and each task has its own output; name one of those that %s shows"
		return fmt.Errorf(format, job.ID, s.commandToList(job))
	}
	if flags.follow && job.State.Waiting() {
		s.warn("waiting for " + job.ID + " to start")
		parts, err := s.waitForLog(ctx, job, scheduler.UntilRunning)
		if err != nil {
			return err
		}
		job = parts[0]
	}
	cluster := s.fleet.Cluster(job.Cluster)
	detail, err := cluster.Detail(ctx, job)
	if err != nil {
		return err
	}
	log := &jobLog{cluster: cluster, detail: detail, stderr: flags.stderr, lines: flags.lines.Opt}
	if flags.path {
		return s.printLogPath(ctx, log)
	}
	if flags.follow && job.State.Active() {
		err = s.followLog(ctx, job, log)
	} else {
		err = s.printMore(ctx, log, logTail)
	}
	isEmpty := err == nil && log.printed.Offset == 0 && log.printed.Text == ""
	if isEmpty || errors.Is(err, scheduler.ErrNoOutputYet) {
		s.pointToOtherStream(ctx, job, log)
	}
	return err
}

// pointToOtherStream is for a log with nothing in it, where the job wrote to its other file.
func (s *session) pointToOtherStream(ctx context.Context, job *model.Job, log *jobLog) {
	if log.detail.Stdout == log.detail.Stderr {
		return
	}
	other, err := log.cluster.Output(ctx, log.detail, !log.stderr, 0, 1)
	switch {
	case err != nil || other.Text == "":
	case log.stderr:
		s.warn("there is nothing in its stderr; for its stdout, run " + log.cluster.Suggest("logs", job.ID))
	default:
		s.warn("there is nothing in its stdout; for its stderr, run " + log.cluster.Suggest("logs", job.ID, "--stderr"))
	}
}

// commandToList lists the parts of an array, whoever owns it and however long ago it ended.
func (s *session) commandToList(job *model.Job) string {
	cluster := s.fleet.Cluster(job.Cluster)
	args := []string{"list", "-q", "id:" + job.Base}
	if !job.Live() && cluster.Origin != scheduler.Saved {
		args[0] = "history"
		if age := cluster.Now().Since(job.Submitted).Or(0); age > day {
			args = append(args, "--since", fmt.Sprintf("%dd", age/day+1))
		}
	}
	if cluster.User != "" && job.User != cluster.User {
		args = append(args, "-u", job.User)
	}
	return cluster.Suggest(args...)
}

var errLeftQueue = errors.New("it has left the queue")

// waitForLog says what holds it up. A log needs no outcome, so it does not sit out an outage of the accounting.
func (s *session) waitForLog(ctx context.Context, job *model.Job, until scheduler.Until) ([]*model.Job, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	toldOutage := ""
	report := func(progress scheduler.Progress) {
		readerTells := until == scheduler.UntilEnded && scheduler.LinkStateOf(progress.Err) != scheduler.LinkUp
		switch {
		case progress.Err == nil || readerTells:
			toldOutage = ""
		case progress.HasLeft:
			s.warn(job.ID + " has left the queue; its outcome is unknown, since " + progress.Err.Error())
			stop(errLeftQueue)
		case progress.Err.Error() != toldOutage:
			toldOutage = progress.Err.Error()
			s.warn("still waiting for " + job.ID + ", though " + toldOutage)
		}
	}
	parts, err := s.fleet.Wait(ctx, []*model.Job{job}, until, s.config.Interval.Value(), report)
	if errors.Is(err, errLeftQueue) {
		return parts, nil
	}
	return parts, err
}

// jobLog is one of a job's output files, and how far it has been printed.
type jobLog struct {
	cluster *scheduler.Cluster
	detail  model.Detail
	stderr  bool
	lines   model.Opt[int] // the most to print of what the file holds at first
	printed scheduler.Output

	follows bool   // so a read that is cut short will be gone on with
	held    string // of such reads, while it is not known which lines are the last
	skipped int64  // bytes before those, which the user has yet to be told of
}

// printLogPath prints the path of a live job's file even before that exists.
func (s *session) printLogPath(ctx context.Context, log *jobLog) error {
	file, err := log.cluster.Output(ctx, log.detail, log.stderr, 0, 0)
	isSure := file.Path != "" && file.Caveat == ""
	isToCome := errors.Is(err, scheduler.ErrNoOutputYet) && log.detail.Job.Live()
	switch {
	case err != nil && !isSure && !isToCome:
		return err
	case err != nil:
		s.warn(err.Error())
	case file.Caveat != "":
		s.warn(file.Caveat)
	}
	_, err = fmt.Fprintln(s.stdout, pick.If(isTerminal(s.stdout), model.Printable(file.Path), file.Path))
	return err
}

// lastLines is the end of a text, and reports whether that had more lines than were asked for.
func lastLines(text string, count int) (end string, hadMore bool) {
	if count == 0 {
		return "", true
	}
	start := len(strings.TrimSuffix(text, "\n"))
	for range count {
		start = strings.LastIndexByte(text[:start], '\n')
		if start < 0 {
			return text, false
		}
	}
	return text[start+1:], true
}

// printMore prints what has been written since it was last called, or the last most bytes of that.
func (s *session) printMore(ctx context.Context, log *jobLog, most int64) error {
	earlier := log.printed
	chunk, err := log.cluster.OutputAfter(ctx, log.detail, log.stderr, earlier, most)
	isCut := scheduler.LinkStateOf(err) != scheduler.LinkUp
	if isCut && (chunk.Text == "" || !log.follows) {
		return err // the file is as it was
	}
	if err != nil && !isCut {
		log.lines, log.held, log.skipped = model.Opt[int]{}, "", 0
		log.printed = scheduler.Output{Caveat: earlier.Caveat} // a file that appears later is a new one
		return err
	}
	log.printed = chunk
	if chunk.Caveat != earlier.Caveat {
		s.warn("reading " + chunk.Path + ". " + chunk.Caveat)
	}
	skipped := chunk.Offset - earlier.Offset - int64(len(earlier.Text))
	if chunk.Replaced {
		s.warn(chunk.Path + " was replaced, so the new file follows")
		skipped, log.held, log.skipped = chunk.Offset, "", 0
	}
	if skipped > 0 {
		log.skipped += skipped + int64(len(log.held))
		log.held = ""
	}
	log.held += chunk.Text
	if _, isLimited := log.lines.Get(); isLimited && isCut {
		return err
	}
	return cmp.Or(s.printHeld(log), err)
}

func (s *session) printHeld(log *jobLog) error {
	text, skipped, hasAllLines := log.held, log.skipped, false
	if count, isLimited := log.lines.Get(); isLimited {
		text, hasAllLines = lastLines(text, count)
	}
	log.lines, log.held, log.skipped = model.Opt[int]{}, "", 0
	if skipped > 0 && !hasAllLines {
		s.warn(fmt.Sprintf("passing over %s of %s", model.Bytes(skipped), log.printed.Path))
	}
	if isTerminal(s.stdout) {
		text = listing.SafeLog(text)
		if !takesEscapes(s.stdout) {
			text = ansi.Strip(text)
		}
	}
	_, err := s.stdout.WriteString(text)
	return err
}

// followLog prints until the job has ended and all of its log has come, however often the link drops.
func (s *session) followLog(ctx context.Context, job *model.Job, log *jobLog) error {
	log.follows = true
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = s.waitForLog(ctx, job, scheduler.UntilEnded)
	}()
	for hasEnded := false; ; {
		err := s.printMoreOnceConnected(ctx, log)
		switch {
		case ctx.Err() != nil:
			return nil // the user stopped it, which is how following usually ends
		case hasEnded, err != nil && !errors.Is(err, scheduler.ErrNoOutputYet):
			return err
		}
		select {
		case <-time.After(logReadPause):
		case <-ended:
			hasEnded = true
		}
	}
}

// printMoreOnceConnected waits out a link that has dropped, but not a login that is refused.
func (s *session) printMoreOnceConnected(ctx context.Context, log *jobLog) error {
	err := s.printMore(ctx, log, logTail)
	if scheduler.LinkStateOf(err) != scheduler.LinkDropped || ctx.Err() != nil {
		return err
	}
	s.warn(err.Error() + "; reconnecting")
	for tries := 1; scheduler.LinkStateOf(err) == scheduler.LinkDropped; tries++ {
		select {
		case <-time.After(scheduler.ReconnectPause(tries)):
		case <-ctx.Done():
			return ctx.Err()
		}
		before := log.printed
		err = s.printMore(ctx, log, pick.If[int64](log.printed.Path == "", logTail, logCatchUp))
		if log.printed != before {
			tries = 0 // a link that brings something is not backed off from
		}
	}
	if scheduler.LinkStateOf(err) == scheduler.LinkUp && ctx.Err() == nil {
		s.warn("connected again")
	}
	return err
}
