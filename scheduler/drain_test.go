package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// fakeNodes is a fake whose nodes become after, whatever the command was.
type fakeNodes struct {
	*fake
	services, after []model.Service
	complaints      []string
	sendErr         error
	lookErr         error
	logErr          error
	sent            []string
	hidesJobs       bool
}

func (f *fakeNodes) Secrets(context.Context, string, model.Subject) (backend.Secrets, error) {
	return backend.Secrets{model.OthersJobs: f.hidesJobs}, nil
}

func (f *fakeNodes) Services(context.Context) ([]model.Service, error) { return f.services, f.lookErr }

func (*fakeNodes) NodeObjection(backend.NodeChange, model.Service) error { return nil }

func (*fakeNodes) PlanNodes(change backend.NodeChange, nodes []model.Service) (backend.NodePlan, error) {
	return backend.NodePlan{Steps: backend.NodeSteps(change, nodes, backend.NodeNames)}, nil
}

func (f *fakeNodes) DoNodes(_ context.Context, step backend.NodeStep) ([]string, error) {
	f.sent = append(f.sent, step.Args...)
	f.services = f.after
	f.lookErr = f.sendErr
	return f.complaints, errors.Join(f.sendErr, f.logErr)
}

// servicesOf reads "a; b drained down =fan": a name, and then what is so of the node.
func servicesOf(text string) []model.Service {
	var services []model.Service
	for entry := range strings.SplitSeq(text, ";") {
		facts, reason, _ := strings.Cut(entry, "=")
		words := strings.Fields(facts)
		service := model.Service{Node: words[0], Drained: slices.Contains(words, "drained"), Reason: reason}
		if slices.Contains(words, "down") {
			service.Fault = "down"
		}
		services = append(services, service)
	}
	return services
}

func rosterOfFakes(t *testing.T, clusters ...*fakeNodes) *Roster {
	var fakes []*fake
	for _, f := range clusters {
		if f.fake == nil {
			f.fake = &fake{}
		}
		fakes = append(fakes, f.fake)
	}
	fleet := fleetOf(policy{}, fakes...)
	for i, f := range clusters {
		fleet.hosts[i].clusters[0].backend = f
	}
	roster, err := fleet.Roster(t.Context())
	same(t, "error", err, nil)
	return roster
}

// proposed drains all the nodes or, without a reason, resumes them.
func proposed(t *testing.T, f *fakeNodes, reason string) NodeProposal {
	proposal, err := proposeForNodes(t.Context(), backend.NodeChange{Reason: reason}, rosterOfFakes(t, f).nodes)
	same(t, "error", err, nil)
	return proposal
}

func toldOfNodes(t *testing.T, proposal NodeProposal) string {
	outcomes := proposal.Excluded
	for _, report := range proposal.Plan.ApplyWith(t.Context(), Oversight{}) {
		outcomes = append(outcomes, report.Nodes...)
	}
	done, undone := DescribeNodes(outcomes)
	return strings.Join(done, " | ") + " / " + strings.Join(undone, " | ")
}

func TestNodeVerdicts(t *testing.T) {
	for _, c := range []struct{ reason, before, after, complaint, want string }{
		{"fan", "n1; n2", "n1 drained =fan; n2 drained =fan", "", "n[1-2] drained: fan / "},
		{"fan", "n1", "n1", "", " / n1 not drained: still in service"},
		{"fan", "n1", "n1", "denied", " / n1 not drained: denied"},
		{"fan", "n1; n2", "n1 drained =fan; n2", "no: q@n2", "n1 drained: fan / n2 not drained: no: q@n2"},
		{"fan", "n1", "n1 drained =fa", "", ` / n1 closed to new jobs, but the reason reads "fa"`},
		{"fan", "n1 drained =disk", "n1 drained =disk", "denied", " / n1 not drained: denied"},
		{"fan", "n1 down =psu", "n1 down drained =fan", "", `n1 drained: fan (in place of "psu") / `},
		{"fan", "n1 drained =fan", "n1", "", " / n1 not drained: already drained for that reason"},
		{"fan", "n1", "n2", "", " / n1 may or may not be drained: no longer listed by the scheduler"},
		{"", "n1 drained =fan", "n1", "", `n1 resumed; the drain was for "fan" / `},
		{"", "n1 drained =fan", "n1 drained =fan", "denied", " / n1 not resumed: denied"},
		{"", "n1 drained", "n1 down", "", " / n1 not resumed: no longer drained, but down"},
		{"", "n1 drained down =fan", "n1 down", "", ` / n1 not resumed: no longer drained ("fan"), but down`},
		{"", "n1", "n1", "", " / n1 not resumed: there is no drain to lift"},
		{"", "n1 down =psu", "n1", "",
			` / n1 not resumed: not drained but down ("psu")`},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := &fakeNodes{services: servicesOf(c.before), after: servicesOf(c.after)}
			f.complaints = backend.Lines(c.complaint)
			same(t, fmt.Sprint(c), toldOfNodes(t, proposed(t, f, c.reason)), c.want)
		})
	}
}

func TestANodeThatChangesUnderTheQuestionIsSpared(t *testing.T) {
	f := &fakeNodes{services: servicesOf("n1 drained =fan; n2 drained =fan"), after: servicesOf("n1 drained =fire; n2")}
	proposal := proposed(t, f, "")
	f.services = servicesOf("n1 drained =fire; n2 drained =fan")
	same(t, "outcomes", toldOfNodes(t, proposal), `n2 resumed; the drain was for "fan" / `+
		`n1 not resumed: changed since the question, and now drained ("fire")`)
	same(t, "again", toldOfNodes(t, proposal), " / n[1-2] not resumed: the change has already been sent")
	same(t, "sent", strings.Join(f.sent, " "), "n2")
}

func TestNoNodeIsChangedUncheckedOrReadOnly(t *testing.T) {
	f := &fakeNodes{services: servicesOf("n1")}
	roster := rosterOfFakes(t, f)
	unlisted, _ := ProposeDrain(t.Context(), roster.nodes, "fan")
	forbidden, _ := ProposeDrain(t.Context(), roster.nodes, "fan")
	f.lookErr = errors.New("timed out")
	same(t, "unchecked", toldOfNodes(t, unlisted),
		" / n1 not drained: nothing was sent, as it could not be checked: timed out")
	roster.clusters[0].ReadOnly = errors.New("read-only")
	same(t, "read-only", toldOfNodes(t, forbidden), " / n1 not drained: read-only")
	_, err := ProposeDrain(t.Context(), roster.nodes, "fan")
	same(t, "proposal", fmt.Sprint(err), "cannot drain: read-only")
	same(t, "commands", len(f.sent), 0)
}

func TestADrainOverALostLinkIsUnknownAndSentOnce(t *testing.T) {
	f := &fakeNodes{services: servicesOf("n1"), sendErr: shell.ErrInterrupted}
	told := toldOfNodes(t, proposed(t, f, "fan"))
	same(t, told, strings.HasPrefix(told, " / n1 may or may not be drained"), true)
	same(t, "commands", len(f.sent), 1)
}

func TestNodesAreNeverGuessed(t *testing.T) {
	roster := rosterOfFakes(t,
		&fakeNodes{services: servicesOf("gpu01; gpu02; vm; cn1.a.org; cn1.b.org; fat.a.org; 12")},
		&fakeNodes{services: servicesOf("vm.b.org")})
	for hosts, want := range map[model.HostList]string{
		"gpu[01-02],gpu01,fat": "gpu01 gpu02 fat.a.org <nil>",
		"gpu1,gpu02":           `gpu02 there is no node "gpu1"; the nearest is gpu01`,
		"vm":                   "2 clusters have a node vm; choose one with --cluster c1 or --cluster c2",
		"vm.b.org":             "vm.b.org <nil>",
		"cn1":                  "cn1 could be cn1.a.org or cn1.b.org; give its full name",
		"fat.b.org":            `there is no node "fat.b.org"; the nearest is fat.a.org`,
		"gpu[01":               `host list "gpu[01" is malformed`,
	} {
		nodes, err := roster.Find(hosts)
		var got []string
		for _, node := range nodes {
			got = append(got, node.service.Node)
		}
		same(t, string(hosts), strings.Join(append(got, fmt.Sprint(err)), " "), want)
	}
	hostLists, ids, err := roster.NodesAndIDs([]string{"13", "gpu[01-02]", "12_3"})
	same(t, "sorted", fmt.Sprint(hostLists, ids, err), "[gpu[01-02]] [13 12_3] <nil>")
	_, _, err = roster.NodesAndIDs([]string{"12"})
	same(t, "either", fmt.Sprint(err), "12 could be a node or a job; say which with --nodes or --jobs")
}

func TestAReasonIsOneLineOfText(t *testing.T) {
	for _, reason := range []string{"", " ", "a\nb", "a\tb", "\x1b[2J", "a ", "\xff", strings.Repeat("x", 501)} {
		same(t, reason, CheckReason(reason) != nil, true)
	}
	for _, reason := range []string{"fan; $(id)", `-"a" 'b'!`, "風扇"} {
		same(t, reason, CheckReason(reason), nil)
	}
}

func TestWhenDrainedNodesWouldBeEmpty(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		on := func(hosts model.HostList, text string) *model.Job {
			j := described(text)[0]
			j.Hosts = hosts
			j.Elapsed = model.Some(20 * time.Minute)
			return j
		}
		for want, queue := range map[string][]*model.Job{
			"Nothing runs on n1.":       {on("n10", "1 running bobs"), on("n1", "2 completed")},
			"2 jobs of alice, bob":      {on("n[1-2]", "1 running 1h bobs"), on("n1.org", "2 running 1h")},
			", in 40m.":                 {on("n1", "1 running 1h bobs")},
			"job 2 shows no time limit": {on("n1", "1 running 1h bobs"), on("n1", "2 running")},
			"hides other users' jobs":   {on("n1", "1 running 1h")},
			"1 job of alice may run to the end, and 1 job of bob is suspended.": {
				on("n1", "1 suspended 1h bobs"), on("n1", "2 running 1h"),
			},
			"job 1 is suspended": {on("n1", "1 suspended 1h bobs")},
		} {
			f := &fakeNodes{fake: &fake{queue: queue}, services: servicesOf("n1")}
			f.hidesJobs = strings.Contains(want, "hides")
			note := proposed(t, f, "fan").Notes[0]
			same(t, note, strings.Contains(note, want), true)
		}
		hidden := tenants{unseen: errors.New("the site hides other users' jobs")}.describe("n1", 1, time.Now())
		same(t, "hidden", hidden,
			"What runs on n1, and when it would be empty, is unknown: the site hides other users' jobs.")
	})
}

func TestADrainWhoseNoteIsLostIsDoneAndSaysSo(t *testing.T) {
	f := &fakeNodes{services: servicesOf("n1"), after: servicesOf("n1 drained"), logErr: backend.ErrUnlogged}
	f.services[0].Parts = []model.ServicePart{{Name: "low.q@n1", Closed: true, Apart: true}}
	const want = "n1 drained, but without the reason: that could not be logged; " +
		"a resume will not know that low.q@n1 had been disabled before / "
	same(t, "told", toldOfNodes(t, proposed(t, f, "fan")), want)
}

func TestTheWordsForSeveralNodesArePlural(t *testing.T) {
	queue := described("1 running 1h")
	queue[0].Hosts = "n1"
	f := &fakeNodes{fake: &fake{queue: queue}, services: servicesOf("n1 down; n2 down; n3 drained")}
	checkLines(t, proposed(t, f, "fan").Notes,
		"On n[1-3], 1 job of alice may run to the end. By the time limits they would be empty",
		"n[1-2] are down already", "n3 is drained already")
}

func TestANodeThatAResumeLeavesOutHasItsSchedulersCure(t *testing.T) {
	for _, c := range []struct {
		scheduler   model.Scheduler
		fault, want string
	}{
		{model.Slurm, "down", "; once the fault is mended, an admin can run: " +
			"scontrol update 'NodeName=n[1-2]' State=RESUME"},
		{model.Slurm, "down, not responding", "; once slurmd answers there, an admin can run: " +
			"scontrol update 'NodeName=n[1-2]' State=RESUME"},
		{model.Slurm, "not responding", "; that ends once slurmd answers there"},
		{model.Slurm, "in maintenance", ""},
		{model.GridEngine, "in error", "; once the fault is mended, an admin can run: qmod -cq '*@n1' '*@n2'"},
		{model.GridEngine, "not responding", "; that ends once sge_execd answers there"},
		{model.PBS, "down", "; that ends once pbs_mom answers there, and takes no command on the server"},
	} {
		cluster, _ := answeringCluster(c.scheduler, "root")
		nodes := []model.Service{{Node: "n1", Fault: c.fault}, {Node: "n2", Fault: c.fault}}
		b := nodeBatch{cluster: cluster, nodes: nodes}
		_, undone := DescribeNodes(b.dropUnsuited())
		same(t, c.fault, strings.Join(undone, "\n"), "n[1-2] not resumed: not drained but "+c.fault+c.want)
	}
}

func TestANodeWithASuspendedJobIsNotEmpty(t *testing.T) {
	nodes := []model.Node{
		{Name: "n1", State: model.NodeDraining, CPUsUsed: model.Some(0)},
		{Name: "n2", State: model.NodeDraining, CPUsUsed: model.Some(0)},
	}
	markSuspended(nodes, []*model.Job{{State: model.Suspended, Hosts: "head", Vnodes: "n1"}})
	same(t, "drained", fmt.Sprint(nodes[0].Drained(), nodes[1].Drained()), "false true")
}
