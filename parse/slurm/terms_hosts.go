package slurm

import (
	"maps"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// findHosts lists the partition's nodes.
func (h *hearing) findHosts() {
	site := h.site
	if !site.read[NodeSource] {
		h.HostsUnseen = true
		h.miss(NodeSource, "the nodes of "+h.queue())
		return
	}
	h.roster = *site.rosterOf(h.partition)
	// Otherwise those that scontrol leaves out are only planned, and run nothing.
	hidesCloud := site.config.savesPower && site.config.release < release2302
	if len(h.missing) > 0 && (hidesCloud || site.isSaved) {
		what := "nodes " + string(model.JoinHosts(h.missing))
		if hidesCloud {
			what += ", which Slurm hides while they are powered down"
		}
		h.MoreHosts = &rules.Unseen{What: what}
	}
}

// applyReservations keeps the job to its own reservation, if it has one, and lists those of others.
func (h *hearing) applyReservations() {
	site := h.site
	if !site.read[ReservationSource] {
		h.miss(ReservationSource, "the reservations")
	}
	own := h.ownReservation()
	for i := range site.reservations {
		other := &site.reservations[i]
		// Reservations share nodes only if an admin lets them overlap, and then only maintenance comes first.
		isBeside := own != nil && !own.flagged("FLEX") && !other.Maintenance
		if other == own || isBeside || other.flagged("MAGNETIC") && h.mayUse(other) {
			continue
		}
		h.Reservations = append(h.Reservations, other.Reservation)
	}
	if h.Ask.Reservation == "" && len(h.hidden) > 0 {
		h.Reservations = append(h.Reservations, rules.Reservation{Hosts: h.hidden, Hidden: true})
	}
	h.Hosts = h.hosts
}

// ownReservation is nil for a job that has none, or one that cannot be found.
func (h *hearing) ownReservation() *reservation {
	site, names := h.site, commaList(h.Ask.Reservation)
	at := slices.IndexFunc(site.reservations, func(r reservation) bool { return slices.Contains(names, r.Name) })
	title := "reservation " + h.Ask.Reservation
	switch {
	case len(names) == 0:
		return nil
	case at < 0 && (!site.read[ReservationSource] || site.config.hidesReservations):
		h.miss(ReservationSource, title)
		return nil
	case at < 0:
		h.refuse(rules.ReservationGate, title, "there is no "+title)
		return nil
	case len(names) > 1:
		h.Ask.Unread = append(h.Ask.Unread, "its choice of reservations")
		return nil
	}
	own := &site.reservations[at]
	if !h.submitted && !h.mayUse(own) {
		h.refuse(rules.ReservationGate, title, title+" is not for "+h.Ask.User+" or account "+h.Ask.Account)
	}
	if own.flagged("FLEX") {
		return own
	}
	if !own.active {
		h.Opens = &own.Reservation
	}
	if len(own.Hosts) > 0 && !own.flagged("ANY_NODES") {
		h.keepWithin(own)
		h.Where = title
		h.Within = &own.Reservation
	}
	return own
}

// mayUse gives the benefit of the doubt where the owner's groups or parent accounts are not known.
func (h *hearing) mayUse(r *reservation) bool {
	accounts, whole := h.site.accounting.lineage(h.Ask.Account)
	member, known := h.site.inGroup(h.Ask, r.groups.allowed)
	groupFits := len(r.groups.allowed) == 0 || member || !known
	accountFits := r.accounts.admits(accounts...) || !whole && len(r.accounts.allowed) > 0
	return r.users.admits(h.Ask.User) && accountFits && groupFits
}

// keepWithin leaves the job only its reservation's nodes, or its part of them.
func (h *hearing) keepWithin(own *reservation) {
	nodes := slices.DeleteFunc(slices.Clone(h.nodes), func(n *node) bool { return !slices.Contains(own.Hosts, n.Name) })
	for i, n := range nodes {
		if share := own.Takes[n.Name]; share != nil {
			part := *n
			part.Size = maps.Clone(n.Size)
			part.Used = maps.Clone(n.Used)
			part.Size[model.CPUs] = share[model.CPUs]
			// Which cores are in use is not shown, so the others are taken to fill first. The judge adds its jobs.
			part.Used[model.CPUs] = max(0, n.Used[model.CPUs]-(n.Size[model.CPUs]-share[model.CPUs]))
			nodes[i] = &part
		}
	}
	h.roster = *h.site.newRoster(nodes)
}

func (s *Site) reservedNodes() map[string]bool {
	reserved := map[string]bool{}
	for _, r := range s.reservations {
		if !r.active {
			continue
		}
		for _, name := range r.Hosts {
			reserved[name] = true
		}
	}
	return reserved
}

// boundByLicences sets the job against each stock that it draws on.
func (h *hearing) boundByLicences() {
	for _, resource := range slices.Sorted(maps.Keys(h.Ask.Shared)) {
		name, isLicence := licenceName(resource)
		stock, known := h.site.licence(name)
		switch {
		case !isLicence:
		case !h.site.read[LicenceSource]:
			h.miss(LicenceSource, "the licences")
		case !known:
			h.refuse(rules.RequestGate, "the cluster", "the cluster has no licence named "+name)
		default:
			limit := model.Limit{
				Owner: "the cluster", Resource: resource, Per: model.InTotal,
				Value: stock.total, Used: model.Some(stock.used),
			}
			h.Bounds = append(h.Bounds, rules.Bound{
				Limit: limit, Asked: h.Ask.Shared[resource], Stock: true, SetAside: h.setAsideForOthers(stock),
			})
		}
	}
}

// setAsideForOthers is each reservation's whole part. Slurm holds that against other jobs even while it is in use.
func (h *hearing) setAsideForOthers(stock licence) []rules.SetAside {
	own := commaList(h.Ask.Reservation)
	isOwn := func(r reservation) bool { return slices.Contains(own, r.Name) }
	isOwnListed := slices.ContainsFunc(h.site.reservations, isOwn)
	mayBeOwn := func(part rules.SetAside) bool {
		return slices.Contains(own, part.Name) || part.Hidden && len(own) > 0 && !isOwnListed
	}
	inForce, coming := h.site.setAside(stock)
	return slices.DeleteFunc(append(inForce, coming...), mayBeOwn)
}

// licence finds one by its name. A site may let a job leave the server out of "matlab@server".
func (s *Site) licence(name string) (found licence, known bool) {
	found, known = s.licences[name]
	if known {
		return found, true
	}
	for whole, stock := range s.licences {
		if strings.HasPrefix(whole, name+"@") && stock.total >= found.total {
			found, known = stock, true
		}
	}
	return found, known
}
