package share

import (
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"hpcq/scheduler/internal/cache"
	"hpcq/scheduler/internal/shell"
)

// Keeping says which of a scheduler's commands have output that may be kept as it came.
type Keeping struct {
	// Allows is true only of commands that change nothing, and print no job's environment. Nil allows none.
	Allows func(args []string) bool
	// Nonce, unless it is nil, matches a word that is drawn anew for each command, and that its output repeats.
	Nonce *regexp.Regexp
	// CoversRules says that it allows all that reads the site's rules, and what the waiting jobs ask for.
	CoversRules bool
}

// Shell gives a command the output that it had in another process, if its context's terms admit that.
// It counts the scheduler commands that do run.
type Shell struct {
	shell.Shell
	Board   Board
	Keeping Keeping
}

// Longer output is not kept.
const maxOutput = 8 << 20

// recording is what one command gave.
type recording struct {
	Stdout []byte
	Result shell.Result
	Nonce  string
}

func (r recording) isClean() bool { return r.Result.Exit == 0 && r.Result.Stderr == "" }

// These tell of the host and its accounts, and ask the scheduler nothing.
var hostPrograms = []string{"id", "getent", "uname"}

// Run implements shell.Shell.
func (s Shell) Run(ctx context.Context, cmd shell.Command, read func(io.Reader) error) (shell.Result, error) {
	terms, shares := TermsOf(ctx)
	if !shares || s.Board.Store == nil || !s.mayKeep(cmd.Args) {
		return s.run(ctx, cmd, read)
	}
	nonce, args := s.withoutNonce(cmd.Args)
	board := s.Board.For("output").For(args...).For(cmd.Env...).For(cmd.Clear...).For(cmd.Dir)
	var left recording
	turn, err := board.TakeOrAsk(ctx, func() bool {
		var header cache.Header
		var found bool
		left, header, found = cache.Read[recording](ctx, board.Store, board.Key)
		complaintStands := terms.TakesFailures() && !header.Began.Before(terms.FailuresSince)
		return found && terms.Admit(header) && (left.isClean() || complaintStands)
	})
	switch {
	case err != nil:
		return shell.Result{Exit: -1}, err
	case turn == nil:
		return left.Result, read(bytes.NewReader(bytes.ReplaceAll(left.Stdout, []byte(left.Nonce), []byte(nonce))))
	}
	defer turn.Claim.Release()
	began := time.Now()
	var stdout cappedCopy
	result, err := s.run(ctx, cmd, stdout.beside(read))
	_, isOfLink := errors.AsType[*shell.LinkError](err)
	if isOfLink || errors.Is(err, context.DeadlineExceeded) {
		turn.Fail(ctx, err)
	}
	if err == nil && stdout.isWhole {
		header := cache.NewHeader(began, time.Since(began))
		_ = cache.Write(ctx, board.Store, board.Key, header, recording{stdout.text, result, nonce})
	}
	return result, err
}

func (s Shell) run(ctx context.Context, cmd shell.Command, read func(io.Reader) error) (shell.Result, error) {
	if program := cmd.Args[0]; program != "sh" && !slices.Contains(hostPrograms, program) {
		terms, _ := TermsOf(ctx)
		terms.Tally.addRequest()
	}
	return s.Shell.Run(ctx, cmd, read)
}

func (s Shell) mayKeep(args []string) bool {
	return slices.Contains(hostPrograms, args[0]) || s.Keeping.Allows != nil && s.Keeping.Allows(args)
}

// withoutNonce gives arguments that are the same for each run of a command.
func (s Shell) withoutNonce(args []string) (nonce string, plain []string) {
	if s.Keeping.Nonce != nil {
		nonce = s.Keeping.Nonce.FindString(strings.Join(args, " "))
	}
	if nonce == "" {
		return "", args
	}
	for _, arg := range args {
		plain = append(plain, strings.ReplaceAll(arg, nonce, "\x00"))
	}
	return nonce, plain
}

// cappedCopy keeps a command's output, unless it is too long.
type cappedCopy struct {
	text      []byte
	isTooLong bool
	isWhole   bool
}

func (c *cappedCopy) Write(p []byte) (int, error) {
	c.isTooLong = c.isTooLong || len(c.text)+len(p) > maxOutput
	if !c.isTooLong {
		c.text = append(c.text, p...)
	}
	return len(p), nil
}

// beside copies what read is given, and what it leaves unread.
func (c *cappedCopy) beside(read func(io.Reader) error) func(io.Reader) error {
	return func(stdout io.Reader) error {
		if err := read(io.TeeReader(stdout, c)); err != nil {
			return err
		}
		_, err := io.CopyN(c, stdout, maxOutput+1)
		c.isWhole = errors.Is(err, io.EOF) && !c.isTooLong
		return nil
	}
}
