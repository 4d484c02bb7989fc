package ui

import (
	"slices"

	"github.com/spf13/cobra"

	"hpcq/internal/spell"
	"hpcq/scheduler"
)

// typo is a first word that is nearly the name of a command. The zero typo is none.
type typo struct {
	word  string
	meant string // the command line, mended
}

// findTypo looks at the first word that the root command was left with.
func (s *session) findTypo(root *cobra.Command) typo {
	words := root.Flags().Args()
	if len(words) == 0 {
		return typo{}
	}
	var names []string
	for _, command := range root.Commands() {
		if !command.Hidden {
			names = append(names, command.Name())
		}
	}
	name, found := spell.Nearest(words[0], names)
	if !found || name == words[0] {
		return typo{}
	}
	mended := slices.Clone(s.args)
	mended[slices.Index(mended, words[0])] = name
	return typo{word: words[0], meant: scheduler.Invocation{Program: programName()}.Suggest(mended...)}
}

func (t typo) advice() string { return "if you meant the command, run " + t.meant }
