package pbs

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
)

// ReadServices reads pbsnodes -av or, for Torque, -x. It fails if any record is unreadable.
func ReadServices(r io.Reader, scheduler model.Scheduler) ([]model.Service, error) {
	vnodes, err := readAllVnodes(r, scheduler)
	// To pbsnodes, a host is all the vnodes of the daemon of that name.
	servesOthers := map[string]bool{}
	for _, v := range vnodes {
		if v.hasForeignMom() {
			for mom := range strings.SplitSeq(v.mom, ",") {
				servesOthers[withoutDomain(mom)] = true
			}
		}
	}
	var services []model.Service
	for _, parts := range byHost(vnodes, false) {
		service := serviceOf(parts)
		isServedByOther := slices.ContainsFunc(parts, (*vnode).hasForeignMom)
		service.ByParts = isServedByOther || servesOthers[withoutDomain(service.Node)]
		if service.ByParts && !slices.ContainsFunc(parts, (*vnode).computes) {
			service.Parts = nil
		}
		services = append(services, service)
	}
	return services, err
}

func readAllVnodes(r io.Reader, scheduler model.Scheduler) ([]*vnode, error) {
	var damage model.Listing
	nodes := newNodeSet(time.UTC)
	err := nodes.read(r, scheduler == model.Torque, &damage)
	return nodes.vnodes, cmp.Or(err, damage.Incomplete())
}

func (v *vnode) hasForeignMom() bool {
	return v.mom != "" && withoutDomain(v.mom) != withoutDomain(v.Name)
}

func withoutDomain(host string) string {
	name, _, _ := strings.Cut(strings.TrimSpace(host), ".")
	return name
}

// ReadJobsOfHosts reads the same output, which unlike qstat tells a job's node from that of its daemon.
// The keys have no cluster.
func ReadJobsOfHosts(r io.Reader, scheduler model.Scheduler) (map[string][]model.Key, error) {
	vnodes, err := readAllVnodes(r, scheduler)
	jobs := map[string][]model.Key{}
	for _, v := range vnodes {
		// PBS writes "149.srv/0, 150.srv/1", and Torque "0-3,6/149.srv,4/150.srv".
		for entry := range strings.SplitSeq(v.jobs, ",") {
			id, after, isJob := strings.Cut(strings.TrimSpace(entry), "/")
			if v.torque {
				id = after
			}
			var job model.Job
			if isJob && SplitID(id, &job) {
				jobs[v.Name] = append(jobs[v.Name], job.Key())
			}
		}
	}
	return jobs, err
}

// serviceOf takes a host for drained if all its vnodes that run jobs are offline.
func serviceOf(vnodes []*vnode) model.Service {
	if slices.ContainsFunc(vnodes, (*vnode).computes) {
		vnodes = slices.DeleteFunc(slices.Clone(vnodes), func(v *vnode) bool { return !v.computes() })
	}
	isOnline := func(v *vnode) bool { return !v.says("offline") }
	service := model.Service{Node: vnodes[0].Name, Drained: !slices.ContainsFunc(vnodes, isOnline)}
	var reasons []string
	for _, v := range vnodes {
		closed := !isOnline(v)
		part := model.ServicePart{Name: v.id, Closed: closed, Apart: closed && !service.Drained, Trouble: v.trouble()}
		service.Parts = append(service.Parts, part)
		if v.Reason != "" && !slices.Contains(reasons, v.Reason) {
			reasons = append(reasons, v.Reason)
		}
	}
	service.Reason = strings.Join(reasons, "; ")
	if !slices.ContainsFunc(service.Parts, func(part model.ServicePart) bool { return part.Trouble == "" }) {
		service.Fault = service.Parts[0].Trouble
	}
	return service
}

// trouble is what keeps a vnode from taking jobs, apart from being offline.
func (v *vnode) trouble() string {
	switch {
	case v.State == model.NodeDown:
		return "down"
	case v.says("maintenance"):
		return "in maintenance"
	}
	return ""
}
