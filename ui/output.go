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

// report is a listing with all that is needed to write it in any format.
type report[T any] struct {
	name     string // in JSON, and in "no jobs"
	fields   []export.Field[T]
	records  []T
	table    func() []string // called only if a table is wanted
	failures []scheduler.Failure
}

func drawTable[T any](s *session, columns []listing.Column[T], rows []T) []string {
	table := listing.Table[T]{Columns: columns}
	return table.Lines(rows, s.width(), s.theme)
}

// write gives what the clusters that answered had to say, and fails if any did not.
func (r report[T]) write(s *session, f format) error {
	if err := r.writeRecords(s, f); err != nil {
		return err
	}
	return s.failed(r.failures)
}

func (r report[T]) writeRecords(s *session, f format) error {
	switch {
	case f.json:
		return export.JSON(s.stdout, r.name, r.fields, r.records, exportedFailures(r.failures), s.hidden.all()...)
	case len(r.records) == 0 && len(r.failures) > 0:
		return nil // anything printed would look like an empty queue
	case f.csv:
		return export.CSV(s.stdout, r.fields, r.records)
	case len(r.records) == 0 && s.from != "" && len(s.fleet.SavedAccount()) > 0:
		s.say("The lines that were read have no " + r.name + " to show.")
		return nil
	case len(r.records) == 0:
		s.say("There are no " + r.name + " to show.")
		return nil
	}
	return s.print(r.table())
}

func exportedFailures(failures []scheduler.Failure) []export.Failure {
	var exported []export.Failure
	for _, failure := range failures {
		exported = append(exported, export.Failure{Cluster: failure.Cluster, Message: failure.Err.Error()})
	}
	return exported
}
