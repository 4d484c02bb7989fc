package share

import (
	"context"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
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

// simulated runs a subtest on a clock that stands still, so that a busy machine is not taken for a hung folder.
func simulated(t *testing.T, name string, test func(*testing.T, *cache.Store)) {
	now := time.Now()
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(time.Until(now))
			store, restore := cache.OpenSimulated(filepath.Join(t.TempDir(), "cache"))
			defer restore()
			test(t, store)
		})
	})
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
		simulated(t, name, func(t *testing.T, store *cache.Store) {
			host := &echo{result: shell.Result{Exit: c.exit}}
			sharing := Shell{
				Shell: host, Board: Board{store, cache.NewKey()},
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

func TestACommandInAnotherFolderOrEnvironmentRunsForItself(t *testing.T) {
	args := []string{"id", "alice"}
	commands := []shell.Command{
		{Args: args}, {Args: args, Dir: "/a"}, {Args: args, Env: []string{"A=1"}}, {Args: args, Clear: []string{"A"}},
	}
	simulated(t, "each twice", func(t *testing.T, store *cache.Store) {
		host := &echo{}
		sharing := Shell{Shell: host, Board: Board{store, cache.NewKey()}}
		ctx := With(t.Context(), Terms{Since: time.Now().Add(-time.Hour)})
		for _, command := range append(commands, commands...) {
			_, _, _ = shell.Output(ctx, sharing, command)
		}
		if host.runs != len(commands) {
			t.Errorf("%d runs of %d commands", host.runs, len(commands))
		}
	})
}
