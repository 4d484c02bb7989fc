package ui

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hpcq/scheduler"
	"hpcq/ui/internal/tui"
)

// manCommand writes the man page from the same tables as --help, for the packages.
func manCommand() *cobra.Command {
	return &cobra.Command{Use: "man", Hidden: true, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error {
		_, err := fmt.Fprint(command.OutOrStdout(), manPage(command.Root()))
		return err
	}}
}

func manPage(root *cobra.Command) string {
	var page strings.Builder
	escape := strings.NewReplacer(`\`, `\e`, "-", `\-`, "\n\n", "\n.PP\n").Replace
	entry := func(term, text string) { fmt.Fprintf(&page, ".TP\n\\fB%s\\fR\n\\&%s\n", escape(term), escape(text)) }
	flag := func(f *pflag.Flag) {
		value, text := pflag.UnquoteUsage(f)
		entry(strings.TrimSpace(strings.TrimPrefix("-"+f.Shorthand+", --"+f.Name, "-, ")+" "+value), text)
	}
	fmt.Fprintf(&page, ".TH HPCQ 1\n.SH NAME\nhpcq \\- %s\n.SH SYNOPSIS\n.B hpcq\n[\\fICOMMAND\\fR] [\\fIOPTIONS\\fR] [\\fIFILTER\\fR...]\n.SH DESCRIPTION\n%s\n.SH OPTIONS\n", root.Short, escape(root.Long))
	root.PersistentFlags().VisitAll(flag)
	page.WriteString(".SH COMMANDS\n")
	for _, command := range root.Commands() {
		if command.IsAvailableCommand() {
			entry("hpcq "+command.Use, command.Short+".")
			page.WriteString(".RS\n")
			command.LocalNonPersistentFlags().VisitAll(flag)
			page.WriteString(".RE\n")
		}
	}
	page.WriteString(".SH KEYS\n")
	for _, key := range tui.Keys() {
		entry(strings.Join(key.Keys, ", "), key.Help)
	}
	page.WriteString(".SH EXIT STATUS\n0 done; 1 failed; 2 wrong usage; 3 a job that was waited for did not complete; 4 the wait timed out.\n.SH FILES\n")
	entry(scheduler.SiteFile, "The site's settings.")
	entry("~/.config/hpcq/config.toml", "Your settings. hpcq config prints them.")
	return page.String()
}
