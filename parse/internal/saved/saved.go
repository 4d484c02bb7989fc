// Package saved describes the blocks of saved output, which each parser finds for package parse.
package saved

import (
	"errors"
	"io"
	"time"

	"hpcq/parse/model"
)

// Reader reads one format from its start. Times without a zone are taken to be in zone.
type Reader func(r io.Reader, zone *time.Location, out *model.Listing) error

// Zoneless adapts the reader of a format that holds no local times.
func Zoneless(read func(io.Reader, *model.Listing) error) Reader {
	return func(r io.Reader, _ *time.Location, out *model.Listing) error { return read(r, out) }
}

// Refuse is the Reader of a format that is known and not read. The message says what to save in its place.
func Refuse(message string) Reader {
	return func(io.Reader, *time.Location, *model.Listing) error { return errors.New(message) }
}
