package model

import "strings"

// Power is where a node stands that the scheduler switches off while it is not needed.
type Power uint8

// The states of power. PoweredOn is also that of a node whose scheduler does not say.
const (
	PoweredOn      Power = iota
	PowerDownIsDue       // once its jobs have ended
	PoweringDown
	PoweredDown
	PoweringUp
)

func (p Power) String() string {
	return [...]string{"on", "due to power down", "powering down", "powered down", "powering up"}[p]
}

// Resting reports whether it is power saving, and no fault or admin, that keeps the node from working now.
// A node that failed to start, or was drained while it was off, has a reason and is not resting.
func (n *Node) Resting() bool {
	diedWhileOn := n.Power == PowerDownIsDue && n.State == NodeDown
	return n.Power != PoweredOn && !diedWhileOn && (n.State.Usable() || n.Reason == "")
}

// Asleep reports whether a resting node is off, or on its way down or up.
func (n *Node) Asleep() bool { return n.Resting() && n.Power != PowerDownIsDue }

// GPUGroup is the GPUs of one type on a node. A MIG profile is a type, and each slice counts as a GPU.
type GPUGroup struct {
	Type  string // empty if the scheduler does not say
	Count int
	Used  Opt[int]
}

// GPUsByType has one group for a node whose GPUs are alike, and none for one without any.
func (n *Node) GPUsByType() []GPUGroup {
	if len(n.GPUGroups) > 0 || n.GPUs.Or(0) == 0 {
		return n.GPUGroups
	}
	return []GPUGroup{{Type: n.GPUType, Count: n.GPUs.Or(0), Used: n.GPUsUsed}}
}

// SetGPUTypes sets GPUType and GPUGroups.
func (n *Node) SetGPUTypes(groups []GPUGroup) {
	var types []string
	for _, group := range groups {
		if group.Type != "" {
			types = append(types, group.Type)
		}
	}
	n.GPUType = strings.Join(types, ",")
	n.GPUGroups = nil
	if len(groups) > 1 {
		n.GPUGroups = groups
	}
}

// AddGPUGroup adds a group to that of its type, or else after the others. A use is unknown if a part of it is.
func AddGPUGroup(groups []GPUGroup, more GPUGroup) []GPUGroup {
	for i, group := range groups {
		if group.Type != more.Type {
			continue
		}
		groups[i] = GPUGroup{Type: group.Type, Count: group.Count + more.Count}
		if group.Used.Known() && more.Used.Known() {
			groups[i].Used = group.Used.Plus(more.Used)
		}
		return groups
	}
	return append(groups, more)
}

// FairShare is a fair-share factor, from 0 to 1. The higher it is, the sooner its jobs start.
type FairShare struct {
	Account string
	User    string // empty for the account's own
	Factor  float64
}
