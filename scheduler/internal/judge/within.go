package judge

import (
	"maps"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

func byReservation(running []rules.Entry) map[string][]rules.Entry {
	within := map[string][]rules.Entry{}
	for _, entry := range running {
		if entry.Reservation != "" {
			within[entry.Reservation] = append(within[entry.Reservation], entry)
		}
	}
	return within
}

// withUseWithin is the hosts, with at least as much of a reservation's shares in use as its running jobs hold.
func (j *Judge) withUseWithin(terms rules.Terms) []*rules.Host {
	own := terms.Within
	if own == nil || len(own.Takes) == 0 || len(j.within[own.Name]) == 0 {
		return terms.Hosts
	}
	held := leastHeld(j.within[own.Name], own)
	hosts := slices.Clone(terms.Hosts)
	for i, host := range hosts {
		if own.Takes[host.Name] == nil || held[host.Name] <= host.Used[model.CPUs] {
			continue
		}
		fuller := *host
		fuller.Used = rules.Amounts{}
		maps.Copy(fuller.Used, host.Used)
		fuller.Used[model.CPUs] = min(held[host.Name], host.Size[model.CPUs])
		hosts[i] = &fuller
	}
	return hosts
}

// leastHeld is the CPUs that jobs must have on each host. How a job is spread is not known,
// but it has one at least, and what its other hosts' shares could not hold.
func leastHeld(running []rules.Entry, own *rules.Reservation) map[string]int64 {
	held := map[string]int64{}
	for _, entry := range running {
		cpus, names := entry.Holds[model.CPUs], entry.Job.Hosts.Names()
		mostOn := func(name string) int64 {
			if share := own.Takes[name]; share != nil {
				return share[model.CPUs]
			}
			return cpus
		}
		var most int64
		for _, name := range names {
			most += mostOn(name)
		}
		for _, name := range names {
			held[name] += max(1, cpus-(most-mostOn(name)))
		}
	}
	return held
}

// rivalsFor is the running jobs that may hold what a request lacks: in a reservation, those in it, if any are known.
func (j *Judge) rivalsFor(terms rules.Terms, lacking model.Resource) []rules.Entry {
	if terms.Within != nil && lacking == model.CPUs && len(j.within[terms.Within.Name]) > 0 {
		return j.within[terms.Within.Name]
	}
	return j.running
}
