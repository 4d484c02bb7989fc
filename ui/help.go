package ui

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hpcq/ui/internal/theme"
)

const helpWidth = 80

// examples has a paragraph for each command, whose first line names it. Each works in the demo.
//
//go:embed examples.txt
var examples string

// The commands of a group are listed as they were added, with the most useful first.
func init() { cobra.EnableCommandSorting = false }

func addGroup(root *cobra.Command, name string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: name, Title: name + ":"})
	for _, command := range commands {
		command.GroupID = name
	}
	root.AddCommand(commands...)
}

// addCobrasCommands adds help and completion now, and not as cobra would when it runs, so that they get examples.
func addCobrasCommands(root *cobra.Command, group string) {
	root.SetCompletionCommandGroupID(group)
	root.SetHelpCommandGroupID(group)
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	describe := func(name, text string) {
		command, _, _ := root.Find([]string{name})
		command.Short = text
		command.Long = ""
	}
	describe("completion", "Print the completions for a shell")
	describe("help", "Say how to use a command")
}

// explainUsage gives each command its examples, and a help that fits the width.
func explainUsage(root *cobra.Command) {
	for paragraph := range strings.SplitSeq(strings.TrimSpace(examples), "\n\n") {
		command := root
		name := strings.Fields(paragraph)[1]
		for _, candidate := range root.Commands() {
			if candidate.Name() == name {
				command = candidate
			}
		}
		command.Example = "  " + strings.ReplaceAll(paragraph, "\n", "\n  ")
	}
	root.SetHelpFunc(func(command *cobra.Command, _ []string) {
		_, _ = fmt.Fprint(command.OutOrStdout(), helpOf(command))
	})
}

func helpOf(command *cobra.Command) string {
	parts := []string{wrapHelp(descriptionOf(command), "")}
	add := func(title, body string) {
		if body != "" {
			parts = append(parts, title+"\n"+strings.TrimRight(body, "\n"))
		}
	}
	add("Usage:", usageLines(command))
	add("Examples:", command.Example)
	for _, group := range command.Groups() {
		add(group.Title, commandLines(commandsOf(command, group)))
	}
	add("Commands:", commandLines(commandsOf(command, &cobra.Group{})))
	add("Flags:", command.LocalNonPersistentFlags().FlagUsagesWrapped(helpWidth))
	if command.HasParent() {
		add("Flags of every command, which hpcq --help explains:", flagSummary(command.InheritedFlags()))
	} else {
		add("Flags of every command:", command.PersistentFlags().FlagUsagesWrapped(helpWidth))
		parts = append(parts, "hpcq COMMAND --help has a command's own flags and examples.")
	}
	return strings.Join(parts, "\n\n") + "\n"
}

func descriptionOf(command *cobra.Command) string {
	return strings.TrimSpace(cmp.Or(command.Long, command.Short+"."))
}

// wrapHelp breaks the lines that are too long, and keeps the others.
func wrapHelp(text, indent string) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, theme.Wrap(indent+line, helpWidth, indent)...)
	}
	return strings.Join(lines, "\n")
}

func usageLines(command *cobra.Command) string {
	var lines string
	if command.Runnable() {
		lines += "  " + command.UseLine() + "\n"
	}
	if command.HasAvailableSubCommands() {
		lines += "  " + command.CommandPath() + " COMMAND [flags]\n"
	}
	return lines
}

func commandsOf(parent *cobra.Command, group *cobra.Group) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(parent.Commands()), func(command *cobra.Command) bool {
		return command.Hidden || command.GroupID != group.ID
	})
}

func commandLines(commands []*cobra.Command) string {
	var lines strings.Builder
	for _, command := range commands {
		fmt.Fprintf(&lines, "  %-*s  %s\n", command.NamePadding(), command.Name(), command.Short)
	}
	return lines.String()
}

// flagSummary only names the flags, which in full would push a command's own help off the screen.
func flagSummary(set *pflag.FlagSet) string {
	var names []string
	set.VisitAll(func(flag *pflag.Flag) {
		name := "--" + flag.Name
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + "/" + name
		}
		names = append(names, name)
	})
	return wrapHelp(strings.Join(names, " "), "  ")
}
