package ui

import (
	"github.com/spf13/cobra"

	"hpcq/scheduler"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
)

// format is how a listing is written. The zero format is a table.
type format struct{ json, csv bool }

func (f *format) addFlags(command *cobra.Command) {
	command.Flags().BoolVar(&f.json, "json", false, "write JSON")
	command.Flags().BoolVar(&f.csv, "csv", false, "write CSV")
	command.MarkFlagsMutuallyExclusive("json", "csv")
}

// failed names each cluster that failed. It is nil if none did.
func (s *session) failed(failures []scheduler.Failure) error {
	for _, failure := range failures {
		s.complain(failure)
	}
	if len(failures) > 0 {
		return errReported
	}
	return nil
}

// report is a listing with all that is needed to write it in any format.
type report[T any] struct {
	name     string // in JSON, and in "no jobs"
	fields   []export.Field[T]
	records  []T
	table    func() []string
	failures []scheduler.Failure
}

func tableOf[T any](s *session, columns []listing.Column[T], rows []T) func() []string {
	return func() []string { return (&listing.Table[T]{Columns: columns}).Lines(rows, s.width(), s.theme) }
}

// write gives what the clusters that answered had to say, and fails if any did not.
func (r report[T]) write(s *session, f format) (err error) {
	switch {
	case f.json:
		var failures []export.Failure
		for _, failure := range r.failures {
			failures = append(failures, export.Failure{Cluster: failure.Cluster, Message: failure.Err.Error()})
		}
		err = export.JSON(s.stdout, r.name, r.fields, r.records, failures)
	case len(r.records) == 0 && len(r.failures) > 0: // anything printed would look like an empty queue
	case f.csv:
		err = export.CSV(s.stdout, r.fields, r.records)
	case len(r.records) == 0:
		s.say("There are no " + r.name + " to show.")
	default:
		err = s.print(r.table())
	}
	if err != nil {
		return err
	}
	return s.failed(r.failures)
}
