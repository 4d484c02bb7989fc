package pbs

import (
	"io"
	"time"

	"hpcq/parse/internal/saved"
	"hpcq/parse/model"
)

const tableStart = `Job ID\s+(Name|Username)\s`

// SavedFormats declares the saved output of PBS and Torque that package parse recognises.
func SavedFormats() []saved.Format {
	return []saved.Format{
		{Scheduler: model.PBS, Start: `Job Id:\s+\d`, Read: withDetails(ReadJobs)},
		{Scheduler: model.PBS, Start: tableStart, Read: readSavedTable},
		{
			Scheduler: model.PBS,
			Start:     `\{\s*"(timestamp|pbs_version|pbs_server|Jobs|nodes)"`,
			Read:      withDetails(ReadJSON),
		},
		{Scheduler: model.Torque, Start: saved.XMLProlog + `<Data>`, Read: withDetails(ReadXML)},
		{Scheduler: model.PBS, Start: `[\w.\[\]-]+\s*\n\s+(Mom|state|ntype) = `, Read: ReadNodes},
	}
}

func withDetails(read func(io.Reader, Options, *model.Listing) error) saved.Reader {
	return func(r io.Reader, zone *time.Location, out *model.Listing) error {
		return read(r, Options{Zone: zone, Details: true}, out)
	}
}

func readSavedTable(r io.Reader, zone *time.Location, out *model.Listing) error {
	return ReadTable(r, Options{Zone: zone}, out)
}
