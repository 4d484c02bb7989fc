package ui

import (
	"fmt"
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

// takesNoNames refuses a name that was meant as the value of a flag.
func (s *session) takesNoNames(command, wanted, flag, name string) error {
	meant := s.invocation().Suggest(command, flag, name)
	return usage(fmt.Errorf("%s takes no names; for %s, run %s", command, wanted, meant))
}
