// Package parse recognises saved scheduler output by its content, and hands it to the parser of its format.
package parse

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/parse/slurm"
)

// Read reads saved output of any scheduler into out, and sets out.Scheduler.
// Times without a zone are taken to be in zone.
func Read(r io.Reader, zone *time.Location, out *model.Listing) error {
	_, err := ReadWithRules(r, zone, out)
	return err
}

// ReadWithRules is Read, and also returns the site's rules. It has no Book if the output does not hold them.
func ReadWithRules(r io.Reader, zone *time.Location, out *model.Listing) (Rules, error) {
	found, err := ReadMessage(r, zone, out.Cluster)
	switch {
	case err != nil:
		return Rules{}, err
	case slurm.HoldsRules(found.Text):
		return readBesideRules(strings.NewReader(found.Text), zone, out)
	case pbs.HoldsRules(found.Text):
		return readPBSBesideRules(strings.NewReader(found.Text), zone, out)
	}
	return Rules{}, addParts(found.Parts, out)
}

func holdsRules(text string) bool { return slurm.HoldsRules(text) || pbs.HoldsRules(text) }

// readOne reads a text that holds no rules.
func readOne(r io.Reader, zone *time.Location, out *model.Listing) error {
	found, err := ReadMessage(r, zone, out.Cluster)
	if err != nil {
		return err
	}
	return addParts(found.Parts, out)
}

func addParts(parts []Part, out *model.Listing) error {
	for _, part := range parts {
		read := part.Listing
		out.Scheduler = read.Scheduler
		out.Cluster = read.Cluster
		out.Jobs = append(out.Jobs, read.Jobs...)
		out.Nodes = append(out.Nodes, read.Nodes...)
		out.Details = append(out.Details, read.Details...)
		out.Unreadable += read.Unreadable
		out.FirstUnreadable = cmp.Or(out.FirstUnreadable, read.FirstUnreadable)
		out.Warning = cmp.Or(out.Warning, read.Warning)
		if part.Doubt != "" && len(parts) == 1 {
			return errors.New(part.Doubt)
		}
		if err := cmp.Or(part.Err, out.CheckSize()); err != nil {
			return err
		}
	}
	return nil
}
