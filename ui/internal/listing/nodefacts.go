package listing

import (
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// PowerName is a power state as one word, for a filter or a script.
func PowerName(power model.Power) string { return strings.ReplaceAll(power.String(), " ", "-") }

// gpuTypesText reads "2/4 1g.10gb, 0/1 3g.40gb".
func gpuTypesText(n *model.Node) string {
	var texts []string
	for _, group := range n.GPUsByType() {
		amount := gauge{used: group.Used.String(), total: strconv.Itoa(group.Count)}.brief()
		texts = append(texts, joinKnown(amount, " ", group.Type))
	}
	return strings.Join(texts, ", ")
}

func shardsText(n *model.Node) string {
	return gauge{used: n.ShardsUsed.String(), total: positiveText(n.Shards)}.brief()
}

// gpusAndShardsText reads "1/2 v100, 3/8 shards".
func gpusAndShardsText(n *model.Node) string {
	if shardsText(n) == "" {
		return gpuTypesText(n)
	}
	return joinKnown(gpuTypesText(n), ", ", shardsText(n)+" shards")
}

// gpuColumn gives each type its own numbers, and the bar their sum.
func gpuColumn() Column[*model.Node] {
	column := gaugeColumn("GPU", 1, barWidth, gpuGauge)
	column.Brief = gpusAndShardsText
	column.Min = 18
	column.Text = func(n *model.Node) string {
		if all := gpuGauge(n); all.known() {
			return theme.Bar(all.share, 1, barWidth) + " " + gpusAndShardsText(n)
		}
		return gpusAndShardsText(n)
	}
	return column
}

// NodeFacts is all that is known of a node, with the short facts side by side where there is room.
func (tc TableContext) NodeFacts(th theme.Theme, n *model.Node, width int) []string {
	const nameWidth, columnWidth = 10, 36
	state := th.Paint(NodeLookOf(n).Tone(), nodeStateText(n))
	if raw := model.Printable(n.RawState); raw != "" && raw != n.State.String() {
		state += " (" + raw + ")"
	}
	lines := []string{th.Faint(theme.Pad("State", nameWidth)) + state}
	for _, field := range []detailField{
		{"Reason", n.Reason}, {"Set", tc.reasonOrigin(n)}, {"Reserved", reservedReason(n)},
	} {
		lines = append(lines, field.lines(th, nameWidth, width)...)
	}
	each := width / max(1, width/columnWidth)
	var short, long []string
	for _, field := range []detailField{
		{"Power", pick.If(n.Power == model.PoweredOn || n.Asleep(), "", n.Power.String())},
		{"CPUs", cpuGauge(n).brief()},
		{"Memory", memoryGauge(n).brief()},
		{"GPUs", gpuTypesText(n)},
		{"Shards", shardsText(n)},
		{"Load", loadText(n)},
		{"Queues", nodeQueuesText(n)},
		{"Features", strings.Join(n.Features, ", ")},
	} {
		if own := field.lines(th, nameWidth, width); len(own) == 1 && ansi.StringWidth(own[0]) <= each-2 {
			short = append(short, own...)
		} else {
			long = append(long, own...)
		}
	}
	return slices.Concat(lines, theme.Columns(short, each, width), long)
}

// reasonOrigin reads "by root, 09:12 (5h ago)", with as much of that as the scheduler records.
func (tc TableContext) reasonOrigin(n *model.Node) string {
	var by, when string
	if n.ReasonBy != "" {
		by = "by " + n.ReasonBy
	}
	if n.Since.Known() && (n.Reason != "" || !n.State.Usable()) {
		when = model.Moment(n.Since, tc.Now)
		if age := tc.AsOf[n.Cluster].Since(n.Since); age.Known() {
			when += " (" + spanText(age) + " ago)"
		}
	}
	return joinKnown(by, ", ", when)
}

// nodeQueuesText adds each queue's slots and state, where it has its own on the node.
func nodeQueuesText(n *model.Node) string {
	if len(n.Instances) == 0 {
		return strings.Join(n.Queues, ", ")
	}
	texts := make([]string, len(n.Instances))
	for i, instance := range n.Instances {
		state := pick.If(instance.State == model.QueueUp, "", instance.State.String())
		texts[i] = joinKnown(joinKnown(instance.Queue, " ", outOf(instance.Used, instance.Slots)), " ", state)
	}
	return strings.Join(texts, ", ")
}

// JobsOn picks the jobs that hold a part of a node now.
func JobsOn(node RowName, jobs []*model.Job) []*model.Job {
	var found []*model.Job
	for _, job := range jobs {
		if job.Cluster == node.Cluster && job.State.Active() && job.IsOn(node.Name) {
			found = append(found, job)
		}
	}
	return found
}
