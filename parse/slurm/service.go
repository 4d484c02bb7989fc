package slurm

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// StateLong calls a node that is both down and drained only "drained". It is for versions that lack StateComplete.
var serviceOptions = []string{"NodeList", "StateComplete", "StateLong", "Reason"}

// ServicesFormat is the argument of sinfo -N -O whose output ReadServices reads.
func (s Separator) ServicesFormat() string { return s.format(serviceOptions) }

// ReadServices reads the output of sinfo -N -O with ServicesFormat. It fails if any line is unreadable.
func ReadServices(r io.Reader, sep Separator) ([]model.Service, error) {
	var services []model.Service
	var damage model.Listing
	seen := map[string]bool{}
	rows := delimited{sep: sep, end: recordEnd + "\n", width: len(serviceOptions), asText: copied}
	err := rows.read(r, &damage, func(c []string) error {
		if !seen[c[0]] {
			seen[c[0]] = true
			services = append(services, readService(c[0], cmp.Or(c[1], c[2]), present(c[3])))
		}
		return nil
	})
	return services, cmp.Or(err, damage.Incomplete())
}

// NodeFailing is the Fault of a node that an admin has set to FAIL.
const NodeFailing = "failing"

// readService reads a state such as "down+drain+not_responding", or "drained*".
func readService(node, state, reason string) model.Service {
	service := model.Service{Node: node, Reason: reason}
	words := strings.Split(strings.TrimRight(strings.ToLower(state), "*~#!%$@^-"), "+")
	if strings.Contains(state, "*") {
		words = append(words, "not_responding")
	}
	var faults []string
	for _, word := range words {
		switch {
		case strings.HasPrefix(word, "drain"):
			service.Drained = true
		case strings.HasPrefix(word, "fail"):
			faults = append(faults, NodeFailing)
		case word == "not_responding" && slices.Contains(words, "powered_down"):
			// Nothing is expected of it until a job wakes it.
		case word == "maint" || word == "maintenance":
			faults = append(faults, "in maintenance")
		case word == "unknown" || nodeStateNamed(word) >= model.NodeDraining:
			faults = append(faults, strings.ReplaceAll(word, "_", " "))
		}
	}
	service.Fault = strings.Join(slices.Compact(faults), ", ")
	return service
}

// ReadsAsNoReason reports whether a node's reason could not be told from the lack of one.
func ReadsAsNoReason(reason string) bool { return present(reason) == "" }
