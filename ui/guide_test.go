package ui

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the output in the guide and the README")

var (
	// A transcript is a command after a prompt, and what it shows.
	transcript = regexp.MustCompile("(?s)```console\n\\$ ([^\n]*)\n(.*?)```")
	// A recipe is commands for the reader's own cluster, with no output.
	recipe = regexp.MustCompile("(?s)```sh\n(.*?)```")
)

func TestTheOutputInTheDocsIsReal(t *testing.T) {
	sitAtATerminal(t)
	project, err := filepath.Abs("..")
	must(t, err)
	t.Chdir(t.TempDir())
	must(t, os.Symlink(filepath.Join(project, "testdata"), "testdata"))
	for _, name := range []string{"docs/guide.md", "README.md"} {
		file := filepath.Join(project, name)
		written, err := os.ReadFile(file)
		must(t, err)
		rewritten := transcript.ReplaceAllStringFunc(string(written), func(block string) string {
			parts := transcript.FindStringSubmatch(block)
			command, documented := parts[1], parts[2]
			shown := outputOf(t, command)
			if shown != documented && !*update {
				t.Errorf("%s: %s now shows this; run go test ./ui -update, and reread the text around it:\n%s",
					name, command, shown)
			}
			return "```console\n$ " + command + "\n" + shown + "```"
		})
		if *update {
			must(t, os.WriteFile(file, []byte(rewritten), 0o644))
		}
	}
}

// outputOf runs cat, or hpcq with perhaps a > behind it.
func outputOf(t *testing.T, command string) string {
	t.Helper()
	if name, isCat := strings.CutPrefix(command, "cat "); isCat {
		text, err := os.ReadFile(name)
		must(t, err)
		return lastOfEachLine(strings.TrimRight(string(text), "\n"))
	}
	var stdout *os.File
	command, name, isRedirected := strings.Cut(command, " > ")
	if isRedirected {
		var err error
		stdout, err = os.Create(name)
		must(t, err)
		defer func() { must(t, stdout.Close()) }()
	}
	shown, exit := typeCommand(t, argumentsOf(t, command), stdout)
	if exit != 0 {
		t.Errorf("%s exits with %d:\n%s", command, exit, shown)
	}
	return shown
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheGuidesRecipesWorkInTheDemo(t *testing.T) {
	recipes := recipe.FindAllStringSubmatch(page(t, "guide.md"), -1)
	sitAtATerminal(t)
	useFilesOfExamples(t)
	for _, commands := range recipes {
		tryEach(t, commands[1])
	}
}
