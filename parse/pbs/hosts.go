package pbs

import (
	"maps"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// vnodesOf is the vnodes that name the queue or, if none does, those that name no queue.
func (s *site) vnodesOf(queue *level) []*vnode {
	partition := partitionOf(&queue.record)
	var named, common []*vnode
	for _, v := range s.vnodes {
		switch {
		case v.queue == queue.id:
			named = append(named, v)
		case v.queue == "" && v.partition == partition:
			common = append(common, v)
		}
	}
	if len(named) > 0 {
		return named
	}
	return common
}

// partitionOf names the scheduler that serves a queue or a vnode. It is empty for the default one.
func partitionOf(r *record) string {
	if name := r.get("partition"); name != "pbs-default" {
		return name
	}
	return ""
}

// addHosts gives the terms what the job could use of some vnodes. A chunk may span the vnodes of one host.
func (s *site) addHosts(vnodes []*vnode, terms *rules.Terms) {
	if s.missed[NodesPart] != nil {
		terms.HostsUnseen = true
		terms.Unseen = append(terms.Unseen, s.unseen(NodesPart, "the nodes", "run pbsnodes -a"))
		return
	}
	if s.missed[JobsPart] != nil && terms.Ask.Total(model.GPUs) > 0 {
		terms.Unseen = append(terms.Unseen, s.unseen(JobsPart, "which GPUs are in use", "run pbsnodes -a"))
	}
	if s.mayLackNodes {
		terms.MoreHosts = &rules.Unseen{What: "the nodes that are " + errNotSaved.Error(), Ask: "run pbsnodes -av"}
	}
	ask := &terms.Ask
	s.setAsideUnjudged(ask)
	if ask.PieceCount() > 1 && ask.MaxNodes != 1 {
		vnodes = slices.DeleteFunc(slices.Clone(vnodes), func(v *vnode) bool { return v.singleNodeJobsOnly })
	}
	hosts := byHost(vnodes, isPlaced(*ask, "vscatter"))
	for _, parts := range hosts {
		terms.Hosts = append(terms.Hosts, hostFor(*ask, parts))
	}
	if at := slices.IndexFunc(hosts, func(parts []*vnode) bool { return divide(ask.Pieces, parts) }); at >= 0 {
		what := "how the scheduler would share the vnodes of " + hosts[at][0].Name + " among its kinds of chunk"
		terms.Unseen = append(terms.Unseen, rules.Unseen{What: what})
	}
	if s.torque && ask.PiecesPerNode == 1 && ask.PieceCount() > len(terms.Hosts) && ask.Own[ownQueue] == terms.Queue {
		ask.PiecesPerNode = 0
		unseen := rules.Unseen{What: "whether the scheduler puts several of its nodes on one"}
		terms.Unseen = append(terms.Unseen, unseen)
	}
	if ask.MaxNodes == 1 && len(ask.Pieces) > 1 {
		ask.Pieces = []rules.Piece{packed(ask.Pieces)}
	}
	terms.InOrder = !s.torque
}

// byHost keeps the server's order.
func byHost(vnodes []*vnode, eachAlone bool) [][]*vnode {
	var hosts [][]*vnode
	index := map[string]int{}
	for _, v := range vnodes {
		at, seen := index[v.Name]
		if !seen || eachAlone {
			at = len(hosts)
			index[v.Name] = at
			hosts = append(hosts, nil)
		}
		hosts[at] = append(hosts[at], v)
	}
	return hosts
}

// divide reports whether two kinds of chunk could each go on a host, but not on the same vnodes of it.
// The sum of those vnodes then overstates the room for one of them.
func divide(pieces []rules.Piece, parts []*vnode) bool {
	if len(pieces) < 2 || len(parts) < 2 {
		return false
	}
	var earlier []*vnode
	for _, piece := range pieces {
		isUseless := func(v *vnode) bool { return !v.computes() || !piece.Wants.MetBy(v.labels) }
		usable := slices.DeleteFunc(slices.Clone(parts), isUseless)
		if len(usable) == 0 {
			continue
		}
		if earlier != nil && !slices.Equal(earlier, usable) {
			return true
		}
		earlier = usable
	}
	return false
}

// packed is one piece that needs what all of them do.
func packed(pieces []rules.Piece) rules.Piece {
	whole := rules.Piece{Count: 1, Needs: rules.Amounts{}}
	for _, piece := range pieces {
		for resource, n := range piece.Needs {
			whole.Needs[resource] += n * int64(piece.Count)
		}
		whole.Wants.All = append(whole.Wants.All, piece.Wants.All...)
	}
	return whole
}

// hostFor adds up those of a host's vnodes that some chunk could go on.
func hostFor(ask rules.Ask, parts []*vnode) *rules.Host {
	if len(parts) == 1 {
		return parts[0].alone
	}
	wanted := slices.DeleteFunc(slices.Clone(parts), func(v *vnode) bool {
		return !slices.ContainsFunc(ask.Pieces, func(piece rules.Piece) bool { return piece.Wants.MetBy(v.labels) })
	})
	if len(wanted) == 0 {
		return parts[0].alone
	}
	host := hostOf(wanted, ask.Exclusive)
	if isPlaced(ask, "exclhost") {
		host.Occupied = slices.ContainsFunc(parts, (*vnode).isOccupied)
	}
	return host
}

// hostOf adds up vnodes. For a job that shares none, one that has a job on it is as good as full.
func hostOf(parts []*vnode, exclusive bool) *rules.Host {
	host := &rules.Host{Name: parts[0].Name, Size: rules.Amounts{}, Used: rules.Amounts{}}
	var working, out []*vnode
	for _, v := range parts {
		host.Labels = append(host.Labels, v.labels...)
		addTo(host.Size, v.size)
		switch {
		case v.service() != rules.OutOfService:
			addTo(host.Used, v.unavailable(exclusive))
			working = append(working, v)
		default:
			out = append(out, v)
		}
	}
	if _, reported := host.Size[model.Memory]; !reported {
		host.Size[model.Memory] = rules.Endless
	}
	// The vnode that stands for the host itself has no CPUs, so its state says little.
	if slices.ContainsFunc(parts, (*vnode).computes) {
		isBare := func(v *vnode) bool { return !v.computes() }
		working = slices.DeleteFunc(working, isBare)
		out = slices.DeleteFunc(out, isBare)
	}
	setService(host, working, out)
	return host
}

func setService(host *rules.Host, working, out []*vnode) {
	if len(working) == 0 {
		host.Service = rules.OutOfService
		host.Outage = out[0].outage()
		return
	}
	host.Occupied = !slices.ContainsFunc(working, func(v *vnode) bool { return !v.isOccupied() })
	host.Taken = !slices.ContainsFunc(working, func(v *vnode) bool { return !v.isTaken() })
	if working[0].service() == rules.Returning {
		host.Service = rules.Returning
		host.Outage = working[0].outage()
	}
	if len(out) > 0 {
		host.Outage = "has " + out[0].id + " " + out[0].outage()
		host.Lost = rules.Amounts{}
	}
	for _, v := range out {
		addTo(host.Lost, v.size)
	}
}

func addTo(sum, more rules.Amounts) {
	for resource, n := range more {
		sum[resource] += n
	}
}

// setAsideUnjudged makes unread what a chunk asks for that the scheduler may not check, or not in the way it looks.
// Which of a site's own resources it checks is in a file that only it reads. Those that vnodes have are taken to be.
func (s *site) setAsideUnjudged(ask *rules.Ask) {
	for i := range ask.Pieces {
		piece := &ask.Pieces[i]
		for _, resource := range slices.Sorted(maps.Keys(piece.Needs)) {
			n := piece.Needs[resource]
			if n > 0 && !s.isConsumed(resource, *ask) {
				ask.Unread = append(ask.Unread, resource.Amount(n))
				delete(piece.Needs, resource)
			}
		}
		piece.Wants.All = slices.DeleteFunc(slices.Clone(piece.Wants.All), func(wanted rules.Constraint) bool {
			if s.isMatched(wanted.Label) {
				return false
			}
			ask.Unread = append(ask.Unread, wanted.Label)
			return true
		})
	}
	slices.Sort(ask.Unread)
	ask.Unread = slices.Compact(ask.Unread)
}

// isConsumed tells an amount from a word that is made of digits, by the server having added it up.
func (s *site) isConsumed(resource model.Resource, ask rules.Ask) bool {
	if isBuiltIn(resource) {
		return true
	}
	name := nameOf(resource)
	isSummed := ask.Own[ownResource+name] != "" || resource.InBytes()
	return slices.ContainsFunc(s.vnodes, func(v *vnode) bool {
		_, has := v.size[resource]
		_, assigned := v.used[resource]
		return has && (assigned || isSummed)
	})
}

// isMatched reports whether a label is compared with vnodes. A boolean always is.
func (s *site) isMatched(label string) bool {
	name := labelName(label)
	if name == label || name == "host" || name == "vnode" {
		return true
	}
	return s.isOnVnodes(name)
}

// isOnVnodes reports whether some vnode has a word, or is true, for a resource.
func (s *site) isOnVnodes(name string) bool {
	isAbout := func(label string) bool { return labelName(label) == name }
	return slices.ContainsFunc(s.vnodes, func(v *vnode) bool { return slices.ContainsFunc(v.labels, isAbout) })
}
