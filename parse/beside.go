package parse

import (
	"io"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/parse/slurm"
)

// Rules is what saved output tells of a site's rules, and of what its jobs ask for.
type Rules struct {
	Book    rules.Book
	Entries []rules.Entry
}

const maxWithRules = 64 << 20

// readBesideRules reads a file that holds the output of several of Slurm's commands.
func readBesideRules(r io.Reader, zone *time.Location, out *model.Listing) (Rules, error) {
	whole, err := io.ReadAll(io.LimitReader(r, maxWithRules+1))
	if err != nil {
		return Rules{}, err
	}
	if len(whole) > maxWithRules {
		return Rules{}, &model.LimitError{What: "the output has a site's rules in it, and is over 64 MiB"}
	}
	saved := slurm.SplitSaved(string(whole), zone)
	for _, listing := range []string{saved.Jobs, saved.Nodes} {
		if listing == "" {
			continue
		}
		if err := readOne(buffered(strings.NewReader(listing)), zone, out); err != nil {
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
