package text

import (
	"hash/maphash"
	"strings"

	"hpcq/parse/model"
)

// Pool shares the strings that repeat from job to job, and frees them from the line that they were cut from.
// The zero Pool is ready for use.
type Pool struct {
	// recent has a place for each hash, so names that never repeat neither fill it up nor slow it down.
	recent [2048]string
	last   [15]string // the fields of the job before, which most often are the next one's too
}

var poolSeed = maphash.MakeSeed()

func (p *Pool) get(s string) string {
	place := &p.recent[maphash.String(poolSeed, s)%uint64(len(p.recent))]
	if *place != s {
		*place = strings.Clone(s)
	}
	return *place
}

// Detach makes all the job's text its own or shared, so that the input it came from can be freed or overwritten.
func (p *Pool) Detach(job *model.Job) {
	id := strings.Clone(job.ID)
	within := func(part string) string {
		if at := strings.Index(id, part); at >= 0 {
			return id[at : at+len(part)]
		}
		return strings.Clone(part)
	}
	job.ID = id
	job.Base = within(job.Base)
	job.Task = within(job.Task)
	for i, field := range [len(p.last)]*string{
		&job.Name, &job.User, &job.Account, &job.Queue, &job.QOS, &job.RawState, &job.Reason, &job.Why,
		&job.Path, &job.WorkDir, &job.GPUType, (*string)(&job.Hosts), (*string)(&job.Depends), &job.Comment,
		(*string)(&job.Vnodes),
	} {
		if *field != p.last[i] {
			p.last[i] = p.get(*field)
		}
		*field = p.last[i]
	}
}
