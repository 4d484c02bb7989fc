package diagnose

import (
	"cmp"
	"slices"

	"hpcq/parse/model"
)

// replaceJob puts in the job's place what its parts, freshly listed, say of it.
func (c *Case) replaceJob(parts []*model.Job) {
	asked := c.Job
	if len(parts) == 0 {
		if asked.Live() {
			c.Job = asked.Vanished()
		}
		return
	}
	switch {
	case asked.Shape == model.Whole:
		c.Parts = parts
		c.Job, _ = model.Summarize(parts)
	case asked.Shape == model.Subrange && len(parts) > 1:
		c.Parts = cutTo(parts, asked.TaskSet())
		whole, _ := model.Summarize(c.Parts)
		c.Job = whole.Part(asked)
	case parts[0].IsRange() && asked.Shape != model.Unstarted:
		c.Job = parts[0].Part(asked)
	default:
		c.Job = sameOrFirst(asked, parts)
	}
}

// cutTo leaves in each range only the tasks that were asked about.
func cutTo(parts []*model.Job, tasks model.TaskSet) []*model.Job {
	cut := slices.Clone(parts)
	for i, part := range parts {
		if common := part.TaskSet().Intersect(tasks); part.IsRange() && len(common) > 0 {
			cut[i] = part.WithTasks(common)
		}
	}
	return cut
}

func sameOrFirst(asked *model.Job, parts []*model.Job) *model.Job {
	for _, part := range parts {
		if part.Key() == asked.Key() {
			return part
		}
	}
	return parts[0]
}

// withRecords adds accounting records to what the queue lists.
// A record gives a listed job its usage, and never overrules it.
func withRecords(parts, records []*model.Job, asked *model.Job) []*model.Job {
	indexOfTask := map[string]int{}
	var ranges []*model.Job
	for i, part := range parts {
		indexOfTask[part.Task] = i
		if part.IsRange() {
			ranges = append(ranges, part)
		}
	}
	for _, record := range records {
		if at, isListed := indexOfTask[record.Task]; isListed {
			parts[at] = withUsage(parts[at], record)
			continue
		}
		inListedRange := slices.ContainsFunc(ranges, record.Overlaps)
		if !inListedRange && tellsOf(record, asked) {
			indexOfTask[record.Task] = len(parts)
			parts = append(parts, record)
		}
	}
	return parts
}

// withUsage prefers the record of a listed job, where the two agree on how it ended.
func withUsage(listed, record *model.Job) *model.Job {
	// Only the record's use shows that what the queue calls cancelled was killed for its memory.
	agrees := record.State == listed.State || listed.State == model.Cancelled && record.Cause == model.OutOfMemory
	if !listed.State.Ended() || !agrees {
		return listed
	}
	merged := *record
	merged.Name = listed.Name // accounting alters odd names
	merged.Depends = listed.Depends
	if code, known := listed.ExitCode.Get(); known && !listed.ExitMayBeHigher && listed.Cause == model.BadExit {
		merged.Cause = cmp.Or(merged.Cause, model.BadExit)
		merged.SetExit(code)
	}
	if listed.Cause == model.Rejected {
		merged.Why = listed.Why // accounting loses the reason
	}
	return &merged
}

// tellsOf reports whether a record is of the job that was asked about, and not of an earlier run or another job.
func tellsOf(record, asked *model.Job) bool {
	if record.Shape == model.Single && asked.Shape != model.Single {
		return false
	}
	knownToHaveEnded := !asked.Live() && asked.Cause != model.Vanished
	return asked.Shape == model.Whole || knownToHaveEnded || record.Concludes(asked)
}
