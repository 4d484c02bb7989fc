package slurm

import (
	"fmt"
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
)

func TestADrainIsToldFromAFault(t *testing.T) {
	for states, want := range map[string]string{
		"mixed¦mixed":                              "false ",
		"allocated+drain¦draining":                 "true ",
		"down+drain+not_responding¦drained*":       "true down, not responding",
		"idle+cloud+powered_down+not_responding¦x": "false ",
		"idle+drain+maintenance+reserved¦drained$": "true in maintenance",
		"idle+fail¦fail":                           "false failing",
		"¦drained*":                                "true not responding",
	} {
		line := "n1¦" + states + "¦fan¦.\n"
		_, runner := bt.Answering(bt.Answer{Stdout: "NODELIST¦STATECOMPLETE¦STATE¦REASON¦.\n" + line + line})
		services, err := New(runner, "").Services(t.Context())
		if err != nil || len(services) != 1 || fmt.Sprint(services[0].Drained, " ", services[0].Fault) != want {
			t.Errorf("%s: got %v, %v; want %s", states, services, err, want)
		}
	}
}

func TestNodePlans(t *testing.T) {
	for reason, want := range map[string]string{
		"":           "scontrol|update|NodeName=n[1-2]|State=UNDRAIN",
		"fan; $(id)": "scontrol|update|NodeName=n[1-2]|State=DRAIN|Reason=fan; $(id)",
		`say "hi"`:   `scontrol|update|NodeName=n[1-2]|State=DRAIN|Reason="say "hi""`,
		"none":       `in Slurm, "none" stands for no reason; give another`,
	} {
		nodes := []model.Service{{Node: "n1"}, {Node: "n2"}}
		plan, err := New(backend.Runner{}, "").PlanNodes(backend.NodeChange{Reason: reason}, nodes)
		got := fmt.Sprint(err)
		if err == nil {
			got = strings.Join(plan.Steps[0].Args, "|")
		}
		if got != want {
			t.Errorf("%q: got %s", reason, got)
		}
	}
}
