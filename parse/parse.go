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
	_, err := ReadWithRules(r, zone, out)
	return err
}

// ReadWithRules is Read, and also returns the site's rules. It has no Book if the output does not hold them.
func ReadWithRules(r io.Reader, zone *time.Location, out *model.Listing) (Rules, error) {
	picture, err := ReadPicture(r, zone, out)
	return picture.Rules, err
}
