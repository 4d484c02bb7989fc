package listing

import "hpcq/parse/model"

// NodeLook is how a node is drawn on a map: as its state, as one that is off to save power, as reserved, or as
// drained and empty.
type NodeLook uint8

const (
	asleepLook = NodeLook(model.NodeDown) + 1 + iota
	reservedLook
	drainedLook
	completingLook
)

// NodeLooks is how many there are.
const NodeLooks = completingLook + 1

// LegendOrder has them all, with those that take no jobs before those that a narrow legend may lose.
var LegendOrder = [NodeLooks]NodeLook{
	NodeLook(model.NodeUnknown), NodeLook(model.NodeIdle), NodeLook(model.NodeMixed), NodeLook(model.NodeFull),
	NodeLook(model.NodeDraining), drainedLook, NodeLook(model.NodeDown), completingLook, asleepLook, reservedLook,
}

var nodeSigns = [NodeLooks]struct {
	glyph string
	tone  model.State
}{
	model.NodeUnknown:  {glyph: "?"},
	model.NodeIdle:     {"·", model.Completed},
	model.NodeMixed:    {"▄", model.Suspended},
	model.NodeFull:     {"█", model.Running},
	model.NodeDraining: {"▲", model.Pending},
	model.NodeDown:     {"✗", model.Errored},
	asleepLook:         {"~", model.Cancelled},
	completingLook:     {"◐", model.Pending},
	reservedLook:       {"◇", model.Held},
	drainedLook:        {"△", model.Pending},
}

// NodeLookOf tells a node that is off to save power from one that is idle, or broken.
func NodeLookOf(node *model.Node) NodeLook {
	switch {
	case node.Completing && node.State.Usable():
		return completingLook
	case isShownAsReserved(node):
		return reservedLook
	case node.Asleep():
		return asleepLook
	case node.Drained():
		return drainedLook
	}
	return NodeLook(node.State)
}

// Tone is the job state whose colour it borrows.
func (l NodeLook) Tone() model.State { return nodeSigns[l].tone }

// Glyph is its cell on the map.
func (l NodeLook) Glyph() string { return nodeSigns[l].glyph }

func (l NodeLook) String() string {
	switch l {
	case asleepLook:
		return "saving power"
	case completingLook:
		return "completing"
	case reservedLook:
		return "reserved"
	case drainedLook:
		return "drained"
	}
	return model.NodeState(l).String()
}

func nodeStateWord(n *model.Node) string {
	look := NodeLookOf(n)
	if look == asleepLook {
		return n.Power.String()
	}
	return look.String()
}

func nodeStateText(n *model.Node) string { return NodeLookOf(n).Glyph() + " " + nodeStateWord(n) }
