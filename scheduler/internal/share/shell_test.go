package share

import (
	"context"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"hpcq/scheduler/internal/cache"
	"hpcq/scheduler/internal/shell"
)

// echo prints its arguments, and counts its runs.
type echo struct {
	shell.Shell
	runs   int
	result shell.Result
}

func (e *echo) Run(_ context.Context, cmd shell.Command, read func(io.Reader) error) (shell.Result, error) {
	e.runs++
	return e.result, read(strings.NewReader(strings.Join(cmd.Args[1:], " ")))
}

func TestOutputIsSharedOnlyWhereItMayBe(t *testing.T) {
	window := Terms{Since: time.Now().Add(-time.Hour)}
	bar := Terms{Since: window.Since, FailuresSince: window.Since}
	long := "squeue " + strings.Repeat("x", maxOutput+1)
	for name, c := range map[string]struct {
		first, second string
		terms         Terms
		exit, runs    int
	}{
		"the same command":           {"squeue a", "squeue a", window, 0, 1},
		"with another nonce":         {"squeue a~1b~1", "squeue a~2b~2", window, 0, 1},
		"other arguments":            {"squeue a", "squeue b", window, 0, 2},
		"one that is not allowed":    {"scancel a", "scancel a", window, 0, 2},
		"no terms":                   {"squeue a", "squeue a", Terms{}, 0, 2},
		"too old":                    {"squeue a", "squeue a", Terms{Since: time.Now().Add(time.Hour)}, 0, 2},
		"too long":                   {long, long, window, 0, 2},
		"a failure, for a window":    {"squeue a", "squeue a", window, 1, 2},
		"a failure, for a statusbar": {"squeue a", "squeue a", bar, 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			host := &echo{result: shell.Result{Exit: c.exit}}
			sharing := Shell{
				Shell: host, Board: Board{cache.Open(filepath.Join(t.TempDir(), "cache")), cache.NewKey()},
				Keeping: Keeping{
					Allows: func(args []string) bool { return args[0] == "squeue" }, Nonce: regexp.MustCompile(`~\d`),
				},
			}
			c.terms.Tally = &Tally{}
			for _, line := range []string{c.first, c.second} {
				args := strings.Fields(line)
				var out []byte
				result, err := sharing.Run(With(t.Context(), c.terms), shell.Command{Args: args},
					func(r io.Reader) (err error) {
						out, err = io.ReadAll(r)
						return err
					})
				if err != nil || string(out) != args[1] || result.Exit != c.exit {
					t.Errorf("%.20s gave %.20q, %+v, %v", line, out, result, err)
				}
			}
			if host.runs != c.runs || c.terms.Tally.Requests() != c.runs {
				t.Errorf("%d runs, counted as %d; want %d", host.runs, c.terms.Tally.Requests(), c.runs)
			}
		})
	}
}
