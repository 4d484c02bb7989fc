package cache

import (
	"context"
	"maps"
	"slices"

	"hpcq/parse/model"
)

// KeepListing stores a poll in the background, and then releases the claim, which may be nil. The caller may go on
// to change the listing, though not its jobs. Its nodes and details are not kept.
func (s *Store) KeepListing(key Key, header Header, polled *model.Listing, claim *Claim) {
	if s == nil {
		return
	}
	kept := &model.Listing{
		Jobs: slices.Clone(polled.Jobs), Readings: maps.Clone(polled.Readings),
		Unreadable: polled.Unreadable, FirstUnreadable: polled.FirstUnreadable, Warning: polled.Warning,
	}
	s.inBackground(func() {
		defer claim.Release()
		_ = s.write(context.Background(), key, entry{header, encodeListing(kept)})
	})
}

// ReadListing fills an empty listing as the poll did: it stamps its Cluster and Scheduler, shares its Previous jobs,
// and adds to its Readings unless they are nil. On a miss the listing is as it was.
func (s *Store) ReadListing(ctx context.Context, key Key, out *model.Listing) (header Header, found bool) {
	stored, err := s.read(ctx, key)
	if err != nil || !decodeListing(stored.body, out) {
		return Header{}, false
	}
	return stored.Header, true
}

func encodeListing(listing *model.Listing) []byte {
	const usualJobSize = 48
	c := &coder{data: make([]byte, 0, usualJobSize*len(listing.Jobs))}
	jobs, readings := len(listing.Jobs), len(listing.Readings)
	c.summary(listing, &jobs, &readings)
	for _, job := range listing.Jobs {
		c.job(job)
	}
	for key, reading := range listing.Readings {
		c.reading(&key, &reading)
	}
	return c.data
}

func decodeListing(body []byte, out *model.Listing) bool {
	c := &coder{data: body, decoding: true}
	read := *out
	var jobs, readings int
	c.summary(&read, &jobs, &readings)
	if jobs < 0 || jobs > len(body) {
		return false
	}
	read.Jobs = make([]*model.Job, jobs)
	job := model.Job{Cluster: out.Cluster, Scheduler: out.Scheduler}
	for i := range read.Jobs {
		c.job(&job)
		stored := out.Previous[job.Key()]
		if stored == nil || *stored != job {
			stored = new(job)
		}
		read.Jobs[i] = stored
	}
	counted := map[model.Key]model.Reading{}
	key := model.Key{Cluster: out.Cluster}
	var reading model.Reading
	for ; readings > 0 && out.Readings != nil && !c.failed; readings-- {
		c.reading(&key, &reading)
		counted[key] = reading
	}
	if c.failed {
		return false
	}
	maps.Copy(read.Readings, counted)
	*out = read
	return true
}

func (c *coder) summary(listing *model.Listing, jobs, readings *int) {
	c.beginRecord()
	number(c, jobs)
	number(c, readings)
	number(c, &listing.Unreadable)
	text(c, &listing.FirstUnreadable)
	text(c, &listing.Warning)
}

// job names every field but Cluster and Scheduler. A test fails for one that is left out.
func (c *coder) job(j *model.Job) {
	c.beginRecord()
	for _, field := range [...]*string{
		&j.ID, &j.Base, &j.Task, &j.Name, &j.User, &j.Account, &j.Queue, &j.QOS, &j.RawState, &j.Reason, &j.Why,
		&j.Path, &j.WorkDir, &j.GPUType, &j.Stuck, &j.Comment, &j.Overrun.Resource,
		(*string)(&j.Depends), (*string)(&j.Hosts), (*string)(&j.Vnodes),
	} {
		text(c, field)
	}
	optionals(c, &j.Tasks, &j.CPUs, &j.GPUs, &j.Nodes, &j.ExitCode, &j.Signal)
	optionals(c, &j.Memory, &j.PeakMemory, &j.Overrun.Limit, &j.Overrun.Peak)
	optionals(c, &j.Elapsed, &j.Limit, &j.CPUTime)
	for _, field := range [...]*model.Time{&j.Submitted, &j.Started, &j.Estimated, &j.Ended, &j.LeavingSince} {
		number(c, field)
	}
	fraction(c, &j.Priority)
	number(c, &j.Shape)
	number(c, &j.State)
	number(c, &j.Cause)
	number(c, &j.LimitKind)
	number(c, &j.Holds)
	number(c, &j.Throttle)
	flags(c, &j.Unlimited, &j.OthersWait, &j.OverrunIsApart, &j.PeakIsOfOneTask, &j.ExitMayBeHigher, &j.ReasonIsPast,
		&j.MemoryIsVirtual, &j.AccountUntold, &j.Pausing)
}

func (c *coder) reading(key *model.Key, r *model.Reading) {
	c.beginRecord()
	text(c, &key.Base)
	text(c, &key.Task)
	text(c, &r.Steps)
	optionals(c, &r.CPUTime, &r.EndedCPUTime, &r.Ran)
	optionals(c, &r.Memory)
	optionals(c, &r.GPU)
	number(c, &r.Lag)
	number(c, &r.MemoryKind)
}
