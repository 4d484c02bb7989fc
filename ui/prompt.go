package ui

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

// terminalPrompter asks on the terminal, as ssh does, so that it works when stdin and stdout are pipes.
func (s *session) terminalPrompter() scheduler.Prompter {
	var oneAtATime sync.Mutex
	return func(ctx context.Context, prompt model.Prompt) (string, error) {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
		if err != nil {
			return "", errors.New("there is no terminal to ask on")
		}
		defer func() { _ = tty.Close() }()
		s.endLine()
		if prompt.NoAnswer {
			_, err := fmt.Fprintf(tty, "(%s) %s\n", model.Printable(prompt.Host), model.Printable(prompt.Text))
			return "", err
		}
		// The next line of a pasted block must not trust a host's key, or be sent to it as a password.
		if _, err := dropTypeAhead(ctx, tty); err != nil {
			return "", err
		}
		for line := range strings.Lines(prompt.Notice) {
			_, _ = fmt.Fprintln(tty, model.Printable(strings.TrimRight(line, "\r\n")))
		}
		finish := s.showPrompt(tty, fmt.Sprintf("(%s) %s", model.Printable(prompt.Host), model.Printable(prompt.Text)))
		answer, err := readLine(ctx, tty, prompt.Secret)
		finish(ctx.Err() == nil)
		return answer, err
	}
}

// readLine gives up when the context ends, and leaves the terminal as it found it.
func readLine(ctx context.Context, tty *os.File, secret bool) (string, error) {
	fd := int(tty.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, state) }()
	read := func() (string, error) { return readShown(tty) }
	if secret {
		read = func() (string, error) { return readHidden(fd, tty) }
	}
	type answer struct {
		text string
		err  error
	}
	answers := make(chan answer, 1)
	go func() {
		text, err := read()
		answers <- answer{text, err}
	}()
	select {
	case got := <-answers:
		if got.err != nil {
			return "", errors.New("it was not answered")
		}
		if secret {
			return got.text, nil
		}
		if err := refuseIfPasted(ctx, tty); err != nil {
			return "", err
		}
		return got.text, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func readShown(tty *os.File) (string, error) {
	line, err := bufio.NewReader(tty).ReadString('\n')
	return strings.TrimRight(line, "\r\n"), err
}

// readHidden may outlast the file, whose descriptor cannot be asked for while it is being closed.
func readHidden(fd int, tty *os.File) (string, error) {
	line, err := term.ReadPassword(fd)
	_, _ = fmt.Fprintln(tty) // the user's own line end was not shown either
	return string(line), err
}

// ask puts a question on stderr and reads the answer from stdin, which must be a terminal.
func (s *session) ask(ctx context.Context, question string) (string, error) {
	dropped, err := dropTypeAhead(ctx, s.stdin)
	if err != nil {
		return "", err
	}
	if dropped {
		s.warn("ignored what was typed or pasted before this question")
	}
	finish := s.showPrompt(s.stderr, model.Printable(question))
	answer, err := readLine(ctx, s.stdin, false)
	finish(ctx.Err() == nil)
	return strings.TrimSpace(answer), err
}
