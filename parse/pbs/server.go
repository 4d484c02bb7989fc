package pbs

import (
	"slices"
	"strings"
)

// ServerOf is the server that ends an id. An "@server" after it only says where the job is now.
func ServerOf(id string) string {
	_, server, _ := strings.Cut(id, ".")
	server, _, _ = strings.Cut(server, "@")
	return server
}

// Older versions of qstat, and Torque's, cut an id to one of these widths without a mark.
var idColumns = []int{15, 17, 20, 23, 25}

// SameServer reports whether a typed id names the server in a job's own. Either may lack the domain, and the typed one
// may be as qstat cuts it.
func SameServer(typed, own string) bool {
	given, isMarked := strings.CutSuffix(serverHost(typed), "*")
	actual := serverHost(own)
	mayBeCut := isMarked || slices.Contains(idColumns, len(typed))
	return mayBeCut && strings.HasPrefix(actual, given) || shortens(given, actual) || shortens(actual, given)
}

// shortens reports whether a host's name is another, with or without the end of its domain.
func shortens(short, long string) bool { return strings.HasPrefix(long+".", short+".") }

func serverHost(id string) string {
	host, _, _ := strings.Cut(ServerOf(id), ":")
	return strings.ToLower(host)
}
