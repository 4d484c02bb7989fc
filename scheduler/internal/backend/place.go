package backend

import "strings"

// Place is where the user must be to run a scheduler's commands. The zero Place is this machine, for its own cluster.
type Place struct {
	Host    string // an ssh destination
	Cluster string // one that the host reaches beside its own
}

// String reads "on login1", "on login1 for cluster east", or nothing.
func (p Place) String() string {
	var words []string
	if p.Host != "" {
		words = append(words, "on "+p.Host)
	}
	if p.Cluster != "" {
		words = append(words, "for cluster "+p.Cluster)
	}
	return strings.Join(words, " ")
}

// Locate says where a suggested command is to be run, as in "scrontab -e on login1".
func (p Place) Locate(command string) string { return strings.TrimSpace(command + " " + p.String()) }
