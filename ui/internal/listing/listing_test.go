package listing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"hpcq/internal/seeded"
	"hpcq/parse/model"
	"hpcq/parse/slurm"
	"hpcq/ui/internal/theme"
)

func job(id, name, user string, state model.State) *model.Job {
	j := &model.Job{Cluster: "lab/slurm", Name: name, User: user, State: state, Queue: "cpu,gpu"}
	slurm.SplitID(id, j)
	return j
}

func queue() []*model.Job {
	jobs := []*model.Job{
		job("1020304", "Train", "alice", model.Running), job("123", "align", "bob", model.Errored), job("9", "t-rain", "bobby", model.Held),
		job("7_1", "sweep", "alice", model.Running), job("7_2", "sweep", "alice", model.Failed), job("7_[3-9]", "sweep", "alice", model.Pending),
	}
	jobs[0].Hosts, jobs[1].Reason = "cn[01-03]", "QOSMinGRES"
	return jobs
}

func shown(t *testing.T, text string, fuzzy bool, open map[RowKey]bool) []Row {
	filter, err := ParseFilter(text)
	if filter.Fuzzy = fuzzy; err != nil {
		t.Fatal(err)
	}
	return NewIndex(queue()).Rows(t.Context(), View{Filter: filter, Sort: ByState, Open: open})
}

func idsOf(rows []Row) string {
	var ids []string
	for _, row := range rows {
		ids = append(ids, row.Job.ID)
	}
	return strings.Join(ids, " ")
}

func TestFilters(t *testing.T) {
	for text, want := range map[string]string{
		"": "123 7 1020304 9", "train": "1020304", "123": "123", "user:bob": "123", "user:bob user:bobby": "123 9", "State:HELD,errored": "123 9",
		"host:cn02": "1020304", "host:cn0": "", "queue:gpu user:bob": "123", "reason:qosmingres": "123", "cluster:slurm sweep": "7", "state:pending": "7_[3-9]",
	} {
		if got := idsOf(shown(t, text, false, nil)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	for text, want := range map[string]string{"train": "1020304 9", "swp": "7", "123": "123"} {
		if got := idsOf(shown(t, text, true, nil)); got != want {
			t.Errorf("fuzzy %q: got %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{"user:", "state:eroded", "user:,"} {
		if _, err := ParseFilter(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestAnActionLeavesHiddenTasksAlone(t *testing.T) {
	targets := func(filter string) string {
		var rows []Row
		for _, job := range shown(t, filter, false, nil)[0].Targets() {
			rows = append(rows, Row{Job: job})
		}
		return idsOf(rows)
	}
	if whole, part := targets("sweep"), targets("sweep state:pending,failed"); whole != "7" || part != "7_[3-9]" {
		t.Errorf("got %q and %q", whole, part)
	}
	if got := idsOf(shown(t, "sweep", false, map[RowKey]bool{shown(t, "sweep", false, nil)[0].Key(): true})); got != "7 7_2 7_1 7_[3-9]" {
		t.Errorf("unfolded: %q", got)
	}
}

func TestTheFastSortAgreesWithAPlainOne(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		var jobs []*model.Job
		for i, name := range rapid.SliceOfN(rapid.StringMatching(`(sample_)?[abAB]{0,4}`), 30, 300).Draw(t, "names") {
			jobs = append(jobs, job(fmt.Sprint(i), name, "", model.Running))
			jobs[i].CPUs = model.Some(len(name) * 100)
		}
		for by, compare := range map[Sort]func(a, b *model.Job) int{
			"name": func(a, b *model.Job) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) },
			"cpus": func(a, b *model.Job) int { return b.CPUs.Or(0) - a.CPUs.Or(0) },
		} {
			rows := NewIndex(slices.Clone(jobs)).Rows(t.Context(), View{Sort: by})
			if !slices.EqualFunc(rows, slices.SortedStableFunc(slices.Values(jobs), compare), func(row Row, job *model.Job) bool { return row.Job == job }) {
				t.Fatalf("by %s: %s", by, idsOf(rows))
			}
		}
	})
}

func TestATableFitsStaysAlignedAndNeverCutsAnID(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "流体", "é", "\x1b[2J", "\n", "long_name_", "🧬"}), 0, 9)
		rows := []Row{{Job: job("12345678_[100-200]", strings.Join(names.Draw(t, "name"), ""), "alice", model.Pending)}, {Job: job("2", "b", "bob", model.Pending)}}
		rows[0].Job.Why, rows[1].Job.Why = "=first", "=second"
		width := rapid.IntRange(57, 250).Draw(t, "width")
		lines := (&Table[Row]{Columns: TableContext{ShowUsers: true}.JobColumns()}).Lines(rows, width, theme.Theme{})
		column := func(line string) int {
			before, _, _ := strings.Cut(line, "=")
			return ansi.StringWidth(before)
		}
		if !strings.HasPrefix(lines[1], rows[0].Job.ID) || column(lines[1]) != column(lines[2]) || ansi.StringWidth(lines[1]) > width || strings.ContainsAny(lines[1], "\x1b\n") {
			t.Fatalf("at %d:\n%s", width, strings.Join(lines, "\n"))
		}
	})
}

func TestLogsKeepColourAndLoseOtherEscapes(t *testing.T) {
	for text, want := range map[string]string{
		"10%\r50%\r100%\ndone\r\n":                   "100%|done",
		"\x1b[32mok\x1b[0m\x1b[2J\x1b]0;title\a\a\n": "\x1b[32mok\x1b[0m\x1b[m",
		"\x1b]52;c;never closed\nnext\n":             "|next",
		"a\tb\xff\u202e":                             "a       b\ufffd",
	} {
		if got := strings.Join(LogLines(text, 80), "|"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestProblemsGroupByFileSystem(t *testing.T) {
	var jobs []*model.Job
	for i := range 41 {
		user := fmt.Sprint("u", i%6)
		jobs = append(jobs, job(fmt.Sprint(i), "a", user, model.Errored))
		jobs[i].Cause, jobs[i].Path = model.BadWorkDir, "/datos/"+user+"/run"
	}
	for range 2 {
		jobs = append(jobs, &model.Job{Cluster: "lab/slurm", User: "bob", State: model.Failed, Why: "exit 1", Hosts: "cn07"})
	}
	nodes := []model.Node{
		{Name: "cn01", State: model.NodeDraining, Reason: "disk"}, {Name: "cn02", State: model.NodeDraining, Reason: "disk"}, {Name: "cn03", State: model.NodeIdle},
		{Name: "cn04", State: model.NodeIdle, Reason: "gpu.q in error", Instances: []model.Instance{{State: model.QueueError}}},
	}
	want := "[41 jobs of 6 users cannot reach /datos 2 jobs of bob failed: exit 1, all on cn07 2 nodes draining: disk (cn[01-02]) 1 node with a broken queue instance: gpu.q in error (cn04)]"
	if got := fmt.Sprint(Problems(jobs, nodes)); got != want {
		t.Errorf("got %s", got)
	}
}

func TestADownNodeHasNothingFreeAndASharedOneCountsOnce(t *testing.T) {
	node := func(state model.NodeState) model.Node {
		return model.Node{State: state, Queues: []string{"cpu", "gpu"}, CPUs: model.Some(8), CPUsUsed: model.Some(0)}
	}
	nodes := []model.Node{node(model.NodeIdle), node(model.NodeDown)}
	gpu := QueueLoads([]model.Queue{{Name: "cpu"}, {Name: "gpu"}}, nodes, queue(), 0)[1]
	if got := fmt.Sprint(CapacityOf(nodes).Total.CPUs, gpu.Total.CPUs, gpu.Free.CPUs, gpu.Waiting()); got != "8 16 8 9" {
		t.Errorf("got %s", got)
	}
}
