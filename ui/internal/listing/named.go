package listing

import (
	"cmp"
	"slices"

	"hpcq/parse/model"
)

// IsID reports whether the text is an id in the spelling of some scheduler.
func IsID(text string) bool { return idSyntax.MatchString(text) }

// Named is the jobs that someone means by a name or a pattern, the latest first, with each array as one job.
// Of each name those are the ones in the queue or, failing that, the last to end. It counts the others.
func (x *Index) Named(pattern string) (meant []*model.Job, others int) {
	var matched []*model.Job
	for _, row := range x.entries {
		if goesBy(row.Job, pattern) {
			whole := row.Job.Whole()
			whole.Ended = row.lastEnd()
			matched = append(matched, whole)
		}
	}
	slices.Reverse(matched) // of equals, the highest id is the latest
	slices.SortStableFunc(matched, latestFirst)
	taken := map[string]bool{}
	for _, job := range matched {
		if job.Live() || !taken[job.Name] {
			meant = append(meant, job)
		}
		taken[job.Name] = true
	}
	return meant, len(matched) - len(meant)
}

// goesBy takes the job's own name, or the name or Snakemake rule that the screen shows for it.
func goesBy(job *model.Job, pattern string) bool {
	shown := ShownName(job)
	isShownOtherwise := shown != job.Name
	return NameMatches(job.Name, pattern) ||
		isShownOtherwise && (NameMatches(shown, pattern) || commentMatches(job, pattern))
}

// lastEnd is when the last of the row's jobs ended. It is unknown while one is in the queue.
func (r Row) lastEnd() model.Time {
	if r.Fold == nil || r.Job.Live() {
		return r.Job.Ended
	}
	return slices.MaxFunc(r.Fold.Parts, func(a, b *model.Job) int { return cmp.Compare(a.Ended, b.Ended) }).Ended
}

func latestFirst(a, b *model.Job) int {
	switch {
	case a.Live() && b.Live():
		return cmp.Compare(b.Submitted, a.Submitted)
	case a.Live():
		return -1
	case b.Live():
		return 1
	}
	return cmp.Compare(b.Ended, a.Ended)
}
