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
	cleanUp := transform.Chain(unicode.BOMOverride(transform.Nop), unpaste{})
	input := bufio.NewReaderSize(transform.NewReader(r, cleanUp), maxPreamble)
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
