package ui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
)

// Each diagnosis takes several requests of the scheduler.
const maxExplained = 50

func (s *session) whyCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "why ID|NAME...",
		Short: "Say why a job is in its state, and what to do",
		Long: "Say why a job is in its state, and what to do.\n\n" +
			"A NAME means the jobs of that name that wait or run, or else the last to end. " +
			"* stands for any text. Write name:2024 for a name that looks like an id.\n\n" +
			"With --from and no ID, it explains the jobs in trouble in a message, or a job's log.",
		ValidArgsFunction: s.completeIDsAndNames,
		RunE:              s.run(func(ctx context.Context, args []string) error { return s.why(ctx, args, asJSON) }),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	return command
}

func (s *session) why(ctx context.Context, args []string, asJSON bool) error {
	if len(args) > maxExplained {
		return usage(s.tooManyToExplain(len(args)))
	}
	ctx = scheduler.InOneLook(ctx)
	if len(args) == 0 && s.from != "" {
		return s.whySaved(ctx, asJSON)
	}
	isName := func(arg string) bool { return !listing.IsID(arg) }
	if s.from != "" && !slices.ContainsFunc(args, isName) {
		s.warnOfSaved(ctx)
	}
	if len(args) == 0 || len(args) == 1 && listing.IsID(args[0]) {
		return s.whyOne(ctx, args, asJSON)
	}
	jobs, notFound := s.jobsByIDOrName(ctx, args)
	if len(jobs) > maxExplained {
		return usage(s.tooManyToExplain(len(jobs)))
	}
	var failures []scheduler.Failure
	for _, err := range separate(notFound) {
		failures = append(failures, asFailure(err))
	}
	var diagnoses []model.Diagnosis
	for _, job := range jobs {
		diagnosis, _, err := s.fleet.Cluster(job.Cluster).Explain(ctx, job)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			failures = append(failures, scheduler.Failure{Cluster: job.Cluster, Err: fmt.Errorf("%s: %w", job.ID, err)})
			continue
		}
		diagnoses = append(diagnoses, diagnosis)
	}
	if len(diagnoses) > 0 {
		s.mentionJobless(&diagnoses[len(diagnoses)-1])
	}
	return report[model.Diagnosis]{
		name:     "diagnoses",
		fields:   export.Diagnosis,
		records:  diagnoses,
		table:    func() []string { return s.whyLines(diagnoses...) },
		failures: failures,
	}.write(s, format{json: asJSON})
}

// whyOne differs from the rest in its JSON, which is the diagnosis alone.
func (s *session) whyOne(ctx context.Context, args []string, asJSON bool) error {
	job, err := s.oneJob(ctx, args)
	if err != nil {
		return err
	}
	diagnosis, _, err := s.fleet.Cluster(job.Cluster).Explain(ctx, job)
	if err != nil {
		return err
	}
	s.mentionJobless(&diagnosis)
	return s.writeDiagnosis(diagnosis, asJSON)
}

func (s *session) writeDiagnosis(diagnosis model.Diagnosis, asJSON bool) error {
	if asJSON {
		_, err := s.stdout.Write(export.Line(export.Diagnosis, diagnosis))
		return err
	}
	return s.print(s.whyLines(diagnosis))
}

func (s *session) tooManyToExplain(jobs int) error {
	return fmt.Errorf("why takes up to %d jobs at a time, and this is %d; give an array by its own id, or run %s",
		maxExplained, jobs, s.invocation().Suggest("problems", "--me"))
}

func (s *session) whyLines(diagnoses ...model.Diagnosis) []string {
	var lines []string
	for i, diagnosis := range diagnoses {
		if i > 0 {
			lines = append(lines, "")
		}
		if diagnosis.Job != nil {
			lines = append(lines, whyHeading(diagnosis.Job))
		}
		s.evidence = append(s.evidence, diagnosis.Evidence...)
		lines = append(lines, listing.PrintedWhy(s.theme, diagnosis, s.width())...)
	}
	return lines
}

// whyHeading reads "12 train (alice on east)".
func whyHeading(job *model.Job) string {
	whose := job.Cluster
	if job.User != "" {
		whose = job.User + " on " + job.Cluster
	}
	title := listing.Title(job)
	const longestID = 40
	if len(job.ID) > longestID && job.Tasks.Known() { // a list of scattered tasks
		title = strings.Replace(title, job.ID, job.Base+", "+model.Plural(job.Tasks.Or(0), "task")+" of", 1)
	}
	if job.ID == model.UnknownID {
		title = model.Printable(cmp.Or(listing.ShownName(job), "A job")) + ", whose id is not given"
	}
	return title + " (" + model.Printable(whose) + ")"
}
