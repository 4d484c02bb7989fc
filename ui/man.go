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
.nh
.ad l
.SH NAME
hpcq \- %s
.SH SYNOPSIS
.B hpcq
[\fICOMMAND\fR] [\fIOPTIONS\fR] [\fIFILTER\fR...]
.SH DESCRIPTION
%s`

const manExitStatus = `.SH EXIT STATUS
0 done; 1 failed; 2 wrong usage; 3 a job that was waited for did not complete; 4 the wait timed out.
`

func manPage(root *cobra.Command) string {
	var page strings.Builder
	entry := func(term, text string) {
		fmt.Fprintf(&page, ".TP\n\\fB%s\\fR\n\\&%s\n", escapeRoff(term), escapeRoff(text))
	}
	flag := func(f *pflag.Flag) {
		value, text := pflag.UnquoteUsage(f)
		names := "--" + f.Name
		if f.Shorthand != "" {
			names = "-" + f.Shorthand + ", " + names
		}
		entry(strings.TrimSpace(names+" "+value), text)
	}
	fmt.Fprintf(&page, manHead, root.Short, manText(root.Long+"\n\n"+root.Example+"\n\n"+filterHelp))
	page.WriteString(".SH OPTIONS\n")
	root.PersistentFlags().VisitAll(flag)
	page.WriteString(".SH COMMANDS\n")
	for _, group := range root.Groups() {
		page.WriteString(".SS " + group.ID + "\n")
		for _, command := range commandsOf(root, group) {
			// The filters of jobs stand once, above.
			description := strings.TrimSuffix(descriptionOf(command), "\n\n"+filterHelp)
			fmt.Fprintf(&page, ".PP\n\\fBhpcq %s\\fR\n.RS\n", escapeRoff(command.Use))
			page.WriteString(manText(description + "\n\n" + command.Example))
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

// escapeRoff keeps hyphens and quotes as they are typed, so that an example can be copied.
func escapeRoff(text string) string {
	return strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "~", `\(ti`).Replace(text)
}

// manText sets the paragraphs of a help text. One that is indented keeps its lines.
func manText(text string) string {
	var paragraphs []string
	for paragraph := range strings.SplitSeq(escapeRoff(text), "\n\n") {
		if strings.HasPrefix(paragraph, " ") {
			paragraph = ".EX\n" + strings.ReplaceAll(strings.TrimLeft(paragraph, " "), "\n  ", "\n") + "\n.EE"
		}
		paragraphs = append(paragraphs, paragraph+"\n")
	}
	return strings.Join(paragraphs, ".PP\n")
}
