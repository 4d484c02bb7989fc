package pbs

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// ReadEntries reads what ReadJobs does, or for Torque ReadXML, with what each job asks for or holds. Times are in UTC.
func ReadEntries(r io.Reader, scheduler model.Scheduler, out *model.Listing) ([]rules.Entry, error) {
	if scheduler == model.Torque {
		return readEntries(r, readXML, time.UTC, out)
	}
	return readEntries(r, readJobs, time.UTC, out)
}

func readEntries(
	r io.Reader, read func(io.Reader, *jobSet) error, zone *time.Location, out *model.Listing,
) ([]rules.Entry, error) {
	book := ledger{asks: map[waiter]*rules.Ask{}, alike: map[string]*rules.Ask{}, holds: map[string]rules.Amounts{}}
	book.zone = zone
	jobs := newJobSet(Options{Zone: zone, Fold: true}, out)
	jobs.observe = book.note
	err := read(r, jobs)
	entries := make([]rules.Entry, len(out.Jobs))
	for i, job := range out.Jobs {
		entries[i] = rules.Entry{Job: job, Ask: book.asks[waiter{job.Base, job.RawState}], Holds: book.holds[job.ID]}
	}
	return entries, err
}

// waiter is a waiting job, or those of an array's subjobs that are in one state.
type waiter struct{ base, state string }

// ledger keeps what a job's row has no room for.
type ledger struct {
	zone  *time.Location
	asks  map[waiter]*rules.Ask
	alike map[string]*rules.Ask    // by all that is in them
	holds map[string]rules.Amounts // by id
}

func (l ledger) note(job *model.Job, r *record) {
	key := waiter{job.Base, job.RawState}
	switch {
	case job.State.Active():
		l.holds[job.ID] = holdsOf(job, r)
	case job.State.Waiting() && l.asks[key] == nil:
		ask := askOf(job, r, l.zone)
		content := fmt.Sprint(ask)
		if l.alike[content] == nil {
			l.alike[content] = &ask
		}
		l.asks[key] = l.alike[content]
	}
}

func holdsOf(job *model.Job, r *record) rules.Amounts {
	holds := r.under("Resource_List").amounts()
	if r.torque {
		holds[model.CPUs] = int64(job.CPUs.Or(1))
		holds[model.GPUs] = int64(job.GPUs.Or(0))
	}
	return holds
}

func askOf(job *model.Job, r *record, zone *time.Location) rules.Ask {
	ask := askFor(r.under("Resource_List"))
	ask.User = job.User
	ask.Account = job.Account
	ask.Queues = []string{job.Queue}
	if job.Cause != model.BadInput {
		ask.Begin = text.Time(r.get("Execution_Time"), zone)
	}
	_, host, _ := strings.Cut(r.get("Job_Owner"), "@")
	group, _, _ := strings.Cut(cmp.Or(r.get("egroup"), r.get("group_list")), "@")
	ask.Own[ownQueue] = job.Queue
	ask.Own[ownHost] = host
	ask.Own[ownGroup] = group
	ask.Own[ownProject] = r.get("project")
	if r.torque && isQueued(job) && job.Reason == "" {
		ask.Own[ownSilent] = "yes"
	}
	return ask
}
