package scheduler

import (
	"os/exec"
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

func TestASuggestionForOneClusterReachesItAlone(t *testing.T) {
	for _, c := range []struct {
		typed   Invocation
		targets int
		found   []string // on the host east; the first is the one that is meant
		want    string
	}{
		{targets: 1, found: []string{"east"}},
		{targets: 1, found: []string{"east/pbs", "east/slurm"}, want: " --cluster east/pbs"},
		{targets: 2, found: []string{"east"}, want: " --cluster east"},
		{typed: Invocation{Hosts: []string{"west", "east"}}, targets: 2, found: []string{"east"}, want: " -H east"},
		{
			typed:   Invocation{Hosts: []string{"east"}, Cluster: "east", Flags: []string{"-F", "config"}},
			targets: 1, found: []string{"east/pbs", "east/slurm"}, want: " -H east -F config --cluster east/pbs",
		},
	} {
		fleet := &Fleet{options: Options{Invocation: c.typed, Targets: make([]Target, c.targets)}}
		var found []*Cluster
		for _, name := range c.found {
			found = append(found, &Cluster{Name: name})
		}
		got := fleet.invocationFor(&host{name: "east"}, found[0], found).Suggest("fix", "12_[3-9]")
		if want := "hpcq fix '12_[3-9]'" + c.want; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAShellReadsASuggestionAsItWasMeant(t *testing.T) {
	args := []string{"12_[3-9]", "12[].srv", "it's $HOME", "a!b", "!", "*", "~", "{a,b}"}
	command := Invocation{Program: "printf"}.Suggest(append([]string{"%s|"}, args...)...)
	for _, shell := range []string{"sh", "csh"} {
		if _, err := exec.LookPath(shell); err != nil {
			continue
		}
		out, err := exec.CommandContext(t.Context(), shell, "-f", "-c", command).CombinedOutput()
		if want := strings.Join(args, "|") + "|"; err != nil || string(out) != want {
			t.Errorf("%s read %s as %q: %v", shell, command, out, err)
		}
	}
}

func TestAPlanSaysWhereItWouldRun(t *testing.T) {
	for want, hosts := range map[string][]string{
		"":                   {"", ""},
		"on east":            {"east", "east"},
		"here, then on east": {"", "east"},
	} {
		plan := &Plan{}
		for _, host := range hosts {
			plan.Add(&Cluster{place: backend.Place{Host: host}}, model.Change{}, job("1", model.Held))
		}
		if got := plan.Whereabouts(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
