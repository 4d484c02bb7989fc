package ui

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hpcq/ui/internal/config"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui"
)

func page(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../docs/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func code(words []string) string { return "`" + strings.Join(words, "` `") + "`" }

func expect(t *testing.T, name, text string) {
	t.Helper()
	if !strings.Contains(page(t, name), text) {
		t.Errorf("%s should have:\n%s", name, text)
	}
}

func TestTheKeysPageIsTheTableOfBindings(t *testing.T) {
	table := "|---|---|---|\n"
	for _, key := range tui.Keys() {
		table += "| " + code(key.Keys) + " | `" + key.Name + "` | " + key.Help + " |\n"
	}
	expect(t, "keys.md", table+"\n")
}

func flagNames(set *pflag.FlagSet) (names []string) {
	set.VisitAll(func(f *pflag.Flag) {
		names = append(names, "--"+f.Name)
		if f.Shorthand != "" {
			names = append(names, "-"+f.Shorthand)
		}
	})
	slices.Sort(names)
	return names
}

func TestTheCommandsPageHasExactlyTheFlags(t *testing.T) {
	root, text := (&session{}).rootCommand(), page(t, "commands.md")
	compare := func(what, documented string, set *pflag.FlagSet) {
		var found []string
		for _, match := range regexp.MustCompile("`(--?[\\w-]+)`").FindAllStringSubmatch(documented, -1) {
			found = append(found, match[1])
		}
		slices.Sort(found)
		if !slices.Equal(found, flagNames(set)) {
			t.Errorf("%s: documented %v, and it has %v", what, found, flagNames(set))
		}
	}
	_, shared, _ := strings.Cut(text, "## Flags of every command")
	shared, _, _ = strings.Cut(shared, "##")
	compare("every command", shared, root.PersistentFlags())
	for _, command := range slices.DeleteFunc(root.Commands(), func(c *cobra.Command) bool { return c.Hidden }) {
		rowPattern := regexp.MustCompile("(?m)^\\| `hpcq " + command.Name() + "[ `][^|]*\\|([^|]*)\\|")
		row := rowPattern.FindStringSubmatch(text)
		if row == nil {
			t.Fatalf("%s has no row", command.Name())
		}
		compare(command.Name(), row[1], command.LocalNonPersistentFlags())
	}
}

func TestThePagesHaveEveryFieldAndKey(t *testing.T) {
	for _, names := range [][]string{
		export.Names(export.Jobs), export.Names(export.Nodes), export.Names(export.PathChecks),
		export.Names(export.Queues), export.Names(export.Users), export.Names(export.Problems),
		export.Names(export.Reservations), export.Names(export.Limits),
		export.Names(export.Fits), export.Names(export.ScriptFits), export.Names(export.Findings),
		export.Names(export.WaitGroups), export.Names(export.IdleGroups),
	} {
		expect(t, "commands.md", "| "+code(names)+" |")
	}
	expect(t, "commands.md", code(export.Names(export.Diagnosis))+".")
	expect(t, "commands.md", code(export.Names(export.Failures))+".")
	expect(t, "config.md", code(export.Names(export.Notifications))+".")
	expect(t, "config.md", code(listing.ColumnKeys()))
	for _, key := range append(config.KeysOf[config.Config](), config.KeysOf[config.Cluster]()...) {
		expect(t, "config.md", "\n| `"+key+"` |")
	}
}

func TestTheConfigExamplesLoad(t *testing.T) {
	text := page(t, "config.md") + page(t, "admin.md")
	for _, example := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(text, -1) {
		file := filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(file, []byte(example[1]), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := config.Load(file, file+".absent", []string{"cancel"}); err != nil {
			t.Error(err)
		}
	}
}
