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
	write := func(command *cobra.Command, _ []string) error {
		_, err := fmt.Fprint(command.OutOrStdout(), manPage(command.Root()))
		return err
	}
	return &cobra.Command{Use: "man", Hidden: true, Args: cobra.NoArgs, RunE: write}
}

const manHead = `.TH HPCQ 1
.SH NAME
hpcq \- %s
.SH SYNOPSIS
.B hpcq
[\fICOMMAND\fR] [\fIOPTIONS\fR] [\fIFILTER\fR...]
.SH DESCRIPTION
%s
`

const manExitStatus = `.SH EXIT STATUS
0 done; 1 failed; 2 wrong usage; 3 a job that was waited for did not complete; 4 the wait timed out.
`

func manPage(root *cobra.Command) string {
	var page strings.Builder
	escape := strings.NewReplacer(`\`, `\e`, "-", `\-`, "\n\n", "\n.PP\n").Replace
	entry := func(term, text string) { fmt.Fprintf(&page, ".TP\n\\fB%s\\fR\n\\&%s\n", escape(term), escape(text)) }
	flag := func(f *pflag.Flag) {
		value, text := pflag.UnquoteUsage(f)
		names := "--" + f.Name
		if f.Shorthand != "" {
			names = "-" + f.Shorthand + ", " + names
		}
		entry(strings.TrimSpace(names+" "+value), text)
	}
	fmt.Fprintf(&page, manHead, root.Short, escape(root.Long))
	page.WriteString(".SH OPTIONS\n")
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
	page.WriteString(manExitStatus)
	page.WriteString(".SH FILES\n")
	entry(scheduler.SiteFile, "The site's settings.")
	entry("~/.config/hpcq/config.toml", "Your settings. hpcq config prints them.")
	return page.String()
}
