package ui

import (
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
)

func shownCommands() (root *cobra.Command, commands []*cobra.Command) {
	root = (&session{}).rootCommand()
	return root, slices.DeleteFunc(slices.Clone(root.Commands()), func(c *cobra.Command) bool { return c.Hidden })
}

func TestEveryCommandHasAGroupAndAnExampleOfItsOwn(t *testing.T) {
	root, commands := shownCommands()
	man := manPage(root)
	for _, command := range commands {
		if !root.ContainsGroup(command.GroupID) {
			t.Errorf("%s is in no group; add it to one in addCommands", command.Name())
		}
		if command.Example == "" {
			t.Errorf("%s has no example; add a paragraph to examples.txt", command.Name())
		}
		for line := range strings.Lines(command.Example) {
			if argumentsOf(t, line)[0] != command.Name() {
				t.Errorf("%q is no example of %s", line, command.Name())
			}
			if !strings.Contains(man, escapeRoff(strings.TrimSpace(line))) {
				t.Errorf("the man page lacks %q", line)
			}
		}
	}
	if !strings.Contains(root.Example, "hpcq --demo") {
		t.Errorf("a paragraph of examples.txt names no command:\n%s", root.Example)
	}
}

func TestEveryHelpFitsEightyColumns(t *testing.T) {
	root, commands := shownCommands()
	for _, command := range append(commands, root) {
		for line := range strings.Lines(helpOf(command)) {
			if ansi.StringWidth(line) > 80 {
				t.Errorf("the help of %s has a line that is too long:\n%s", command.Name(), line)
			}
		}
	}
}

func TestEveryExampleWorksInTheDemo(t *testing.T) {
	sitAtATerminal(t)
	useFilesOfExamples(t)
	tryEach(t, strings.ReplaceAll(examples, "\n\n", "\n"))
}

// tryEach tries the lines side by side, since a question waits in real time for a paste to be over.
func tryEach(t *testing.T, lines string) {
	var tries sync.WaitGroup
	for line := range strings.Lines(lines) {
		command, _, _ := strings.Cut(line, "#")
		tries.Go(func() { t.Run(strings.TrimSpace(command), func(t *testing.T) { tryInTheDemo(t, line) }) })
	}
	tries.Wait()
}

// tryInTheDemo expects the command to find something, and to succeed.
func tryInTheDemo(t *testing.T, line string) {
	t.Helper()
	args := inTheDemo(argumentsOf(t, line))
	if opensScreen := strings.HasPrefix(args[0], "-"); opensScreen {
		args = append(args, "--summary")
	}
	shown, exit := typeCommand(t, args, nil)
	foundNothing := strings.Contains(shown, "There are no ") || strings.Contains(shown, "hpcq: no ")
	if exit != 0 || shown == "" || foundNothing {
		t.Errorf("exit %d:\n%s", exit, shown)
	}
}

// inTheDemo puts the demo in the place of this machine's cluster, or of the host that is named.
func inTheDemo(args []string) []string {
	if at := slices.Index(args, "-H"); at >= 0 {
		args = slices.Delete(args, at, at+2)
	}
	if slices.Contains(args, "--from") {
		return args
	}
	return append(args, "--demo")
}

// useFilesOfExamples moves to a folder with the files that the examples name.
func useFilesOfExamples(t *testing.T) {
	t.Helper()
	read := func(name string) string {
		text, err := os.ReadFile("../testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	files := map[string]string{
		"job.sh":     "#!/bin/bash\n#SBATCH --time=01:00:00\n#SBATCH --mem=4G\nhostname\n",
		"ticket.txt": read("tickets/P21-posted.txt"),
		"squeue.txt": read("slurm/squeue.txt"),
	}
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
