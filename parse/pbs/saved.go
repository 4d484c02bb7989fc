package pbs

import (
	"io"
	"time"

	"hpcq/parse/internal/saved"
	"hpcq/parse/model"
)

const tableStart = `Job ID\s+(Name|Username)\s`

func withDetails(read func(io.Reader, Options, *model.Listing) error) saved.Reader {
	return func(r io.Reader, zone *time.Location, out *model.Listing) error {
		return read(r, Options{Zone: zone, Details: true}, out)
	}
}

func readSavedTable(r io.Reader, zone *time.Location, out *model.Listing) error {
	return ReadTable(r, Options{Zone: zone}, out)
}
