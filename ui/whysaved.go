package ui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
)

// maxUnasked is how many jobs are explained when none was named.
const maxUnasked = 5

// whySaved is why for saved output and no id: it explains the one job, those in trouble, or else the nodes or a log.
func (s *session) whySaved(ctx context.Context, asJSON bool) error {
	saved := s.jobs(ctx)
	jobless := s.fleet.ExplainJobless()
	switch {
	case len(jobless) > 0:
		return s.whyJobless(ctx, jobless, saved, asJSON)
	case len(saved.records) > 1:
		return s.whyTroubled(ctx, nil, saved, asJSON)
	case len(saved.records) == 1:
		job := saved.records[0]
		diagnosis, _, err := s.fleet.Cluster(job.Cluster).Explain(ctx, job)
		if err == nil {
			err = s.writeDiagnosis(diagnosis, asJSON)
		}
		if err != nil {
			return err
		}
		return s.failed(saved.failures)
	}
	diagnosis, err := s.explainWithoutJob(ctx, saved)
	if err != nil {
		return err
	}
	return s.writeDiagnosis(diagnosis, asJSON)
}

func (s *session) explainWithoutJob(ctx context.Context, saved answers[*model.Job]) (model.Diagnosis, error) {
	switch {
	case len(saved.failures) == 1 && saved.failures[0].MayBeLog():
		kind, _ := model.ParseScheduler(s.schedulerName) // load has checked it
		return s.fleet.ExplainSavedLog(saved.failures[0], kind)
	case len(saved.failures) == 1 && saved.reached == 1 && errors.Is(saved.failures[0], errors.ErrUnsupported):
		return s.explainNodes(ctx, saved.failures[0].Cluster)
	}
	if len(saved.failures) == 0 {
		return model.Diagnosis{}, usage(fmt.Errorf("%s lists no job, so ask the sender for the job's id and its "+
			"record. Once a job has ended and left the queue, only the scheduler's accounting has that", s.from))
	}
	return model.Diagnosis{}, s.failed(saved.failures)
}

// whyJobless leads with the diagnoses of refusals, scripts and logs, and goes on to any listed jobs in trouble.
func (s *session) whyJobless(
	ctx context.Context, jobless []model.Diagnosis, saved answers[*model.Job], asJSON bool,
) error {
	if len(saved.records) > 0 {
		return s.whyTroubled(ctx, jobless, saved, asJSON)
	}
	// That it lists no job is no failure.
	isNoListing := func(f scheduler.Failure) bool { return f.MayBeLog() || errors.Is(f, errors.ErrUnsupported) }
	saved.failures = slices.DeleteFunc(saved.failures, isNoListing)
	if len(jobless) > 1 || len(saved.failures) > 0 {
		return s.whyTroubled(ctx, jobless, saved, asJSON)
	}
	return s.writeDiagnosis(jobless[0], asJSON)
}

// mentionJobless tells, beside a job that was asked for, of the refusals, scripts and logs that may not be its.
func (s *session) mentionJobless(diagnosis *model.Diagnosis) {
	for _, other := range s.fleet.ExplainJobless() {
		mention := fmt.Sprintf("The message also holds this: %q. See it with %s", other.Summary, s.fleet.Suggest("why"))
		diagnosis.Evidence = append(diagnosis.Evidence, mention)
	}
}

// whyTroubled explains the jobs in trouble, after the diagnoses that it is given.
func (s *session) whyTroubled(
	ctx context.Context, diagnoses []model.Diagnosis, saved answers[*model.Job], asJSON bool,
) error {
	isSingledOut := s.singledOut(ctx, saved.records)
	groups := listing.InTrouble(saved.records, isSingledOut, s.fleet.HasSavedLog, s.fleet.SavedStranded(ctx))
	if len(groups)+len(diagnoses) == 0 {
		return s.whyUntroubled(ctx, saved, asJSON)
	}
	explained := min(len(groups), maxUnasked)
	for _, alike := range groups[:explained] {
		diagnosis, _, err := s.fleet.Cluster(alike[0].Cluster).Explain(ctx, alike[0])
		if err != nil {
			return err
		}
		if len(alike) > 1 {
			others := "In the same state, for the same reason: " + idsOf(alike[1:]) + "."
			diagnosis.Evidence = append(diagnosis.Evidence, others)
		}
		diagnoses = append(diagnoses, diagnosis)
	}
	more := s.moreInTrouble(slices.Concat(groups[explained:]...))
	if asJSON && more != "" {
		s.warn(more)
	}
	return report[model.Diagnosis]{
		name:    "diagnoses",
		fields:  export.Diagnosis,
		records: diagnoses,
		table: func() []string {
			if more == "" {
				return s.whyLines(diagnoses...)
			}
			return append(s.whyLines(diagnoses...), "", model.Printable(more))
		},
		failures: saved.failures,
	}.write(s, format{json: asJSON})
}

// whyUntroubled is for jobs of which none is in trouble: it explains their nodes, or else asks for an id.
func (s *session) whyUntroubled(ctx context.Context, saved answers[*model.Job], asJSON bool) error {
	if len(saved.failures) > 0 {
		return s.failed(saved.failures)
	}
	if saved.reached == 1 {
		ofNodes, err := s.explainNodes(ctx, saved.records[0].Cluster)
		if err == nil && ofNodes.Summary != "" {
			return s.writeDiagnosis(ofNodes, asJSON)
		}
	}
	held := model.Plural(len(saved.records), "job")
	if s.fleet.HasUnreadBlock() {
		held += " that could be read"
	}
	return usage(fmt.Errorf("%s holds %s, and none waits or has failed, so give the id of one: %s",
		s.from, held, idsOf(saved.records)))
}

func (s *session) explainNodes(ctx context.Context, cluster string) (model.Diagnosis, error) {
	diagnosis, err := s.fleet.Cluster(cluster).ExplainNodes(ctx)
	if s.fleet.HasUnreadBlock() {
		const doubt = "Some of the output could not be read, so hpcq cannot tell whether it shows a job in trouble."
		diagnosis.Evidence = append(diagnosis.Evidence, doubt)
	}
	return diagnosis, err
}

// warnOfSaved tells what a listing of saved output would, for a command that only looks ids up.
func (s *session) warnOfSaved(ctx context.Context) {
	clusters, _ := s.clusters(ctx) // the search for the ids tells of a failure
	for _, cluster := range clusters {
		_, warning, err := cluster.Jobs(ctx, s.scope)
		if errors.Is(err, scheduler.ErrIncomplete) {
			warning = err.Error()
		}
		if warning != "" {
			s.warn(cluster.Name + ": " + warning)
		}
	}
}

// singledOut tells the jobs whose records stand beside the mere rows of others. The sender asks about those.
func (s *session) singledOut(ctx context.Context, jobs []*model.Job) func(*model.Job) bool {
	described := map[model.Key]bool{}
	for _, job := range s.fleet.SavedRecords(ctx) {
		described[job.Key()] = true
	}
	isRow := func(job *model.Job) bool { return !described[job.Key()] }
	hasRows := slices.ContainsFunc(jobs, isRow)
	return func(job *model.Job) bool { return hasRows && !isRow(job) }
}

func (s *session) moreInTrouble(jobs []*model.Job) string {
	if len(jobs) == 0 {
		return ""
	}
	return fmt.Sprintf("Not explained: %s in trouble (%s). Give an id, or see them all with %s",
		model.Plural(len(jobs), "more job"), idsOf(jobs), s.fleet.Suggest("list"))
}

func idsOf(jobs []*model.Job) string {
	ids := make([]string, len(jobs))
	for i, job := range jobs {
		ids[i] = job.ID
	}
	return model.Abridge(ids, 5)
}

// tellWhatWasRead says what was made of a message given with --from.
func (s *session) tellWhatWasRead() {
	if s.fleet == nil {
		return
	}
	for _, line := range s.fleet.SavedAccount() {
		saysIt := func(sentence string) bool { return strings.HasSuffix(sentence, ": "+line+".") }
		if !slices.ContainsFunc(s.evidence, saysIt) {
			s.warn(line)
		}
	}
}
