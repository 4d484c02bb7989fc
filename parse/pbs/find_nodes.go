package pbs

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/internal/pick"
	"hpcq/parse/internal/saved"
	"hpcq/parse/model"
)

var nodeAttributes = vocabularyOf(`
	mom port pbs_version ntype state pcpus jobs resv resources_available resources_assigned comment queue priority
	partition resv_enable sharing license license_info in_multivnode_host no_multinode_jobs provision_enable
	current_aoe last_state_change_time last_used_time server_instance_id maintenance_jobs power_state np properties
	status note gpus gpu_status mom_service_port mom_manager_port total_sockets total_numa_nodes total_cores
	total_threads dedicated_sockets dedicated_numa_nodes dedicated_cores dedicated_threads`)

const nodeState = `(free|offline|down|job-busy|job-exclusive|job-sharing|resv-exclusive|busy|reserve|state-unknown|` +
	`unknown|[Ss]tale|unresolvable|maintenance|provisioning|wait-provisioning|initializing|sleep|time-shared|` +
	`<various>)`

var (
	nodeHeading = lazy.Compile(`^(?:Node )?(\w[\w.-]*\w(?:\[\d+\])?|\w)$`)
	nodeStates  = lazy.Compile(`^` + nodeState + `(, ?` + nodeState + `)*$`)
)

// startsNode tells a node's name from a word of the sender's that stands above part of a record.
func startsNode(lines []string) bool {
	first, ok := attribute(lineAt(lines, pastGap(lines, 1)))
	opensRecord := first.Name == "Mom" || first.Name == "ntype" || first.Name == "state"
	if !ok || !opensRecord && (!nodeAttributes.has(first.Name) || jobAttributes.has(first.Name)) {
		return false
	}
	found := nodeHeading.FindStringSubmatch(lineAt(lines, 0))
	if found == nil || found[1] == "pbsnodes" {
		return false
	}
	name := found[1]
	isPlainWord := !strings.ContainsAny(name, "0123456789.-_")
	standsOut := opensRecord && indentOf(lines[1]) > indentOf(lines[0]) && name == strings.ToLower(name)
	// A record names its node again, as its Mom or host, or in Torque's status.
	namesIt := func(line string) bool {
		return strings.Contains(line, "= "+name) || strings.Contains(line, " "+name+" ")
	}
	return !isPlainWord || standsOut || slices.ContainsFunc(lines[1:min(len(lines), linesToProve)], namesIt)
}

func nodeRecordAt(lines []string) (pastedRecord, bool) {
	if len(lines) < 2 || !startsNode(lines) {
		return pastedRecord{}, false
	}
	rec := scanRecord(lines, nodeAttributes, isWholeNode)
	rec.id = strings.TrimPrefix(lineAt(lines, 0), "Node ")
	if rec.id != lineAt(lines, 0) {
		rec.printed = nil
	}
	return rec, rec.provesNode()
}

func (p *pastedRecord) provesNode() bool {
	return nodeStates.MatchString(p.get("state")) || p.has("Mom") || p.has("ntype") || p.has("pcpus") ||
		p.has("resources_available.vnode") || p.has("resources_available.host")
}

// isWholeNode goes by the attributes that end what hpcq reads of a node.
func isWholeNode(r *record) bool {
	ofTorque := r.has("np") && (r.has("status") || r.has("mom_service_port") || r.has("ntype"))
	ofPBS := r.has("resources_available.ncpus") && (r.has("sharing") || r.has("resources_assigned.ncpus"))
	return r.has("state") && (ofTorque || ofPBS)
}

// findNodeRecords takes the records of pbsnodes.
func findNodeRecords(p saved.Passage) (saved.Block, bool) {
	run := scanRun(p, "", nodeRecordAt, isWholeNode)
	block := saved.Block{Name: "pbsnodes", Read: readPastedNodes}
	if run.partial != nil {
		block = partOfNode(run.partial)
	}
	if strings.Contains(run.text, "state = "+various) {
		block.Whole = wholeNodes
	}
	if run.records > 1 {
		block.Doubt = "" // one without a state is counted as unreadable
	}
	block.Lines, block.Text, block.Foreign = run.lines, run.text, run.foreign
	return block, run.records > 0
}

func partOfNode(rec *pastedRecord) saved.Block {
	return saved.Block{
		Lines: rec.end, Name: "part of pbsnodes", Text: rec.text(""), Read: readPastedNodes, Whole: wholeNodes,
		Doubt: pick.If(rec.has("state"), "", "it lacks the node's state"),
	}
}

func readPastedNodes(r io.Reader, zone *time.Location, out *model.Listing) error {
	nodes := newNodeSet(zone)
	add := func(rec *record) error { return nodes.add(rec, out) }
	return cmp.Or(readRun(r, nodeName, isWholeNode, isClosedNode, add), nodes.finish(out))
}

// findNamelessNode takes attributes of a node that have no name above them.
func findNamelessNode(p saved.Passage) (saved.Block, bool) {
	first, ok := attribute(lineAt(p.Lines, 0))
	if !ok || !nodeAttributes.has(first.Name) {
		return saved.Block{}, false
	}
	rec := scanAttributes(p.Lines[:min(len(p.Lines), linesToProve)], 0, nodeAttributes)
	flags, operands, followsPBSNodes := commandWords(p.Command, "pbsnodes")
	if !rec.provesNode() || len(rec.fields) == 1 && !followsPBSNodes {
		return saved.Block{}, false
	}
	rec = scanAttributes(p.Lines, 0, nodeAttributes)
	rec.id = cmp.Or(rec.get("resources_available.vnode"), rec.get("resources_available.host"))
	if rec.id == "" && len(operands) == 1 && strings.Trim(flags, "v") == "" {
		rec.id = operands[0]
	}
	rec.elided = true
	block := partOfNode(&rec)
	if !nodeHeading.MatchString(rec.id) || rec.repeats() {
		block.Doubt = "these lines do not say which node they are of"
	}
	return block, true
}

// forgetUntold takes back what a vnode was given for the attributes that part of its record lacks.
func (v *vnode) forgetUntold(r *record) {
	tellsUse := r.has("resources_assigned.ncpus") || v.torque && r.has("jobs")
	if !tellsUse && !v.says("job-exclusive", "resv-exclusive") {
		v.CPUsUsed = model.Opt[int]{}
		if v.State == model.NodeIdle {
			v.State = model.NodeUnknown // "free" only says that it has some room
		}
	}
	if !r.has("resources_available.ngpus") && !r.has("gpus") {
		v.GPUs = model.Opt[int]{}
	}
	if !r.has("resources_assigned.ngpus") {
		v.GPUsUsed = model.Opt[int]{}
	}
	if !r.has("resources_assigned.mem") {
		v.MemoryUsed = model.Opt[model.Bytes]{}
	}
}
