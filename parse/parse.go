// Package parse recognises saved scheduler output by its content, and hands it to the parser of its format.
package parse

import (
	"io"
	"time"

	"hpcq/parse/model"
)

// Read reads saved output of any scheduler into out, and sets out.Scheduler.
// Times without a zone are taken to be in zone.
func Read(r io.Reader, zone *time.Location, out *model.Listing) error {
	_, err := ReadPicture(r, zone, out)
	return err
}
