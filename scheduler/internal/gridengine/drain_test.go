package gridengine

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
	"hpcq/scheduler/internal/shell"
)

// hostsWith answers as qhost does for hosts n1, n2 and so on, each given as the letters of its a.q and b.q: "d,dE".
func hostsWith(hosts ...string) bt.Answer {
	text := "<?xml version='1.0'?>\n<qhost>"
	for i, host := range hosts {
		text += fmt.Sprintf("<host name='n%d'>", i+1)
		for q, letters := range strings.Split(host, ",") {
			const format = "<queue name='%c.q'><queuevalue name='state_string'>%s</queuevalue></queue>"
			text += fmt.Sprintf(format, 'a'+q, letters)
		}
		text += "</host>"
	}
	return bt.Answer{Stdout: text + "</qhost>\n"}
}

func withOwnHome(t *testing.T, answers ...bt.Answer) *Backend {
	t.Setenv("HOME", t.TempDir())
	script, runner := bt.Answering(answers...)
	script.Files = &shell.Local{}
	runner.Timeout = time.Minute
	return New(runner, time.Now)
}

// changeFirst drains or resumes n1, and gives the command and how n1 stood before it.
func changeFirst(t *testing.T, b *Backend, reason string) (string, model.Service) {
	t.Helper()
	services, err := b.Services(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	plan, _ := b.PlanNodes(backend.NodeChange{Reason: reason}, services[:1])
	if _, err := b.DoNodes(t.Context(), plan.Steps[0]); err != nil {
		t.Fatal(err)
	}
	return strings.Join(plan.Steps[0].Args, " "), services[0]
}

func TestAResumeUndoesJustItsDrain(t *testing.T) {
	const reason = `-fan; $(id) "é" 'x' \n %s`
	var silence bt.Answer
	disabled := hostsWith("d,d")
	b := withOwnHome(t, hostsWith(",d"), silence, silence, disabled, disabled, silence, disabled)
	drain, _ := changeFirst(t, b, reason)
	var listed model.Listing
	if err := b.Nodes(t.Context(), &listed); err != nil || listed.Nodes[0].Reason != reason {
		t.Errorf("listed %v, %v", listed.Nodes, err)
	}
	resume, drained := changeFirst(t, b, "")
	if drain != "qmod -d a.q@n1" || resume != "qmod -e a.q@n1" || drained.Reason != reason {
		t.Errorf("ran %s and %s, for the reason %s", drain, resume, drained.Reason)
	}
	if _, later := changeFirst(t, b, ""); later.Reason != "" {
		t.Errorf("a drain by hand has the reason %s", later.Reason)
	}
}

func TestARefusedDrainIsNotLogged(t *testing.T) {
	refusal := bt.Answer{Stdout: `alice - you have no permission to modify queue "a.q@n1"`, Exit: 1}
	b := withOwnHome(t, hostsWith(","), bt.Answer{}, refusal)
	changeFirst(t, b, "fan")
	if drains, err := b.loggedDrains(t.Context()); err != nil || len(drains) > 0 {
		t.Errorf("logged %v, %v", drains, err)
	}
}

func TestResumingADrainThatIsNotLogged(t *testing.T) {
	for hosts, want := range map[string]string{
		"d,d ,":   "qmod -e a.q@n1 b.q@n1: ",
		"d,d ,d":  "qmod -e a.q@n1: ",
		"dE,d ,":  "qmod -e a.q@n1 b.q@n1: ",
		"dE,d ,d": "qmod -e a.q@n1: in error",
		"adu,adu": "qmod -e a.q@n1 b.q@n1: not responding",
		"dD":      "qmod -e a.q@n1: disabled by its calendar",
	} {
		command, before := changeFirst(t, withOwnHome(t, hostsWith(strings.Fields(hosts)...)), "")
		if got := command + ": " + before.Fault; got != want {
			t.Errorf("%s: got %s", hosts, got)
		}
	}
}

func TestTheReasonGoesToAQmodThatTakesOne(t *testing.T) {
	for reason, want := range map[string]string{"fan": "qmod -msg fan -d a.q@n1", "-f": "qmod -d a.q@n1"} {
		b := withOwnHome(t, hostsWith(""), bt.Answer{Stdout: "   [-msg message]\n"})
		if got, _ := changeFirst(t, b, reason); got != want {
			t.Errorf("%s: got %s", reason, got)
		}
	}
}

func TestADrainThatWasUndoneByHandDoesNotPassForALaterOne(t *testing.T) {
	var silence bt.Answer
	b := withOwnHome(t, hostsWith(",d"), silence, silence, hostsWith(",d"), hostsWith("d,d"))
	changeFirst(t, b, "fan")
	for _, when := range []string{"enabled by hand", "disabled by hand"} {
		var listed model.Listing
		if err := b.Nodes(t.Context(), &listed); err != nil || listed.Nodes[0].Reason == "fan" {
			t.Errorf("%s: listed %v, %v", when, listed.Nodes, err)
		}
	}
}

func TestALapseEndsNoLaterDrain(t *testing.T) {
	b := withOwnHome(t)
	entries := []drainEntry{
		{Host: "n1", Time: 1, Reason: "fan"}, {Host: "n1", Time: 9, Reason: "disk"}, {Host: "n1", Time: 9, Lapsed: 1},
	}
	bt.Same(t, "error", b.appendToLog(t.Context(), entries), nil)
	drains, _ := b.loggedDrains(t.Context())
	bt.Same(t, "reason", drains["n1"].Reason, "disk")
}

func TestAHomeThatCannotBeWrittenIsNoRefusal(t *testing.T) {
	b := withOwnHome(t)
	t.Setenv("HOME", os.DevNull)
	node := model.Service{Node: "n1", Parts: []model.ServicePart{{Name: "a.q@n1"}}}
	plan, _ := b.PlanNodes(backend.NodeChange{Reason: "fan"}, []model.Service{node})
	complaints, err := b.DoNodes(t.Context(), plan.Steps[0])
	if len(complaints) > 0 || !errors.Is(err, backend.ErrUnlogged) {
		t.Errorf("got %v, %v", complaints, err)
	}
}
