package gridengine

import (
	"cmp"
	"io"
	"strings"
	"time"

	"hpcq/parse/internal/text"
)

// share is the part of a running job that is in one queue instance.
type share struct {
	job      string
	seat     seat
	slots    int
	requests map[string]string
}

// ReadRunning reads qstat -xml -f -r -ext -explain E, of everyone's jobs that have started.
func (s *Site) ReadRunning(r io.Reader) error {
	var running []share
	root, err := text.ReadXML(r, func(e *text.Element) (bool, error) {
		switch {
		case e.Name == "job_list" && e.Parent.Name == "Queue-List":
			running = append(running, shareOf(e))
		case e.Name == "Queue-List" && e.Get("message") != "":
			s.faults[e.Get("name")] = e.Get("message")
		}
		return e.Name == "job_list" || e.Name == "Queue-List", nil
	})
	if err := cmp.Or(err, expectRoot(root, "job_info")); err != nil {
		return err
	}
	s.running = running
	return nil
}

func shareOf(e *text.Element) share {
	job, _, _ := listedJob(e, time.UTC)
	queue, host, _ := strings.Cut(e.Parent.Get("name"), "@")
	one := share{
		job:      job.ID,
		seat:     seat{user: job.User, project: job.Account, queue: queue, host: host},
		slots:    text.Int(e.Get("slots")).Or(1),
		requests: listedRequests(e),
	}
	if granted := e.Child("granted_pe"); granted != nil {
		one.seat.environment = granted.Label
	}
	return one
}

// store is one thing that is used up: a consumable of the cell, a host, a queue instance or a quota's counter,
// or the slots of a parallel environment.
type store struct {
	counter
	consumable string
}

func cellStore(name string) store { return store{consumable: name} }

func seatStore(at seat, name string) store { return store{counter{seat: at}, name} }

// tally is the use of a store.
type tally struct {
	total float64
	byJob map[string]float64
}

// runningJobs stands for a consumable of which every job takes one.
const runningJobs = "running jobs"

// countUse charges each running job to all that it draws on.
func (s *Site) countUse() {
	s.use = map[store]*tally{}
	slotsOn := map[string]int{}
	sharesOf := map[string]int{}
	for _, one := range s.running {
		slotsOn[one.seat.host] += one.slots
		sharesOf[one.job]++
	}
	for name, host := range s.hosts {
		host.miscounted = slotsOn[name] != host.slots
	}
	seen := map[[2]string]bool{} // a job, and a job on a host
	isFirst := func(job, host string) bool {
		first := !seen[[2]string{job, host}]
		seen[[2]string{job, host}] = true
		return first
	}
	for _, one := range s.running {
		times := map[charge]int{perSlot: one.slots}
		if isFirst(one.job, one.seat.host) {
			times[perHost] = 1
		}
		if isFirst(one.job, "") {
			times[perJob] = 1
			s.add(seatStore(seat{user: one.seat.user}, runningJobs), one.job, 1)
		}
		s.countShare(one, times, sharesOf[one.job] > 1)
	}
}

// countShare takes how often the share is charged for each kind of consumable.
func (s *Site) countShare(one share, times map[charge]int, jobHasOthers bool) {
	at := one.seat
	counters := []counter{{}, {seat: seat{host: at.host}}, {seat: seat{queue: at.queue, host: at.host}}}
	for _, set := range s.quotas {
		if found, binds := s.counterOf(set, at); binds == yes {
			counters = append(counters, found)
		}
	}
	amounts := map[string]float64{slotsName: float64(one.slots)}
	for _, a := range s.consumables {
		amount, _ := a.number(cmp.Or(one.requests[a.name], a.byDefault))
		amounts[a.name] = amount * float64(times[a.charge])
		// The listing does not say which host is the master's.
		if host := s.hosts[at.host]; host != nil && jobHasOthers && a.charge == perJob && amount > 0 {
			host.miscounted = true
		}
	}
	for _, c := range counters {
		for name, amount := range amounts {
			s.add(store{c, name}, one.job, amount)
		}
	}
	if at.environment != "" {
		s.add(seatStore(seat{environment: at.environment}, slotsName), one.job, float64(one.slots))
	}
}

func (s *Site) add(to store, job string, amount float64) {
	if amount == 0 {
		return
	}
	if s.use[to] == nil {
		s.use[to] = &tally{byJob: map[string]float64{}}
	}
	s.use[to].total += amount
	s.use[to].byJob[job] += amount
}

func (s *Site) usedOf(of store) float64 {
	if used := s.use[of]; used != nil {
		return used.total
	}
	return 0
}
