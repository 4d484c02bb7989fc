package ui

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hpcq/ui/internal/export"
)

// order is how the flags have a listing sorted. The zero order is the listing's usual one.
type order struct {
	key      string
	reversed bool
}

func (o *order) addFlags(command *cobra.Command, keys []string) {
	help := "sort by `KEY`, with the largest or latest first: " + strings.Join(keys, ", ")
	command.Flags().Var(sortFlag{key: &o.key, keys: keys}, "sort", help)
	command.Flags().BoolVar(&o.reversed, "reverse", false, "reverse the order")
	completeFlag(command, "sort", cobra.FixedCompletions(keys, cobra.ShellCompDirectiveNoFileComp))
}

// sortByField is for a listing whose keys are the names of its fields.
func sortByField[T any](records []T, fields []export.Field[T], o order) {
	if at := slices.Index(export.Names(fields), o.key); at >= 0 {
		export.Sort(records, fields[at])
	}
	if o.reversed {
		slices.Reverse(records)
	}
}

// sortFlag is one of a listing's keys.
type sortFlag struct {
	key  *string
	keys []string
}

func (f sortFlag) Set(text string) error {
	key := export.SortKey(text)
	if !slices.Contains(f.keys, key) {
		return errors.New("choose one of " + strings.Join(f.keys, ", "))
	}
	*f.key = key
	return nil
}

func (f sortFlag) String() string { return *f.key }

func (sortFlag) Type() string { return "KEY" }
