package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestWhyReadsALogByItself(t *testing.T) {
	const killed = "job.sh: line 4: 3011 Killed ./sim\n"
	progress := strings.Repeat("epoch 1\n", 100_000)
	for _, c := range []struct {
		name, log, args, want string
		isRefused             bool
	}{
		{name: "long", log: progress + killed, args: "why", want: "killed, probably for memory"},
		{name: "named scheduler", log: killed, args: "why --scheduler gridengine", want: "-l h_vmem="},
		{name: "shown scheduler", log: killed + "srun: Terminating StepId=8.0\n", args: "why", want: "--mem="},
		{name: "JSON", log: killed, args: "why --json", want: `{"job": null,`},
		{name: "escapes", log: "KeyError: 'a\x07\x1b]0;title\x07'\n", args: "why", want: "KeyError"},
		{name: "prose", log: "Dear support,\nmy job is slow.\n", args: "why", want: "not scheduler", isRefused: true},
		{name: "outlived", log: killed + "epoch 1\n", args: "why", want: "may not be what ended", isRefused: true},
		{name: "another command", log: killed, args: "list", want: "not scheduler output", isRefused: true},
	} {
		file := filepath.Join(t.TempDir(), "job.log")
		if err := os.WriteFile(file, []byte(c.log), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, from := range []string{file, "-"} {
			command := exec.CommandContext(t.Context(), "hpcq", append(strings.Fields(c.args), "--from", from)...)
			command.Env = append(os.Environ(), "XDG_CONFIG_HOME="+t.TempDir())
			command.Stdin = strings.NewReader(c.log)
			output, err := command.CombinedOutput()
			said := string(output)
			if (err != nil) != c.isRefused || !strings.Contains(said, c.want) || strings.ContainsAny(said, "\x07\x1b") {
				t.Errorf("%s, from %s: %v: %q", c.name, from, err, said)
			}
		}
	}
}
