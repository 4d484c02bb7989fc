package main

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
)

func TestADumbTerminalGetsNoEscapes(t *testing.T) {
	for want, args := range map[string]string{
		"STATE":   "",
		"loss":    "logs 48106",
		"running": "wait --timeout 1s 48106",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			command := exec.CommandContext(t.Context(), "hpcq", strings.Fields(args+" --demo")...)
			command.Env = append(os.Environ(), "TERM=dumb", "XDG_CONFIG_HOME="+t.TempDir())
			terminal, err := pty.StartWithSize(command, &pty.Winsize{Cols: 120, Rows: 24})
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = terminal.Close() }()
			shown, _ := io.ReadAll(terminal) // Linux ends a terminal's output with an error
			_ = command.Wait()
			if strings.Contains(string(shown), "\x1b") || !strings.Contains(string(shown), want) {
				t.Errorf("got %q", shown)
			}
		})
	}
}
