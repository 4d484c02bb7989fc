package slurm

import (
	"cmp"
	"io"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

var jobAttributes = map[string]field{
	"jobid":           fieldID,
	"arrayjobid":      fieldArrayJob,
	"arraytaskid":     fieldArrayTask,
	"hetjobid":        fieldHetJob,
	"hetjoboffset":    fieldHetOffset,
	"jobname":         fieldName,
	"name":            fieldName,
	"userid":          fieldUser,
	"account":         fieldAccount,
	"partition":       fieldPartition,
	"qos":             fieldQOS,
	"jobstate":        fieldState,
	"reason":          fieldReason,
	"nodelist":        fieldHosts,
	"tres":            fieldTRES,
	"alloctres":       fieldTRES,
	"reqtres":         fieldRequestedTRES,
	"trespernode":     fieldPerNode,
	"gres":            fieldPerNode,
	"tresperjob":      fieldPerJob,
	"trespertask":     fieldPerTask,
	"numtasks":        fieldTasks,
	"numcpus":         fieldCPUs,
	"numnodes":        fieldNodes,
	"submittime":      fieldSubmit,
	"starttime":       fieldStart,
	"endtime":         fieldEnd,
	"runtime":         fieldElapsed,
	"timelimit":       fieldLimit,
	"dependency":      fieldDependency,
	"exitcode":        fieldExit,
	"derivedexitcode": fieldDerivedExit,
	"reservation":     fieldReservation,
	"workdir":         fieldWorkDir,
	"priority":        fieldPriority,
	"stdout":          fieldStdout,
	"stderr":          fieldStderr,
	"comment":         fieldComment,
}

var (
	shownJobs       = recordKind{start: "JobId=", closing: []string{"WorkDir"}}
	shownNodes      = recordKind{start: "NodeName=", closing: []string{"BootTime", "CfgTRES"}}
	shownPartitions = recordKind{start: "PartitionName=", closing: []string{"State"}}
)

// ReadJobDetails reads the output of scontrol show job, on one line or many.
func ReadJobDetails(r io.Reader, zone *time.Location, out *model.Listing) error {
	return shownJobs.readJobs(r, zone, out)
}

func (k recordKind) readJobs(r io.Reader, zone *time.Location, out *model.Listing) error {
	b := newBuilder(zone)
	return k.read(r, out, func(a attributes) error {
		rec := a.jobRecord()
		job := new(model.Job)
		if !b.build(&rec, job) {
			return out.Skip("JobId=" + rec[fieldID])
		}
		a.hideExportedVariables()
		detail := model.Detail{
			Job:         job,
			Fields:      a,
			Restarts:    text.Int(a.get("Restarts")).Or(0),
			ScriptPath:  present(a.get("Command")),
			Schedule:    strings.Trim(a.get("CrontabSpec"), `"`),
			Interactive: a.get("BatchFlag") == "0",
		}
		settlePause(detail, a, zone)
		setOutputs(&detail, rec[fieldID], rec[fieldStdout], rec[fieldStderr])
		return out.AddDetail(detail)
	})
}

func (a attributes) jobRecord() record {
	var rec record
	for _, attribute := range a {
		known := jobAttributes[strings.ToLower(attribute.Name)]
		if known != ignored && rec[known] == "" && (known == fieldName || !isRedacted(attribute.Value)) {
			rec[known] = attribute.Value
		}
	}
	rec[fieldUser], _, _ = strings.Cut(rec[fieldUser], "(")
	if perCPU := a.get("MinMemoryCPU"); perCPU != "" {
		rec[fieldMemory] = perCPU + "c"
	} else if perNode := a.get("MinMemoryNode"); perNode != "0" {
		rec[fieldMemory] = perNode + "n"
	}
	return rec
}

// A value may hold spaces, and its quotes are lost, so nothing tells where it ends.
var exportedVariables = lazy.Compile(`(?s)(--export[= ]).+`)

func (a attributes) hideExportedVariables() {
	for i, attribute := range a {
		if attribute.Name == "SubmitLine" {
			a[i].Value = exportedVariables.ReplaceAllString(attribute.Value, "$1…")
		}
	}
}

// ReadNodeDetails reads the output of scontrol show node, on one line or many.
func ReadNodeDetails(r io.Reader, zone *time.Location, out *model.Listing) error {
	return shownNodes.readNodes(r, zone, out)
}

func (k recordKind) readNodes(r io.Reader, zone *time.Location, out *model.Listing) error {
	nodes := newNodeSet(zone, out)
	return k.read(r, out, func(a attributes) error { return nodes.add(a.nodeRecord()) })
}

var reasonStamp = lazy.Compile(`^(?s)(.*?) \[([^\[\]]*)@([^\[\]@]+)\]$`)

func (a attributes) nodeRecord() nodeRecord {
	rec := nodeRecord{
		names:      a.get("NodeName"),
		partitions: a.get("Partitions"),
		state:      a.get("State"),
		reason:     a.get("Reason"),
		cpus:       cmp.Or(a.get("CPUEfctv"), a.get("CPUTot")),
		cpusUsed:   a.get("CPUAlloc"),
		load:       a.get("CPULoad"),
		memory:     a.get("RealMemory"),
		memoryUsed: a.get("AllocMem"),
		gres:       a.get("Gres"),
		gresUsed:   a.get("GresUsed"),
		features:   cmp.Or(a.get("AvailableFeatures"), a.get("Features")),
	}
	// AllocTRES counts GPUs only where the site tracks them.
	tracksGPUs := strings.Contains(a.get("CfgTRES"), "gres/gpu")
	usesNoGPUs := !strings.Contains(rec.gres, "gpu") || rec.cpusUsed == "0"
	if rec.gresUsed == "" && a.has("CfgTRES", "BootTime") && (tracksGPUs || usesNoGPUs) {
		rec.gresUsed = cmp.Or(a.get("AllocTRES"), "(null)")
	}
	if parts := reasonStamp.FindStringSubmatch(rec.reason); parts != nil {
		rec.reason = parts[1]
		rec.reasonBy = parts[2]
		rec.since = parts[3]
	}
	return rec
}

// ReadPartitions reads the output of scontrol show partition.
func ReadPartitions(r io.Reader) ([]model.Queue, error) {
	var queues []model.Queue
	var damage model.Listing
	err := shownPartitions.read(r, &damage, func(a attributes) error {
		queues = append(queues, a.queue())
		return nil
	})
	return queues, cmp.Or(err, damage.Incomplete())
}

func (a attributes) queue() model.Queue {
	queue := model.Queue{Name: a.get("PartitionName"), RawState: a.get("State"), QOS: present(a.get("QoS"))}
	if queue.RawState != "UP" {
		queue.State = model.QueueDisabled
	}
	number := func(name string) int64 { return int64(text.Int(a.get(name)).Or(0)) }
	for _, limit := range []model.Limit{
		{Resource: model.WallTime, Per: model.PerJob, Value: int64(duration(a.get("MaxTime")).Or(0) / time.Second)},
		{Resource: model.Nodes, Per: model.PerJob, Value: number("MaxNodes")},
		{Resource: model.Nodes, Per: model.PerJob, Value: number("MinNodes"), Minimum: true},
		{Resource: model.CPUs, Per: model.PerNode, Value: number("MaxCPUsPerNode")},
		{Resource: model.Memory, Per: model.PerNode, Value: number("MaxMemPerNode") * int64(model.MiB)},
	} {
		alwaysMet := limit.Minimum && limit.Value == 1
		if limit.Value <= 0 || alwaysMet {
			continue
		}
		limit.Owner = "queue " + queue.Name
		limit.Queue = queue.Name
		queue.Limits = append(queue.Limits, limit)
	}
	return queue
}
