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
	var damage model.Listing
	nodes := newNodeSet(time.UTC)
	err := nodes.read(r, scheduler == model.Torque, &damage)
	var services []model.Service
	for _, parts := range byHost(nodes.vnodes, false) {
		services = append(services, serviceOf(parts))
	}
	return services, cmp.Or(err, damage.Incomplete())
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
