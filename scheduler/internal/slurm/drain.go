package slurm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/backend"
)

var _ interface {
	backend.Drainer
	backend.NodeMender
} = (*Backend)(nil)

// Services implements backend.Drainer.
func (b *Backend) Services(ctx context.Context) ([]model.Service, error) {
	sep := newSeparator()
	args := b.args("sinfo", "--all", "--Node", "--Format="+sep.ServicesFormat())
	read := func(r io.Reader) ([]model.Service, error) { return slurm.ReadServices(r, sep) }
	return backend.ReadValue(ctx, b.Runner, args, read)
}

// NodeObjection implements backend.Drainer.
func (*Backend) NodeObjection(change backend.NodeChange, node model.Service) error {
	if change.Drains() && strings.Contains(node.Fault, slurm.NodeFailing) {
		return errors.New("marked as failing, which keeps jobs off, and a drain would take that mark off")
	}
	return nil
}

// PlanNodes implements backend.Drainer. RESUME would also declare a node that is down to be well; UNDRAIN does not.
func (b *Backend) PlanNodes(change backend.NodeChange, nodes []model.Service) (backend.NodePlan, error) {
	settings := []string{"State=UNDRAIN"}
	if change.Drains() {
		if slurm.ReadsAsNoReason(change.Reason) {
			return backend.NodePlan{}, fmt.Errorf("in Slurm, %q stands for no reason; give another", change.Reason)
		}
		settings = []string{"State=DRAIN", "Reason=" + guarded(change.Reason)}
	}
	steps := backend.NodeSteps(change, nodes, func(some []model.Service) []string {
		hosts := model.JoinHosts(backend.NodeNames(some))
		return append(b.args("scontrol", "update", "NodeName="+string(hosts)), settings...)
	})
	return backend.NodePlan{Steps: steps}, nil
}

// guarded allows for scontrol, which takes one double quote off each end of a reason.
func guarded(reason string) string {
	if strings.HasPrefix(reason, `"`) || strings.HasSuffix(reason, `"`) {
		return `"` + reason + `"`
	}
	return reason
}

// DoNodes implements backend.Drainer. Success prints nothing.
func (b *Backend) DoNodes(ctx context.Context, step backend.NodeStep) ([]string, error) {
	return b.NodeComplaints(ctx, step, "Invalid user id", "only an admin may change a node")
}

// Cure implements backend.NodeMender. Slurm refuses RESUME for a node that is only silent, or in maintenance.
func (b *Backend) Cure(fault string, nodes []string) backend.NodeCure {
	faults := strings.Split(fault, ", ")
	isSilent := slices.Contains(faults, "not responding")
	switch {
	case slices.Contains(faults, "down") || slices.Contains(faults, slurm.NodeFailing):
		return backend.NodeCure{
			First: pick.If(isSilent, "once slurmd answers there", "once the fault is mended"),
			Args:  b.args("scontrol", "update", "NodeName="+string(model.JoinHosts(nodes)), "State=RESUME"),
		}
	case isSilent:
		return backend.NodeCure{First: "that ends once slurmd answers there"}
	}
	return backend.NodeCure{}
}
