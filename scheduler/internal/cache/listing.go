package cache

import (
	"context"
	"maps"
	"slices"
	"sync"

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

// The jobs are kept in sections of this many, which are read side by side.
const sectionSize = 5000

func encodeListing(listing *model.Listing) []byte {
	const usualJobSize = 48
	data := make([]byte, 0, usualJobSize*len(listing.Jobs))
	jobs, readings := len(listing.Jobs), len(listing.Readings)
	data = appendSection(data, func(c *coder) { c.summary(listing, &jobs, &readings) })
	for some := range slices.Chunk(listing.Jobs, sectionSize) {
		data = appendSection(data, func(c *coder) {
			for _, job := range some {
				c.job(job)
			}
		})
	}
	return appendSection(data, func(c *coder) {
		for key, reading := range listing.Readings {
			c.reading(&key, &reading)
		}
	})
}

func decodeListing(body []byte, out *model.Listing) bool {
	read := *out
	var jobs, readings int
	first := cutSection(&body)
	first.summary(&read, &jobs, &readings)
	if jobs < 0 || jobs > len(body)/leastRecordSize {
		return false
	}
	read.Jobs = make([]*model.Job, jobs)
	sections := []*coder{first}
	var readers sync.WaitGroup
	for some := range slices.Chunk(read.Jobs, sectionSize) {
		c := cutSection(&body)
		sections = append(sections, c)
		readers.Go(func() { c.readJobs(some, out) })
	}
	last := cutSection(&body)
	var counted map[model.Key]model.Reading
	if out.Readings != nil {
		counted = last.readReadings(readings, out.Cluster)
	}
	readers.Wait()
	if slices.ContainsFunc(append(sections, last), func(c *coder) bool { return c.failed }) {
		return false
	}
	maps.Copy(read.Readings, counted)
	*out = read
	return true
}

func (c *coder) readJobs(jobs []*model.Job, of *model.Listing) {
	job := model.Job{Cluster: of.Cluster, Scheduler: of.Scheduler}
	for i := range jobs {
		c.job(&job)
		if c.failed {
			return
		}
		stored := of.Previous[job.Key()]
		if stored == nil || *stored != job {
			stored = new(job)
		}
		jobs[i] = stored
	}
}

func (c *coder) readReadings(count int, cluster string) map[model.Key]model.Reading {
	readings := map[model.Key]model.Reading{}
	key := model.Key{Cluster: cluster}
	var reading model.Reading
	for ; count > 0 && !c.failed; count-- {
		c.reading(&key, &reading)
		readings[key] = reading
	}
	return readings
}

func (c *coder) summary(listing *model.Listing, jobs, readings *int) {
	c.beginRecord()
	numbers(c, jobs, readings, &listing.Unreadable)
	texts(c, &listing.FirstUnreadable, &listing.Warning)
}

// job names every field but Cluster and Scheduler. A test fails for one that is left out.
func (c *coder) job(j *model.Job) {
	c.beginRecord()
	texts(c,
		&j.ID, &j.Base, &j.Task, &j.Name, &j.User, &j.Account, &j.Queue, &j.QOS, &j.RawState, &j.Reason, &j.Why,
		&j.Path, &j.WorkDir, &j.GPUType, &j.Stuck, &j.Comment, &j.Overrun.Resource,
		(*string)(&j.Depends), (*string)(&j.Hosts), (*string)(&j.Vnodes),
	)
	optionals(c, &j.Tasks, &j.CPUs, &j.GPUs, &j.Nodes, &j.ExitCode, &j.Signal)
	optionals(c, &j.Memory, &j.PeakMemory, &j.Overrun.Limit, &j.Overrun.Peak)
	optionals(c, &j.Elapsed, &j.Limit, &j.CPUTime)
	numbers(c, &j.Submitted, &j.Started, &j.Estimated, &j.Ended, &j.LeavingSince)
	fraction(c, &j.Priority)
	numbers(c, &j.Shape)
	numbers(c, &j.State)
	numbers(c, &j.Cause)
	numbers(c, &j.LimitKind)
	numbers(c, &j.Holds)
	numbers(c, &j.Throttle)
	flags(c, &j.Unlimited, &j.OthersWait, &j.OverrunIsApart, &j.PeakIsOfOneTask, &j.ExitMayBeHigher, &j.ReasonIsPast,
		&j.MemoryIsVirtual, &j.AccountUntold, &j.Pausing)
}

func (c *coder) reading(key *model.Key, r *model.Reading) {
	c.beginRecord()
	texts(c, &key.Base, &key.Task, &r.Steps)
	optionals(c, &r.CPUTime, &r.EndedCPUTime, &r.Ran)
	optionals(c, &r.Memory)
	optionals(c, &r.GPU)
	numbers(c, &r.Lag)
	numbers(c, &r.MemoryKind)
}
