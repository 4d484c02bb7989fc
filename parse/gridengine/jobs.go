package gridengine

import (
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// jobSet lists a job once, although qstat repeats a parallel job under each queue instance that it uses.
type jobSet struct {
	out     *model.Listing
	pool    text.Pool
	started map[string]int
	// More hosts of jobs that are already listed, by their index.
	hosts map[int][]string
}

func newJobSet(out *model.Listing) *jobSet {
	return &jobSet{out: out, started: map[string]int{}, hosts: map[int][]string{}}
}

// slotScope says what the slots in a row are those of.
type slotScope uint8

const (
	slotsOfJob      slotScope = iota
	slotsOfInstance           // only those in one queue instance, so that repeated rows add up
)

func (s *jobSet) add(job *model.Job, slots slotScope) error {
	if at, seen := s.started[job.ID]; seen && job.State.Active() {
		merged := *s.out.Jobs[at]
		if slots == slotsOfInstance {
			merged.CPUs = merged.CPUs.Plus(job.CPUs)
			merged.Memory = merged.Memory.Plus(job.Memory)
		}
		s.out.Jobs[at] = &merged
		s.hosts[at] = append(s.hosts[at], string(job.Hosts))
		return nil
	}
	s.pool.Detach(job)
	at := len(s.out.Jobs)
	err := s.out.Add(job)
	if job.State.Active() && len(s.out.Jobs) > at {
		s.started[job.ID] = at
	}
	return err
}

func (s *jobSet) finish() {
	for at, more := range s.hosts {
		job := s.out.Jobs[at]
		setHosts(job, append(job.Hosts.Names(), more...))
	}
}

func setHosts(job *model.Job, names []string) {
	var distinct []string
	seen := map[string]bool{"": true}
	for _, name := range names {
		if !seen[name] {
			seen[name] = true
			distinct = append(distinct, name)
		}
	}
	if len(distinct) > 0 {
		job.Hosts = model.HostList(strings.Join(distinct, ","))
		job.Nodes = model.Some(len(distinct))
	}
}

// place sets the queue and host from "all.q@node1".
func place(job *model.Job, instance string) {
	if instance == "" {
		return
	}
	queue, host, _ := strings.Cut(instance, "@")
	job.Queue = queue
	if host != "" && job.State.Active() {
		job.Hosts = model.HostList(host)
	}
	if job.CPUs == model.Some(1) {
		job.Nodes = model.Some(1)
	}
}
