package gridengine

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/gridengine"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

var _ interface {
	backend.Drainer
	backend.HostJobLister
	backend.NodeMender
} = (*Backend)(nil)

// Services implements backend.Drainer. The reasons are those of the user's own drain log.
func (b *Backend) Services(ctx context.Context) ([]model.Service, error) {
	drains, err := b.loggedDrains(ctx)
	if err != nil {
		return nil, err
	}
	var hosts model.Listing
	if err := b.hosts(ctx, &hosts); err != nil {
		return nil, err
	}
	b.askQmod.Do(func() {
		help, _ := b.Text(ctx, "qmod", "-help") // without it, the reason is only logged
		b.takesMessage.Store(strings.Contains(help, "[-msg"))
	})
	drains = b.standingDrains(ctx, drains, hosts.Nodes)
	ownQueues := map[string][]string{}
	for host, drain := range drains {
		ownQueues[host] = drain.Queues
	}
	services := gridengine.Services(hosts.Nodes, ownQueues)
	for i, service := range services {
		if service.Drained {
			services[i].Reason = drains[service.Node].Reason
		}
	}
	return services, hosts.Incomplete()
}

// JobsOfHosts implements backend.HostJobLister.
func (b *Backend) JobsOfHosts(ctx context.Context) (map[string][]model.Key, error) {
	return backend.ReadValue(ctx, b.Runner, []string{"qhost", "-xml", "-j"}, gridengine.ReadJobsOfHosts)
}

// ownInstances names those that a drain of the host disables, or has disabled.
func ownInstances(node model.Service) []string {
	return node.PartNames(func(part model.ServicePart) bool { return !part.Apart })
}

// NodeObjection implements backend.Drainer.
func (*Backend) NodeObjection(_ backend.NodeChange, node model.Service) error {
	switch {
	case len(node.Parts) == 0:
		return errors.New("in no queue, so there are no jobs to keep off")
	case len(ownInstances(node)) == 0:
		return errors.New("each queue there is disabled as a whole, and not by a drain")
	}
	return nil
}

// PlanNodes implements backend.Drainer. It names each instance, since "*@host" would enable those disabled before.
func (b *Backend) PlanNodes(change backend.NodeChange, nodes []model.Service) (backend.NodePlan, error) {
	var message []string
	// qmod would take a reason that starts with a dash for an option.
	if change.Drains() && b.takesMessage.Load() && !strings.HasPrefix(change.Reason, "-") {
		message = []string{"-msg", change.Reason}
	}
	steps := backend.NodeSteps(change, nodes, func(some []model.Service) []string {
		args := slices.Concat([]string{"qmod"}, message, []string{pick.If(change.Drains(), "-d", "-e")})
		for _, node := range some {
			args = append(args, ownInstances(node)...)
		}
		return args
	})
	plan := backend.NodePlan{Steps: steps}
	const logged = "It is logged in your " + drainLogFolder + ", so that you will."
	isUnlogged := func(node model.Service) bool { return node.Reason == "" && len(ownInstances(node)) > 1 }
	switch {
	case message != nil:
		plan.Notes = []string{"Whether Grid Engine keeps the reason, and others see it, is not checked. " + logged}
	case change.Drains():
		plan.Notes = []string{"Grid Engine does not keep the reason, so other users will not see it. " + logged}
	case slices.ContainsFunc(nodes, isUnlogged):
		plan.Notes = []string{"Grid Engine does not say why a queue was disabled, and you did not drain all of " +
			"these with hpcq: check that each queue in the command is meant to take jobs."}
	case slices.ContainsFunc(nodes, func(node model.Service) bool { return node.Reason != "" }):
		plan.Notes = []string{"The reason and the queues are those of your log of drains, " +
			"which cannot tell if they have been enabled and disabled again by hand."}
	}
	return plan, nil
}

// Cure implements backend.NodeMender.
func (*Backend) Cure(fault string, nodes []string) backend.NodeCure {
	switch {
	case strings.Contains(fault, "not responding"):
		return backend.NodeCure{First: "that ends once sge_execd answers there"}
	case strings.Contains(fault, "in error"):
		cure := backend.NodeCure{First: "once the fault is mended", Args: []string{"qmod", "-cq"}}
		for _, node := range nodes {
			cure.Args = append(cure.Args, "*@"+node)
		}
		return cure
	}
	return backend.NodeCure{}
}

var stateIsSet = regexp.MustCompile(`changed state of|is already in the specified state`)

// DoNodes implements backend.Drainer.
func (b *Backend) DoNodes(ctx context.Context, step backend.NodeStep) ([]string, error) {
	objects := func(line string) bool { return !stateIsSet.MatchString(line) }
	complaints, err := b.Complaints(ctx, backend.Step{Args: step.Args}, objects)
	if err != nil {
		return nil, err
	}
	return complaints, b.logChange(ctx, step.Change, unopposed(step.Nodes, complaints))
}

var quotedInstance = regexp.MustCompile(`"[^"@]+@([^"]+)"`)

// unopposed is the hosts that no complaint is about. One that names no instance is about them all.
func unopposed(nodes []model.Service, complaints []string) []model.Service {
	opposed := map[string]bool{}
	for _, line := range complaints {
		named := quotedInstance.FindStringSubmatch(line)
		if named == nil {
			return nil
		}
		opposed[named[1]] = true
	}
	return slices.DeleteFunc(slices.Clone(nodes), func(node model.Service) bool { return opposed[node.Node] })
}
