// Package parse recognises saved scheduler output by its content, and hands it to the parser of its format.
package parse

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hpcq/parse/gridengine"
	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/parse/slurm"
)

// formats has a line for each parser. Of two patterns that match at one place, the earlier wins.
var formats = slices.Concat(
	slurm.SavedFormats(),
	gridengine.SavedFormats(),
	pbs.SavedFormats(),
)

// Read reads saved output of any scheduler into out, and sets out.Scheduler.
// Times without a zone are taken to be in zone.
func Read(r io.Reader, zone *time.Location, out *model.Listing) error {
	_, err := ReadWithRules(r, zone, out)
	return err
}

// ReadWithRules is Read, and also returns the site's rules. It has no Book if the output does not hold them.
func ReadWithRules(r io.Reader, zone *time.Location, out *model.Listing) (Rules, error) {
	cleanUp := transform.Chain(unicode.BOMOverride(transform.Nop), unpaste{})
	input := buffered(transform.NewReader(r, cleanUp))
	head, err := input.Peek(maxPreamble)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return Rules{}, err
	case slurm.HoldsRules(string(head)):
		return readBesideRules(input, zone, out)
	case pbs.HoldsRules(string(head)):
		return readPBSBesideRules(input, zone, out)
	}
	return Rules{}, readOne(input, zone, out)
}

func buffered(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(r, maxPreamble) }

// readOne reads the output of one command.
func readOne(input *bufio.Reader, zone *time.Location, out *model.Listing) error {
	head, err := input.Peek(maxPreamble)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	found, err := recognise(head)
	if err != nil {
		return err
	}
	if _, err := input.Discard(found.offset); err != nil {
		return err
	}
	out.Scheduler = found.format.Scheduler
	return found.format.Read(input, zone, out)
}
