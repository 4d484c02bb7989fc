package pbs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/scheduler/internal/backend"
)

var _ backend.Drainer = (*Backend)(nil)

// pbsnodes cuts a comment off here, in silence.
const maxCommentBytes = 79

// Services implements backend.Drainer.
func (b *Backend) Services(ctx context.Context) (services []model.Service, err error) {
	_, err = b.readPart(ctx, pbs.NodesPart, "", func(r io.Reader) (err error) {
		services, err = pbs.ReadServices(r, b.scheduler())
		return err
	})
	return services, err
}

// NodeObjection implements backend.Drainer. pbsnodes changes all of a host's vnodes together.
func (*Backend) NodeObjection(change backend.NodeChange, node model.Service) error {
	offline := node.PartNames(func(part model.ServicePart) bool { return part.Apart })
	if !change.Drains() || len(offline) == 0 {
		return nil
	}
	const format = "%s of it is offline by itself, and a resume would then bring that back too; " +
		"set its other vnodes offline with qmgr"
	return fmt.Errorf(format, model.Abridge(offline, 3))
}

// PlanNodes implements backend.Drainer.
func (b *Backend) PlanNodes(change backend.NodeChange, nodes []model.Service) (backend.NodePlan, error) {
	if err := b.checkReason(change.Reason); err != nil {
		return backend.NodePlan{}, err
	}
	stepsFor := func(nodes []model.Service, command ...string) []backend.NodeStep {
		return backend.NodeSteps(change, nodes, func(some []model.Service) []string {
			return slices.Concat(command, backend.NodeNames(some))
		})
	}
	setReason := pick.If(b.torque, "-N", "-C")
	if change.Drains() {
		return backend.NodePlan{Steps: stepsFor(nodes, "pbsnodes", "-o", setReason, change.Reason)}, nil
	}
	// Each has the other's flag too: PBS's -c declares a node that is down to be up, and Torque's -r marks it down.
	lift := pick.If(b.torque, "-c", "-r")
	var sound, troubled []model.Service
	for _, node := range nodes {
		if slices.ContainsFunc(node.Parts, func(part model.ServicePart) bool { return part.Trouble != "" }) {
			troubled = append(troubled, node) // it keeps its comment, which may be all that tells of the fault
		} else {
			sound = append(sound, node)
		}
	}
	steps := slices.Concat(stepsFor(sound, "pbsnodes", lift, setReason, ""), stepsFor(troubled, "pbsnodes", lift))
	return backend.NodePlan{Steps: steps}, nil
}

func (b *Backend) checkReason(reason string) error {
	switch {
	case b.torque && reason == "n":
		return errors.New(`in Torque, "n" stands for no reason; give another`)
	case !b.torque && len(reason) > maxCommentBytes:
		const format = "PBS keeps only %d bytes of a reason, and this one has %d; shorten it"
		return fmt.Errorf(format, maxCommentBytes, len(reason))
	}
	return nil
}

// DoNodes implements backend.Drainer. Success prints nothing, and Torque exits with 0 after a refusal too.
func (b *Backend) DoNodes(ctx context.Context, step backend.NodeStep) ([]string, error) {
	complaints, err := b.Complaints(ctx, backend.Step{Args: step.Args}, func(string) bool { return true })
	for i, line := range complaints {
		if strings.Contains(line, "Unauthorized") {
			complaints[i] += " (only an operator may change a node)"
		}
	}
	return complaints, err
}
