package pbs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/scheduler/internal/backend"
)

var _ interface {
	backend.Drainer
	backend.HostJobLister
	backend.NodeMender
} = (*Backend)(nil)

const (
	// pbsnodes cuts a comment off here, in silence.
	maxCommentBytes = 79
	maxHostsInStep  = 200
	// A directive is one line, of a few thousand bytes.
	maxNodesInQmgr = 10
	// The server writes "node down: communication closed" and the like.
	serversComment = "node down"
)

// Services implements backend.Drainer.
func (b *Backend) Services(ctx context.Context) (services []model.Service, err error) {
	_, err = b.readPart(ctx, pbs.NodesPart, "", func(r io.Reader) (err error) {
		services, err = pbs.ReadServices(r, b.scheduler())
		return err
	})
	return services, err
}

// JobsOfHosts implements backend.HostJobLister.
func (b *Backend) JobsOfHosts(ctx context.Context) (jobs map[string][]model.Key, err error) {
	_, err = b.readPart(ctx, pbs.NodesPart, "", func(r io.Reader) (err error) {
		jobs, err = pbs.ReadJobsOfHosts(r, b.scheduler())
		return err
	})
	return jobs, err
}

// NodeObjection implements backend.Drainer.
func (*Backend) NodeObjection(change backend.NodeChange, node model.Service) error {
	offline := node.PartNames(func(part model.ServicePart) bool { return part.Apart })
	switch {
	case len(node.Parts) == 0:
		return errors.New("there are no CPUs under that name; name the nodes that the daemon there serves")
	case change.Drains() && len(offline) > 0:
		const format = "vnode %s is offline by itself, and a resume would bring that back too; " +
			"set the others offline with qmgr"
		return fmt.Errorf(format, model.Abridge(offline, 3))
	}
	return nil
}

// nodeGroup is nodes that can share a command.
type nodeGroup struct {
	byVnodes bool
	// keepsComment is for a resume: the comment is the server's word on a fault, and not the drain's reason.
	keepsComment bool
}

// PlanNodes implements backend.Drainer.
func (b *Backend) PlanNodes(change backend.NodeChange, nodes []model.Service) (backend.NodePlan, error) {
	var plan backend.NodePlan
	groups := map[nodeGroup][]model.Service{}
	for _, node := range nodes {
		tellsOfFault := node.Fault != "" && strings.HasPrefix(node.Reason, serversComment)
		group := nodeGroup{node.ByParts, !change.Drains() && tellsOfFault}
		if err := b.checkReason(change.Reason, group); err != nil {
			return plan, err
		}
		groups[group] = append(groups[group], node)
	}
	for _, group := range []nodeGroup{{false, false}, {false, true}, {true, false}, {true, true}} {
		build := pick.If(group.byVnodes, vnodeCommand, b.hostCommand)
		for some := range slices.Chunk(groups[group], pick.If(group.byVnodes, maxNodesInQmgr, maxHostsInStep)) {
			step := backend.NodeStep{Args: build(change, group, some), Nodes: some, Change: change}
			plan.Steps = append(plan.Steps, step)
		}
	}
	return plan, nil
}

func (b *Backend) hostCommand(change backend.NodeChange, group nodeGroup, nodes []model.Service) []string {
	// Each has the other's flag too: PBS's -c declares a node that is down to be up, and Torque's -r marks it down.
	lift := pick.If(b.torque, "-c", "-r")
	args := []string{"pbsnodes", pick.If(change.Drains(), "-o", lift)}
	if !group.keepsComment {
		args = append(args, pick.If(b.torque, "-N", "-C"), change.Reason)
	}
	return append(args, backend.NodeNames(nodes)...)
}

func vnodeCommand(change backend.NodeChange, group nodeGroup, nodes []model.Service) []string {
	var vnodes []string
	for _, node := range nodes {
		vnodes = append(vnodes, node.PartNames(func(model.ServicePart) bool { return true })...)
	}
	directive := "set node " + strings.Join(vnodes, ",") + " state " + pick.If(change.Drains(), "+=", "-=") + " offline"
	if !group.keepsComment {
		quote := pick.If(strings.Contains(change.Reason, `"`), `'`, `"`)
		directive += ", comment = " + quote + change.Reason + quote
	}
	return []string{"qmgr", "-c", directive}
}

func (b *Backend) checkReason(reason string, group nodeGroup) error {
	switch {
	case b.torque && reason == "n":
		return errors.New(`in Torque, "n" stands for no reason; give another`)
	case b.torque:
	case strings.ContainsFunc(reason, func(r rune) bool { return r > unicode.MaxASCII }):
		return errors.New("PBS garbles a reason that is not plain ASCII; write it without accents or symbols")
	case len(reason) > maxCommentBytes:
		const format = "PBS keeps only %d bytes of a reason, and this one has %d; shorten it"
		return fmt.Errorf(format, maxCommentBytes, len(reason))
	case group.byVnodes && strings.Contains(reason, `"`) && strings.Contains(reason, `'`):
		return errors.New("qmgr cannot take a reason with both kinds of quotation mark; use one kind")
	}
	return nil
}

// DoNodes implements backend.Drainer. Success prints nothing, and Torque exits with 0 after a refusal too.
func (b *Backend) DoNodes(ctx context.Context, step backend.NodeStep) ([]string, error) {
	return b.NodeComplaints(ctx, step, "Unauthorized", "only an operator may change a node")
}

// Cure implements backend.NodeMender. pbsnodes -c would only hide that the daemon is silent.
func (*Backend) Cure(fault string, _ []string) backend.NodeCure {
	if fault != "down" {
		return backend.NodeCure{}
	}
	return backend.NodeCure{First: "that ends once pbs_mom answers there, and takes no command on the server"}
}
