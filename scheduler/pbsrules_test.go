package scheduler

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	parser "hpcq/parse/pbs"
	"hpcq/parse/script"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/capacity"
	"hpcq/scheduler/internal/pbs"
	"hpcq/scheduler/internal/saved"
	"hpcq/scheduler/internal/shell"
)

// pbsSite answers each command with a file of testdata/openpbs, or with nothing.
type pbsSite struct {
	shell.Shell
	jobs, nodes, queues, server, reservations string

	noNodes bool
	ran     *[]string
}

// headSite is the server "head", with no limit of its own.
func headSite(jobs string) pbsSite {
	return pbsSite{
		jobs: jobs, nodes: "waiting/vnode-exclusive.txt",
		queues: "waiting/queues.txt", server: "waiting/private-server.txt",
	}
}

func pbsRecording(name string) string {
	text, _ := os.ReadFile("../testdata/openpbs/" + name)
	return string(text)
}

func (s pbsSite) Run(_ context.Context, cmd shell.Command, read func(io.Reader) error) (shell.Result, error) {
	line := strings.Join(cmd.Args, " ")
	if s.ran != nil {
		*s.ran = append(*s.ran, line)
	}
	var stdout string
	switch {
	case cmd.Args[0] == "pbsnodes" && s.noNodes:
		return shell.Result{Exit: 1, Stderr: "pbsnodes: Server has no node list\n"}, read(strings.NewReader(""))
	case cmd.Args[0] == "pbsnodes":
		stdout = pbsRecording(s.nodes)
	case cmd.Args[0] == "pbs_rstat":
		stdout = pbsRecording(s.reservations)
	case cmd.Args[0] == "uname":
		stdout = "pbs01\n"
	case line == "id -Gn -- pbsalice":
		stdout = "pbsalice physics\n"
	case cmd.Args[0] == "id":
		stdout = cmd.Args[3] + "\n"
	case strings.HasPrefix(line, "qstat -B"):
		stdout = pbsRecording(s.server)
	case strings.HasPrefix(line, "qstat -Q"):
		stdout = pbsRecording(s.queues)
	case cmd.Args[0] == "qstat":
		stdout, _, _ = strings.Cut(pbsRecording(s.jobs), "\n\nnode") // some recordings go on with a node
		stdout += "\n\n"
	}
	return shell.Result{}, read(strings.NewReader(stdout))
}

func (s pbsSite) live(scheduler model.Scheduler, user string) *Cluster {
	return recordedCluster(pbs.New(backend.Runner{Files: shell.Files{Shell: s}}, scheduler), scheduler, user)
}

func recordedCluster(b backend.Backend, scheduler model.Scheduler, user string) *Cluster {
	now := func() time.Time { return time.Date(2026, 12, 25, 17, 30, 0, 0, time.UTC) }
	return &Cluster{Name: "c1", Scheduler: scheduler, User: user, backend: b, now: now}
}

// text is what a user would save of it.
func (s pbsSite) text() string {
	var all string
	for _, name := range []string{s.queues, s.jobs, s.server, s.reservations, s.nodes} {
		all += pbsRecording(name)
	}
	return all
}

func savedPBS(t *testing.T, text, user string) *Cluster {
	t.Helper()
	backends, _, err := saved.Read(strings.NewReader(text), "c1")
	if err != nil {
		t.Fatal(err)
	}
	backends[0].Suggest = func(...string) string { return "hpcq" }
	return recordedCluster(backends[0], model.PBS, user)
}

// bothWays is the site as a server, as saved text, and as that text comes back from a Windows desktop.
func (s pbsSite) bothWays(t *testing.T, user string) map[string]*Cluster {
	const prompt = "[alice@head ~]$ "
	// In a message, only their command shows that these are all the nodes.
	nodes := prompt + "pbsnodes -av\n" + pbsRecording(s.nodes)
	rest := s
	rest.nodes = ""
	pasted := strings.ReplaceAll("Hello,\n\n"+prompt+"qstat -Qf\n"+rest.text()+nodes+prompt, "\n", "\r\n")
	return map[string]*Cluster{
		"live": s.live(model.PBS, user), "saved": savedPBS(t, s.text(), user), "pasted": savedPBS(t, pasted, user),
	}
}

// verdictOn reads "stuck: SUMMARY [EVIDENCE] [NEXT STEPS]".
func verdictOn(t *testing.T, c *Cluster, base string) string {
	t.Helper()
	jobs, _, err := c.Jobs(t.Context(), Scope{All: true})
	parts := backend.ByBase(jobs)[base]
	if err != nil || len(parts) == 0 {
		t.Fatalf("job %s is not listed: %v", base, err)
	}
	diagnosis, _, err := c.Explain(t.Context(), parts[0])
	same(t, "explaining "+base, err, nil)
	return fmt.Sprintf("%s: %s %s %s", diagnosis.Outlook, diagnosis.Summary, diagnosis.Evidence, diagnosis.Next)
}

func holds(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}

func TestWhyAPBSJobWaits(t *testing.T) {
	limited := headSite("waiting/server-limit-job.txt")
	limited.server = "waiting/server-limits.txt"
	tooBig := headSite("waiting/chunk-too-big.txt")
	chunks := headSite("waiting/demand-multichunk.txt")
	holdsSite := headSite("arrays/sysheld-with-dep.txt")
	for _, c := range []struct {
		site     pbsSite
		id, want string
	}{
		{headSite("waiting/stagein-failed.txt"), "19",
			"stuck: Will not start: its stage-in failed, from head:/home/alice/missing.dat"},
		{tooBig, "9", "stuck: Will not start: it needs 12 CPUs on a node, and the most on any in queue workq is 8"},
		{tooBig, "28",
			"stuck: Will not start: it needs 40G of memory on a node, and the most on any in queue workq is 32G"},
		{tooBig, "20",
			"stuck: Will not start until an admin acts: it needs nodes that are out of service: node03 down"},
		{limited, "7010", "stuck: Will not start: the server allows 6 CPUs per user, and this job asks for 8 CPUs"},
		{chunks, "7030", "starts: "},
		{chunks, "7031", "stuck: Will not start: it needs 16 nodes, and queue workq has 4 with enough"},
		{chunks, "7032", "starts: "},
		{headSite("arrays/held-array.txt"), "22", "stuck: Held: held by its owner"},
		{headSite("arrays/throttled-array.txt"), "34",
			"starts: Held: waits for 17[].head [It waits for 17[].head, which is running]"},
		{headSite("arrays/array-dep-wait.txt"), "33", "starts: Waiting: set to start later"},
		{holdsSite, "75", "stuck: Held: held by an admin or the server"},
		{holdsSite, "76", "stuck: Held: held by its owner or an admin"}, // its record does not say which
	} {
		for way, cluster := range c.site.bothWays(t, "alice") {
			holds(t, c.id+", "+way, verdictOn(t, cluster, c.id), c.want)
		}
	}
}

func TestWhyOnPBSSuggestsOnlyQueuesThatTakeTheUser(t *testing.T) {
	stopped := strings.Replace(pbsRecording("waiting/server-limit-job.txt"), "queue = workq", "queue = paused", 1)
	for owner, want := range map[string]string{"alice": "use queue workq.", "carol": "use queue workq or staff."} {
		job := strings.ReplaceAll(stopped, "alice", owner)
		holds(t, owner, verdictOn(t, savedPBS(t, job+headSite("").text(), owner), "7010"), want)
	}
}

func fitIn(t *testing.T, c *Cluster, queue string, request model.Request) string {
	t.Helper()
	fits, err := c.Fit(t.Context(), request, queue)
	if err != nil || len(fits) != 1 {
		t.Fatalf("queue %s: got %v, %v", queue, fits, err)
	}
	return fmt.Sprintf("%s, %s: %s", fits[0].Verdict, fits[0].Outlook, fits[0].Why)
}

func sized(cpus, gpus int, limit time.Duration) model.Request {
	return model.Request{Resources: model.Resources{CPUs: cpus, GPUs: gpus}, Nodes: 1, Time: limit}
}

func TestPBSHoldsBothTimesOfAJobThatShrinksToFitAgainstALimit(t *testing.T) {
	const over = "stuck: the server allows 1d per job, and this job asks for 2d"
	limited := headSite("")
	limited.server = "waiting/server-limits.txt"
	for times, want := range map[string]string{
		"min_walltime=1:00:00,max_walltime=48:00:00": over,
		"min_walltime=48:00:00":                      over,
		"min_walltime=1:00:00,max_walltime=24:00:00": "starts: ",
		"min_walltime=1:00:00":                       "starts: ",
	} {
		text := "#!/bin/sh\n#PBS -q workq -l " + times + "\ntrue\n"
		job := parser.ReadScript(script.Submission{Text: text, FileName: "job.sh", User: "alice"})
		fit, err := limited.live(model.PBS, "alice").fitJob(t.Context(), job)
		same(t, times, err, nil)
		holds(t, times, fmt.Sprintf("%s: %s", fit.Outlook, fit.Why), want)
	}
}

func TestFitOnPBS(t *testing.T) {
	exclusive, offline, limited := headSite(""), headSite(""), headSite("")
	offline.nodes = "waiting/vnode-offline.txt"
	limited.server = "waiting/server-limits.txt"
	for _, c := range []struct {
		site        pbsSite
		user, queue string
		request     model.Request
		want        string
	}{
		{exclusive, "alice", "gpu", sized(4, 2, 0), "now, starts"},
		{exclusive, "alice", "gpu", sized(6, 3, 0),
			"later, starts: it needs 3 GPUs on a node, and the most free on any in queue gpu is 2"},
		{offline, "alice", "gpu", sized(4, 2, 0), "now, starts"},
		{offline, "alice", "gpu", sized(4, 3, 0),
			"later, stuck: it needs nodes that are out of service: gpu01 has gpu01[0] offline"},
		{limited, "alice", "workq", sized(1, 0, 48*time.Hour), "never, stuck: the server allows 1d per job"},
		{limited, "alice", "workq", sized(8, 0, 0), "never, stuck: the server allows 6 CPUs per user"},
		{limited, "alice", "workq", sized(6, 0, 24*time.Hour), "now, starts"},
		{exclusive, "alice", "workq", sized(12, 0, 0), "never, stuck: it needs 12 CPUs on a node"},
		{exclusive, "alice", "staff", sized(1, 0, 0), "never, stuck: queue staff takes only user carol"},
		{exclusive, "carol", "staff", sized(1, 0, 0), "now, starts"},
		{exclusive, "alice", "gpu", sized(1, 0, 0), "now, starts"}, // a minimum binds only what is asked for
		{exclusive, "alice", "router", sized(6, 0, 0), "never, stuck: routing queue router has no destination"},
	} {
		for way, cluster := range c.site.bothWays(t, c.user) {
			holds(t, fmt.Sprint(c.queue, c.request, way), fitIn(t, cluster, c.queue, c.request), c.want)
		}
	}
}

// nodeRows reads "gpu01 mixed [gpu] 4/8 2/4", with CPUs and GPUs.
func nodeRows(t *testing.T, c *Cluster) string {
	t.Helper()
	nodes, err := c.Nodes(t.Context())
	same(t, "listing the nodes", err, nil)
	var rows []string
	for _, n := range nodes {
		const format = "%s %s %v %s/%s %s/%s"
		rows = append(rows, fmt.Sprintf(format, n.Name, n.State, n.Queues, n.CPUsUsed, n.CPUs, n.GPUsUsed, n.GPUs))
	}
	return strings.Join(rows, "; ")
}

func TestAHostIsWhatItsVnodesCanGive(t *testing.T) {
	for file, want := range map[string]string{
		"waiting/vnode-exclusive.txt": "gpu01 mixed [] 4/8 2/4",
		"waiting/vnode-offline.txt":   "gpu01 idle [] 0/4 0/2",
	} {
		site := headSite("")
		site.nodes = file
		for way, cluster := range site.bothWays(t, "alice") {
			holds(t, file+", "+way, nodeRows(t, cluster), want)
		}
	}
}

func TestQueuesThatAreTiedToNodesByAResource(t *testing.T) {
	c := savedPBS(t, pbsRecording("waiting/qlist-queues.txt")+pbsRecording("waiting/private-server.txt"), "alice")
	same(t, "nodes", nodeRows(t, c), "node01 idle [workq] 0/8 0/0; gpu01 idle [gpu] 0/4 0/2")
	holds(t, "workq", fitIn(t, c, "workq", sized(1, 1, 0)), "never, stuck: it needs 1 GPU on a node with Qlist=cpu")
	holds(t, "gpu", fitIn(t, c, "gpu", sized(4, 1, 0)), "now, starts")
	holds(t, "gpu", fitIn(t, c, "gpu", sized(8, 1, 0)), "never, stuck: it needs 8 CPUs on a node with Qlist=gpu")
}

func TestAServerWithNoNodesIsAnEmptyCluster(t *testing.T) {
	site := headSite("waiting/demand-multichunk.txt")
	site.noNodes = true
	c := site.live(model.PBS, "alice")
	same(t, "nodes", nodeRows(t, c), "")
	holds(t, "fit", fitIn(t, c, "workq", sized(1, 0, 0)), "stuck: queue workq has no nodes")
	var requests []string
	jobs, _, _ := c.Jobs(t.Context(), Scope{All: true})
	for _, request := range capacity.Unserved(c.waitersForRoom(t.Context(), jobs, Scope{All: true}), nil) {
		requests = append(requests, fmt.Sprint(request.Jobs, request.Count, request.CPUs, request.Spread))
	}
	same(t, "demand, in chunks", strings.Join(requests, "; "),
		"[7030.head] 4 4 false; [7031.head] 16 8 true; [7032.head] 1 8 true; [7032.head] 2 1 true")
}

func TestDemandHasNoNodeForAChunkThatFitsNoHost(t *testing.T) {
	c := headSite("waiting/chunk-too-big.txt").live(model.PBS, "alice")
	plan, err := Demand(t.Context(), []*Cluster{c}, model.DemandProblem{}, Scope{All: true})
	same(t, "error", err, nil)
	var unplaced []string
	for _, request := range plan.Unplaced {
		unplaced = append(unplaced, request.Jobs...)
	}
	same(t, "unplaced", strings.Join(unplaced, " "), "9.head 28.head")
}

func TestTorquesGPUsAreInUseByItsJobs(t *testing.T) {
	site := pbsSite{
		jobs: "arrays/torque-synthetic-jobs.xml", nodes: "arrays/torque-synthetic-nodes.xml",
		queues: "waiting/queues.txt", server: "waiting/private-server.txt",
	}
	c := site.live(model.Torque, "alice")
	holds(t, "nodes", nodeRows(t, c), "n1 mixed [] 4/8 2/2")
	holds(t, "fit", fitIn(t, c, "workq", sized(1, 1, 0)),
		"later, starts: it needs 1 GPU on a node, and the most free on any in queue workq is 0")
}

func TestAPBSServerThatHidesOthersJobsIsKnown(t *testing.T) {
	for file, want := range map[string]bool{"private-server.txt": true, "server-limits.txt": false, "absent": false} {
		c := pbsSite{server: "waiting/" + file}.live(model.PBS, "alice")
		same(t, file, c.HidesOthers(t.Context(), nil), want)
	}
}

func TestAJobThatRunsOnADownNode(t *testing.T) {
	const file = "waiting/running-on-down-node.txt"
	holds(t, "down", verdictOn(t, savedPBS(t, pbsRecording(file), "alice"), "12042"),
		"Running on node02, but that node is down")
	holds(t, "up", verdictOn(t, headSite(file).live(model.PBS, "alice"), "12042"), "Running on node02 [")
}

func TestSavedPBSTextIsJudgedByWhatItHolds(t *testing.T) {
	recording := func(name string) string { return pbsRecording("waiting/" + name + ".txt") }
	tooBig, nodes := recording("chunk-too-big"), recording("vnode-exclusive")
	oneNode, _, _ := strings.Cut(nodes, "\nnode02")
	for _, c := range []struct{ name, text, id, want string }{
		{"the job alone", tooBig, "9", "unknown: "},
		{"no node is large enough", tooBig + nodes, "9", "stuck: Will not start: it needs 12 CPUs on a node"},
		{"all were asked for", tooBig + "$ pbsnodes -av\n" + nodes, "9", "stuck: "},
		{"some were asked for", tooBig + "$ pbsnodes -v node01 gpu01\n" + nodes, "9",
			"cannot see the nodes that are not in"},
		{"one node", tooBig + oneNode, "9", "cannot see the nodes that are not in"},
		{"no queue", recording("demand-multichunk") + nodes, "7030", "cannot see the rules of queue workq (not in"},
		{"other queues", recording("reservation") + tooBig, "9", "cannot see the rules of queue workq (not in"},
		{"the server's limit", recording("server-limit-job") + recording("server-limits"), "7010", "stuck: "},
		{"no reservations", recording("reservation"), "7020", "unknown: Waiting: waits for reservation R7017 to begin"},
	} {
		holds(t, c.name, verdictOn(t, savedPBS(t, c.text, "alice"), c.id), c.want)
	}
	holds(t, "another's reservation", fitIn(t, savedPBS(t, recording("reservation"), "alice"), "R7033", sized(1, 0, 0)),
		"never, stuck: queue R7033 takes only user bob")
}
