package gridengine

import (
	"io"
	"time"

	"hpcq/parse/model"
)

func readAccountingDetails(r io.Reader, zone *time.Location, out *model.Listing) error {
	return ReadAccounting(r, zone, true, out)
}
