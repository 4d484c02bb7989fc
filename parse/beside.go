package parse

import (
	"io"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/parse/rules"
	"hpcq/parse/slurm"
)

// Rules is what saved output tells of a site's rules, and of what its jobs ask for.
type Rules struct {
	Book    rules.Book
	Entries []rules.Entry
}

const maxWithRules = 64 << 20

func readWhole(r io.Reader) (string, error) {
	whole, err := io.ReadAll(io.LimitReader(r, maxWithRules+1))
	if err == nil && len(whole) > maxWithRules {
		err = &model.LimitError{What: "the output has a site's rules in it, and is over 64 MiB"}
	}
	return string(whole), err
}

// readPBSBesideRules reads a file that holds the output of several of PBS's commands.
func readPBSBesideRules(r io.Reader, zone *time.Location, out *model.Listing) (Rules, error) {
	whole, err := readWhole(r)
	if err != nil {
		return Rules{}, err
	}
	saved, err := pbs.SplitSaved(whole, zone)
	if err != nil {
		return Rules{}, err
	}
	out.Scheduler = model.PBS
	if saved.Jobs != "" {
		if err := readOne(strings.NewReader(saved.Jobs), zone, out); err != nil {
			return Rules{}, err
		}
	}
	return Rules{Book: saved.Book, Entries: saved.Entries}, saved.ListNodes(out)
}

// readBesideRules reads a file that holds the output of several of Slurm's commands.
func readBesideRules(r io.Reader, zone *time.Location, out *model.Listing) (Rules, error) {
	whole, err := readWhole(r)
	if err != nil {
		return Rules{}, err
	}
	saved := slurm.SplitSaved(whole, zone)
	for _, listing := range []string{saved.Jobs, saved.Nodes} {
		if listing == "" {
			continue
		}
		if err := readOne(strings.NewReader(listing), zone, out); err != nil {
			return Rules{}, err
		}
	}
	found := Rules{Book: saved.Site}
	for _, detail := range out.Details {
		if entry, ok := slurm.EntryOf(detail, zone); ok {
			found.Entries = append(found.Entries, entry)
		}
	}
	return found, nil
}
