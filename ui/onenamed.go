package ui

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
)

// oneJobByIDOrName never picks among several jobs that a name could mean: its error lists them,
// and gives the command for the first.
func (s *session) oneJobByIDOrName(ctx context.Context, arg string, command ...string) (*model.Job, error) {
	if listing.IsID(arg) {
		return s.oneJob(ctx, []string{arg})
	}
	// A cluster that did not answer may have another job of that name, so an error is not passed over.
	jobs, err := s.jobsByIDOrName(ctx, []string{arg})
	switch {
	case len(jobs) == 0:
		return nil, err
	case len(jobs) == 1 && err == nil:
		return jobs[0], nil
	}
	s.listCandidates(jobs)
	const format = "%q could mean more than one job; give an id, as in %s"
	example := s.fleet.Cluster(jobs[0].Cluster).Suggest(append(command, jobs[0].ID)...)
	return nil, errors.Join(err, fmt.Errorf(format, listing.NamePattern(arg), example))
}

// listCandidates writes to stderr, since stdout is for the log.
func (s *session) listCandidates(jobs []*model.Job) {
	table := tabwriter.NewWriter(s.stderr, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "ID\tCLUSTER\tSTATE\tNAME\tUSER\tSUBMITTED")
	for _, job := range jobs {
		submitted := ""
		if age, isKnown := s.fleet.Cluster(job.Cluster).Now().Since(job.Submitted).Get(); isKnown {
			submitted = model.Span(age) + " ago"
		}
		cells := []string{job.ID, job.Cluster, job.State.String(), job.Name, job.User, submitted}
		for i, cell := range cells {
			cells[i] = model.Printable(cell)
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // there is nowhere else to complain
}
