package ui

import (
	"flag"
	"os"
	"regexp"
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
	t.Chdir("..")
	for _, file := range []string{"docs/guide.md", "README.md"} {
		written, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		rewritten := transcript.ReplaceAllStringFunc(string(written), func(block string) string {
			parts := transcript.FindStringSubmatch(block)
			command, documented := parts[1], parts[2]
			shown, exit := typeCommand(t, argumentsOf(t, command))
			if exit != 0 {
				t.Errorf("%s: %s exits with %d:\n%s", file, command, exit, shown)
			}
			if shown != documented && !*update {
				t.Errorf("%s: %s now shows this; run go test ./ui -update, and reread the text around it:\n%s",
					file, command, shown)
			}
			return "```console\n$ " + command + "\n" + shown + "```"
		})
		if *update {
			if err := os.WriteFile(file, []byte(rewritten), 0o644); err != nil {
				t.Fatal(err)
			}
		}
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
