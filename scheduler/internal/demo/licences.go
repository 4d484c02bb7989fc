package demo

import (
	"context"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
)

const (
	matlab         model.Resource = "matlab licence"
	matlabLicences int64          = 2
)

var lacksLicence = status{state: model.Pending, reason: "Licenses", why: "waits for a software licence"}

// addLicenceUsers gives a running job all the licences, and has others wait for one each, in a queue of their own.
func addLicenceUsers(c *cluster, holder *job) model.Queue {
	holder.licences = matlabLicences
	c.addNodes(rack{queue: "apps", prefix: "app", nodes: 1, cpus: 32, gigs: 128})
	for i, user := range []string{"bob", "dave", "erin", "frank"} {
		h := habit{user: user, name: "fit_model", queue: "apps", cpus: 2, gigs: 8, limit: time.Hour}
		c.addStuck(h, time.Duration(170-30*i)*time.Minute, lacksLicence).licences = 1
	}
	return timedQueue("apps", day)
}

func (c *cluster) lacksLicences(j *job) bool {
	return j.licences > 0 && c.licencesInUse()+j.licences > matlabLicences
}

func (c *cluster) licencesInUse() int64 {
	var used int64
	for _, j := range c.jobs {
		if j.State.Active() {
			used += j.licences
		}
	}
	return used
}

func (b *Backend) licenceStock() model.Limit {
	b.mu.Lock()
	defer b.mu.Unlock()
	used := model.Some(b.cluster.licencesInUse())
	return model.Limit{Owner: "the cluster", Resource: matlab, Per: model.InTotal, Value: matlabLicences, Used: used}
}

// Entries implements backend.EntryLister. It adds the licences to what the rows tell.
func (b *Backend) Entries(context.Context, backend.Query) ([]rules.Entry, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.cluster.advanceTo(b.now())
	var entries []rules.Entry
	for _, j := range b.cluster.jobs {
		if !j.Live() {
			continue
		}
		entry := rules.EntryOf(new(j.Job))
		switch {
		case j.licences == 0:
		case entry.Ask != nil:
			entry.Ask.Shared = rules.Amounts{matlab: j.licences}
		default:
			entry.Holds[matlab] = j.licences
		}
		entries = append(entries, entry)
	}
	return entries, nil
}
