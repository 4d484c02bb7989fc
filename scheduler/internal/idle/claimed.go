package idle

import (
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// reservationsOn is those in force: the ones in the site's rules, and then any that only the node's claims tell of.
func (s *site) reservationsOn(node *model.Node) []*rules.Reservation {
	known := s.reserved[node.Name]
	for _, claim := range node.Claims {
		isIt := func(r *rules.Reservation) bool { return r.Name == claim.Name || r.Name == claim.ID }
		if !claim.CountedAsUsed && !slices.ContainsFunc(known, isIt) {
			known = append(slices.Clip(known), reservationOf(claim, node))
		}
	}
	return known
}

func reservationOf(claim model.Claim, node *model.Node) *rules.Reservation {
	reservation := &rules.Reservation{
		Name: claim.Name, Start: claim.Start, End: claim.End, Maintenance: claim.Maintenance,
		For: claim.Audience(3),
	}
	if claim.ID != "" && claim.ID != claim.Name {
		reservation.Name, reservation.Title = claim.ID, claim.Name
	}
	if len(claim.Parts) > 0 {
		reservation.Takes = map[string]rules.Amounts{node.Name: {model.CPUs: int64(cpusOf(claim, node))}}
	}
	return reservation
}

func cpusOf(claim model.Claim, node *model.Node) int {
	if len(claim.Parts) == 0 {
		return node.CPUs.Or(0)
	}
	cpus := 0
	for _, part := range claim.Parts {
		cpus += part.CPUs
	}
	return cpus
}

// addCountedAsUsed adds the reserved CPUs that the scheduler lists as in use, and that no job accounts for.
func addCountedAsUsed(nodes []*model.Node, jobs []*model.Job, all *groups) {
	var held map[string]int
	var spare map[*model.Reservation]int
	for _, node := range nodes {
		counted := 0
		for _, claim := range node.Claims {
			if !claim.CountedAsUsed || !node.State.Usable() {
				continue
			}
			if held == nil {
				held, spare = mostHeld(jobs), spareCPUs(nodes, jobs)
			}
			unexplained := node.CPUsUsed.Or(0) - held[node.Name] - counted
			cpus := max(0, min(cpusOf(claim, node), unexplained, spare[claim.Reservation]))
			counted += cpus
			spare[claim.Reservation] -= cpus
			all.add(keptFor(reservationOf(claim, node), ""), node, model.Resources{CPUs: cpus})
		}
	}
}

// mostHeld is the most CPUs that jobs can have on each node, since how a job is spread over its nodes is not known.
func mostHeld(jobs []*model.Job) map[string]int {
	held := map[string]int{}
	for _, job := range jobs {
		if !job.State.Active() {
			continue
		}
		otherHosts := max(0, len(job.Hosts.Names())-1)
		for _, name := range job.Places() {
			held[name] += job.CPUs.Or(1) - otherHosts
		}
	}
	return held
}

// spareCPUs is what each reservation has on the nodes, less what the jobs in its queue hold.
// Saved output may list those only under the host of a node's daemon.
func spareCPUs(nodes []*model.Node, jobs []*model.Job) map[*model.Reservation]int {
	byQueue := map[string]int{}
	for _, job := range jobs {
		if job.State.Active() && job.Queue != "" {
			byQueue[job.Queue] += job.Tasks.Or(1) * job.CPUs.Or(1)
		}
	}
	spare := map[*model.Reservation]int{}
	for _, node := range nodes {
		for _, claim := range node.Claims {
			spare[claim.Reservation] += cpusOf(claim, node)
		}
	}
	for reservation := range spare {
		spare[reservation] -= byQueue[reservation.Queue]
	}
	return spare
}
