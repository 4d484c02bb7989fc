package pbs

import (
	"fmt"
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
)

func vnodeText(name, mom, host, state string, cpus int, more string) string {
	const format = "%s\n     Mom = %s\n     state = %s\n     resources_available.host = %s\n" +
		"     resources_available.ncpus = %d\n%s     sharing = default_shared\n\n"
	return fmt.Sprintf(format, name, mom, state, host, cpus, more)
}

var (
	vnodes = vnodeText("n1", "n1.org", "n1", "offline", 8, "     jobs = 7.s/0, 3[4].s/1\n") +
		vnodeText("n2", "n2.org", "n2", "down,offline", 8, "     comment = fan\n") +
		vnodeText("n3", "n3", "n3", "down,offline", 8, "     comment = node down: communication closed\n") +
		vnodeText("head", "head", "head", "free", 0, "") +
		vnodeText("v1", "head", "v1", "offline", 8, "") +
		vnodeText("fat[0]", "fat", "fat", "free", 8, "") +
		vnodeText("fat[1]", "fat", "fat", "offline", 8, "")
	torqueNodes = "<Data><Node><name>n1</name><state>offline</state><np>8</np><jobs>0-3,6/7.s,4/3[4].s</jobs></Node>" +
		"<Node><name>n2</name><state>down,offline</state><np>8</np></Node></Data>\n"
)

func withNodes(scheduler model.Scheduler) *Backend {
	_, runner := bt.Answering(bt.Answer{Stdout: map[model.Scheduler]string{
		model.PBS: vnodes, model.Torque: torqueNodes,
	}[scheduler]})
	return New(runner, scheduler)
}

func TestNodePlans(t *testing.T) {
	for _, c := range []struct {
		scheduler          model.Scheduler
		node, reason, want string
	}{
		{model.PBS, "n1", "-fan; $(id)", "pbsnodes|-o|-C|-fan; $(id)|n1"},
		{model.PBS, "n1", "", "pbsnodes|-r|-C||n1"},
		{model.PBS, "n2", "", "pbsnodes|-r|-C||n2"},
		{model.PBS, "n3", "", "pbsnodes|-r|n3"},
		{model.PBS, "v1", `a "b"`, `qmgr|-c|set node v1 state += offline, comment = 'a "b"'`},
		{model.PBS, "v1", "", `qmgr|-c|set node v1 state -= offline, comment = ""`},
		{model.PBS, "v1", `it's "b"`, "qmgr cannot take"},
		{model.PBS, "head", "fan", "there are no CPUs"},
		{model.PBS, "fat", "fan", "vnode fat[1] is offline by itself"},
		{model.PBS, "n1", "é", "PBS garbles"},
		{model.PBS, "n1", strings.Repeat("x", 80), "PBS keeps only 79 bytes"},
		{model.Torque, "n1", "é", "pbsnodes|-o|-N|é|n1"},
		{model.Torque, "n1", "", "pbsnodes|-c|-N||n1"},
		{model.Torque, "n2", "", "pbsnodes|-c|-N||n2"},
		{model.Torque, "n1", "n", `in Torque, "n" stands for no reason`},
	} {
		b := withNodes(c.scheduler)
		services, err := b.Services(t.Context())
		got := fmt.Sprint(err)
		for _, node := range services {
			if node.Node == c.node {
				got = plannedFor(b, backend.NodeChange{Reason: c.reason}, node)
			}
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func plannedFor(b *Backend, change backend.NodeChange, node model.Service) string {
	if err := b.NodeObjection(change, node); err != nil {
		return err.Error()
	}
	plan, err := b.PlanNodes(change, []model.Service{node})
	if err != nil {
		return err.Error()
	}
	return strings.Join(plan.Steps[0].Args, "|")
}

func TestANodeTellsOfItsJobs(t *testing.T) {
	for _, scheduler := range []model.Scheduler{model.PBS, model.Torque} {
		jobs, err := withNodes(scheduler).JobsOfHosts(t.Context())
		if got := fmt.Sprint(jobs, err); got != "map[n1:[{ 7 } { 3 4}]] <nil>" {
			t.Errorf("%s: got %s", scheduler, got)
		}
	}
}

func TestARefusalCountsThoughTorqueExitsWithZero(t *testing.T) {
	_, runner := bt.Answering(bt.Answer{Stderr: "Error setting node attributes for n1 - Unauthorized Request\n"})
	complaints, err := New(runner, model.Torque).DoNodes(t.Context(), backend.NodeStep{Args: []string{"pbsnodes"}})
	if err != nil || len(complaints) != 1 {
		t.Errorf("got %q, %v", complaints, err)
	}
}
