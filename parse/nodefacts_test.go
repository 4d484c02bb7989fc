package parse_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"hpcq/parse/gridengine"
	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/parse/slurm"
)

type nodeReader func(io.Reader, *model.Listing) error

func sinfo(r io.Reader, out *model.Listing) error { return slurm.ReadNodes(r, "|", out) }

func scontrol(r io.Reader, out *model.Listing) error { return slurm.ReadNodeDetails(r, time.UTC, out) }

func pbsnodes(r io.Reader, out *model.Listing) error { return pbs.ReadNodes(r, time.UTC, out) }

func oneNode(t *testing.T, read nodeReader, text string) *model.Node {
	t.Helper()
	var out model.Listing
	if err := read(strings.NewReader(text), &out); err != nil || len(out.Nodes) != 1 {
		t.Fatalf("%d nodes, %v, from:\n%s", len(out.Nodes), err, text)
	}
	return &out.Nodes[0]
}

func sinfoOf(state, gres, used, reason string) string {
	const row = "n1|p|%s|0/8/0/8|100|0|%s|%s|0.00|%s|Unknown|milan,mig|root|.\n"
	return strings.Repeat("H|", 13) + ".\n" + fmt.Sprintf(row, state, gres, used, reason)
}

func shownOf(attributes string) string {
	return "NodeName=n1 CPUAlloc=1 CPUTot=8\n   " + attributes + "\n   CfgTRES=cpu=8\n   CurrentWatts=0 AveWatts=0\n\n"
}

func vnodeOf(name, state string, resources ...string) string {
	text := name + "\n     state = " + state + "\n     resources_available.host = n1\n"
	for _, resource := range append(resources, "available.ncpus = 4") {
		text += "     resources_" + resource + "\n"
	}
	return text + "     sharing = default_shared\n\n"
}

func TestANodeThatIsOffIsToldFromABrokenOne(t *testing.T) {
	for _, c := range []struct {
		read       nodeReader
		text, want string
	}{
		{sinfo, sinfoOf("idle~", "", "", "none"), "idle, powered down, true"},
		{sinfo, sinfoOf("idle%", "", "", "none"), "idle, powering down, true"},
		{sinfo, sinfoOf("mixed#", "", "", "none"), "mixed, powering up, true"},
		{sinfo, sinfoOf("draining!", "", "", "none"), "draining, due to power down, true"},
		{sinfo, sinfoOf("drained~", "", "", "fan"), "draining, powered down, false"},
		{sinfo, sinfoOf("down~", "", "", "ResumeTimeout reached"), "down, powered down, false"},
		{sinfo, sinfoOf("idle*", "", "", "none"), "down, on, false"},
		{scontrol, shownOf("State=IDLE+CLOUD+POWERED_DOWN+NOT_RESPONDING"), "idle, powered down, true"},
		{scontrol, shownOf("State=MIXED+CLOUD+NOT_RESPONDING+POWERING_UP"), "mixed, powering up, true"},
		{scontrol, shownOf("State=IDLE+POWER"), "idle, powered down, true"},
		{scontrol, shownOf("State=IDLE+POWER_DOWN+NOT_RESPONDING"), "down, due to power down, false"},
		{pbsnodes, vnodeOf("n1", "sleep"), "idle, powered down, true"},
		{pbsnodes, vnodeOf("a", "sleep") + vnodeOf("b", "free"), "idle, on, false"},
		{pbsnodes, "n1\n     state = down\n     power_state = Hibernate\n     np = 4\n\n", "down, powered down, true"},
		{pbsnodes, "n1\n     state = down\n     power_state = Running\n     np = 4\n\n", "down, on, false"},
	} {
		node := oneNode(t, c.read, c.text)
		if got := fmt.Sprintf("%s, %s, %t", node.State, node.Power, node.Resting()); got != c.want {
			t.Errorf("got %q, want %q, from:\n%s", got, c.want, c.text)
		}
	}
}

func TestANodesGPUsFeaturesAndWhoSetItsReason(t *testing.T) {
	const qhost = `<qhost><host name='n1'><hostvalue name='load_avg'>0.1</hostvalue>
		<resourcevalue name='m_gpu' dominance='hl'>4.000000</resourcevalue>
		<resourcevalue name='gpu' dominance='hc'>3.000000</resourcevalue>
		<resourcevalue name='gpu_type' dominance='hf'>v100</resourcevalue>
		<resourcevalue name='ib' dominance='hf'>1.000000</resourcevalue>
		<resourcevalue name='slow' dominance='hf'>0.000000</resourcevalue>
		<resourcevalue name='site' dominance='gf'>north</resourcevalue></host></qhost>`
	const mig = "gpu:1g.10gb:4(S:0,1),gpu:3g.40gb:1"
	for _, c := range []struct {
		read       nodeReader
		text, want string
	}{
		{sinfo, sinfoOf("mixed", mig, "gpu:1g.10gb:2(IDX:0,2),gpu:3g.40gb:0(IDX:N/A)", "none"),
			"2/4 1g.10gb; 0/1 3g.40gb; [milan mig] by "},
		{sinfo, sinfoOf("drained", "gpu:v100:2,shard:v100:8", "gpu:v100:0(IDX:N/A),shard:v100:3(0/4,3/4)", "fan"),
			"1/2 v100; [milan mig] by root"},
		{sinfo, sinfoOf("mixed", "gpu:a100:2(S:0),gpu:a100:2(S:1)", "gpu:a100:1(IDX:0)", "none"),
			"1/4 a100; [milan mig] by "},
		{sinfo, strings.Repeat("H|", 11) + ".\nn1|p|idle|0/8/0/8|100|0|gpu:2|gpu:0|0.00|none|Unknown|.\n",
			"0/2 ; [] by "},
		{scontrol, shownOf("Gres=" + mig + "\n   CfgTRES=gres/gpu=5\n   AllocTRES=cpu=1,gres/gpu=1\n   State=MIXED"),
			"/4 1g.10gb; /1 3g.40gb; [] by "},
		{scontrol, shownOf("AvailableFeatures=ib\n   State=DOWN\n   Reason=fan [x] [ann@lab@2026-01-02T03:04:05]"),
			"[ib] by ann@lab"},
		{gridengine.ReadHostsXML, qhost, "1/4 v100; [ib=1] by "},
		{pbsnodes, vnodeOf("a", "free", "available.ngpus = 2", "assigned.ngpus = 1", "available.gpu_model = a100") +
			vnodeOf("b", "free", "available.ngpus = 1", "available.gpu_model = t4", "available.bigmem = True"),
			"1/2 a100; 0/1 t4; [bigmem] by "},
		{pbsnodes, "n1\n     state = free\n     np = 4\n     properties = ib,fat\n     gpus = 1\n" +
			"     gpu_status = gpu[0]=gpu_id=0;gpu_product_name=Tesla K20m;gpu_display=Disabled\n\n",
			"/1 Tesla K20m; [fat ib] by "},
	} {
		node, got := oneNode(t, c.read, c.text), ""
		for _, group := range node.GPUsByType() {
			got += fmt.Sprintf("%s/%d %s; ", group.Used, group.Count, group.Type)
		}
		got += fmt.Sprint(node.Features, " by ", node.ReasonBy)
		if got != c.want {
			t.Errorf("got %q, want %q, from:\n%s", got, c.want, c.text)
		}
	}
}

func TestFairSharesAreKeptForEachAccount(t *testing.T) {
	const text = "Account|User|FairShare\nroot||\n bio||0.4\n  bio|carol|0.1\n  bio|carol|0.2\n  chem|carol|1.000000\n"
	shares, err := slurm.ReadFairShares(strings.NewReader(text))
	if got := fmt.Sprint(shares, err); got != "[{bio  0.4} {bio carol 0.2} {chem carol 1}] <nil>" {
		t.Error(got)
	}
}
