package ui

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"syscall"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

// deputyVariable marks the copy of a command with --max-age that asks the scheduler for it.
const deputyVariable = "HPCQ_DEPUTY"

func isDeputy() bool { return os.Getenv(deputyVariable) != "" }

// runDeputy runs this command again, where neither the terminal's signals nor a reader of its output wait on it.
// What goes wrong there is left in the cache, or is met again by this process.
func (s *session) runDeputy() {
	program, err := os.Executable()
	if err != nil {
		return
	}
	deputy := exec.Command(program, s.args...)
	deputy.Args[0] = os.Args[0]
	deputy.Env = append(os.Environ(), deputyVariable+"=1")
	deputy.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	_ = deputy.Run()
}

// withinMaxAge runs a command that may have been given the flag.
func (s *session) withinMaxAge(ctx context.Context, body func(context.Context) error) error {
	ctx = s.maxAge.allowing(ctx)
	if s.maxAge == 0 || isDeputy() {
		return body(ctx)
	}
	ctx, unanswered := scheduler.WithDeputy(ctx, s.runDeputy)
	err := body(ctx)
	// A listing goes on without its causes or its reservations, and must not pass for whole.
	if lack := unanswered(); lack != nil && !errors.Is(err, errReported) {
		return lack
	}
	return err
}

// commandPrompter answers a login's questions for a plain command.
func (s *session) commandPrompter() scheduler.Prompter {
	if !isDeputy() {
		return s.terminalPrompter()
	}
	return func(_ context.Context, prompt model.Prompt) (string, error) {
		if prompt.NoAnswer {
			return "", nil
		}
		return "", errors.New("--max-age asks no questions; leave it out, or keep a window or a ControlMaster open")
	}
}
