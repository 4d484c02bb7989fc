package gridengine

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/rules"
)

// Site gathers a cell's rules, hosts and running jobs from the output of several commands, and makes a Book of them.
type Site struct {
	drains map[string]Drain // by host

	user       string // whose Unix groups and default project are known
	unixGroups []string

	attributes          map[string]*attribute // by name and by shortcut
	consumables, forced []*attribute

	queues, hostSettings, environments, projects map[string]settings
	scheduling, ownSettings                      settings
	accessLists, hostGroups                      map[string][]string
	groupNames, projectNames                     []string
	quotas                                       []*quotaSet
	openGates                                    map[string]int // of each host

	hosts     map[string]*execHost
	instances []*instance
	faults    map[string]string // why an instance is in error
	running   []share
	unseen    []rules.Unseen

	// What Book works out.
	groupMembers map[string]members
	stock        map[string]string // the cell's own complex_values
	use          map[store]*tally
}

// NewSite starts on the rules that bind a user, or with no user those of everyone.
func NewSite(user string) *Site {
	return &Site{
		user:         user,
		queues:       map[string]settings{},
		hostSettings: map[string]settings{},
		environments: map[string]settings{},
		projects:     map[string]settings{},
		accessLists:  map[string][]string{},
		hostGroups:   map[string][]string{},
		openGates:    map[string]int{},
		hosts:        map[string]*execHost{},
		faults:       map[string]string{},
	}
}

const globalHost = "global"

// hasSettings reports whether the main part of the configuration was read. Without it only the slots are judged.
func (s *Site) hasSettings() bool { return s.scheduling != nil && s.attributes != nil }

// Miss records something that could not be read, and that bears on every job.
func (s *Site) Miss(unseen rules.Unseen) { s.unseen = append(s.unseen, unseen) }

// HostGates names the attributes with which a host can keep users out. qconf -sobjl finds none by its projects.
func HostGates() []string { return []string{"user_lists", "xuser_lists"} }

// ReadOpenHosts reads, for each of the HostGates, the names of the hosts on which it is NONE.
func (s *Site) ReadOpenHosts(r io.Reader) error {
	lines := text.NewLines(r)
	for lines.NextContent() {
		s.openGates[strings.TrimSpace(lines.Text)]++
	}
	return lines.Err()
}

// mayBeGated reports whether only its own settings can show that a host takes every job.
func (s *Site) mayBeGated(host string) bool {
	return s.openGates[host] < len(HostGates()) || len(s.projectNames) > 0
}

// gatedHosts takes those that may be gated from each queue in turn, so that the first few tell of every queue.
func (s *Site) gatedHosts() []string {
	turn := map[string]int{}
	taken := map[string]int{} // from each queue
	for _, in := range s.instances {
		host := in.host.name
		if !s.mayBeGated(host) {
			continue
		}
		if earlier, seen := turn[host]; !seen || taken[in.queue] < earlier {
			turn[host] = taken[in.queue]
		}
		taken[in.queue]++
	}
	return slices.SortedFunc(maps.Keys(turn), func(a, b string) int {
		return cmp.Or(cmp.Compare(turn[a], turn[b]), cmp.Compare(a, b))
	})
}

// ReadUnixGroups reads id -Gn, of the Site's user.
func (s *Site) ReadUnixGroups(r io.Reader) error {
	lines := text.NewLines(r)
	lines.NextContent()
	s.unixGroups = strings.Fields(lines.Text)
	return lines.Err()
}

// References is what the settings so far refer to, by name.
type References struct {
	Environments, HostGroups, Projects, AccessLists []string
	GatedHosts                                      []string // those that may have access lists or projects
	UnixGroups                                      bool     // some access list has one
}

// References says what is worth reading next.
func (s *Site) References() References {
	refs := References{HostGroups: s.groupNames, Projects: s.projectNames, GatedHosts: s.gatedHosts()}
	for _, queue := range s.queues {
		refs.Environments = append(refs.Environments, namesOnAnyHost(queue["pe_list"])...)
	}
	for _, objects := range []map[string]settings{s.queues, s.hostSettings, s.environments, s.projects} {
		for _, object := range objects {
			for _, gate := range []string{"user_lists", "xuser_lists", "acl", "xacl"} {
				refs.AccessLists = append(refs.AccessLists, namesOnAnyHost(object[gate])...)
			}
		}
	}
	refs.AccessLists = distinct(append(refs.AccessLists, s.listsInQuotas()...))
	refs.Environments = distinct(refs.Environments)
	isGroup := func(entry string) bool { return strings.HasPrefix(entry, "@") }
	for _, entries := range s.accessLists {
		refs.UnixGroups = refs.UnixGroups || slices.ContainsFunc(entries, isGroup)
	}
	return refs
}

func (s *Site) listsInQuotas() []string {
	var lists []string
	for _, set := range s.quotas {
		for _, rule := range set.rules {
			for _, item := range slices.Concat(rule.users.some, rule.users.except) {
				if list, isList := strings.CutPrefix(item, "@"); isList {
					lists = append(lists, list)
				}
			}
		}
	}
	return lists
}

// namesOnAnyHost is all the items of "make,[@big=mpi smp]".
func namesOnAnyHost(value string) []string {
	general, _, _ := strings.Cut(value, ",[")
	names := items(general)
	for _, parts := range override.FindAllStringSubmatch(value, -1) {
		names = append(names, items(parts[2])...)
	}
	return names
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// Book ends the reading. The Site must not be used after it.
func (s *Site) Book() rules.Book {
	if !s.hasSettings() && len(s.unseen) == 0 {
		s.Miss(rules.Unseen{What: "the scheduler's settings", Ask: "run qconf -ssconf"})
	}
	s.groupMembers = map[string]members{}
	for _, group := range s.groupNames {
		s.groupMembers[group] = s.membersOf(group)
	}
	s.stock = assignments(s.hostSettings[globalHost]["complex_values"])
	b := book{Site: s, disabled: s.disabledQueues()}
	for _, in := range s.instances {
		in.settings, in.settled = s.onHost(s.queues[in.queue], in.host.name)
		in.values = assignments(in.settings["complex_values"])
	}
	b.names = distinct(slices.Concat(slices.Collect(maps.Keys(b.disabled)), slices.Collect(maps.Keys(s.queues))))
	s.countUse()
	return b
}
