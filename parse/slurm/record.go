package slurm

import (
	"cmp"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// field is one attribute of a job. squeue, sacct and scontrol name them differently, and all fill the same record.
type field uint8

const (
	ignored field = iota
	fieldID
	fieldRawID
	fieldArrayJob
	fieldArrayTask
	fieldHetJob
	fieldHetOffset
	fieldCluster
	fieldName
	fieldUser
	fieldAccount
	fieldPartition
	fieldQOS
	fieldState
	fieldReason
	fieldHosts
	fieldHostsOrReason
	fieldTRES
	fieldRequestedTRES
	fieldPerNode
	fieldPerJob
	fieldPerTask
	fieldTasks
	fieldCPUs
	fieldNodes
	fieldMemory
	fieldSubmit
	fieldStart
	fieldEnd
	fieldElapsed
	fieldElapsedSeconds
	fieldLimit
	fieldDependency
	fieldExit
	fieldWorkDir
	fieldPriority
	fieldCPUTime
	fieldPeakMemory
	fieldMeanPeak
	fieldTotalUse
	fieldReservation
	fieldFailedNode
	fieldStdout
	fieldStderr
	fieldSubmitLine
	fieldComment
	fieldDerivedExit
	fieldCount
)

type record [fieldCount]string

// builder turns records into jobs. It remembers what it has parsed, since most values repeat.
type builder struct {
	zone    *time.Location
	pool    text.Pool
	tres    map[string]tres
	reasons map[string]explanation
}

const maxRemembered = 4096

func newBuilder(zone *time.Location) *builder {
	return &builder{zone: zone, tres: map[string]tres{}, reasons: map[string]explanation{}}
}

func remembered[T tres | explanation](known map[string]T, key string, read func(string) T) T {
	value, ok := known[key]
	if !ok {
		key = strings.Clone(key)
		value = read(key)
		if len(known) < maxRemembered {
			known[key] = value
		}
	}
	return value
}

// build reports false if the record has no valid id.
func (b *builder) build(r *record, job *model.Job) bool {
	*job = model.Job{
		Name:     r[fieldName],
		User:     r[fieldUser],
		Account:  present(r[fieldAccount]),
		Queue:    r[fieldPartition],
		QOS:      present(r[fieldQOS]),
		RawState: r[fieldState],
		Reason:   present(r[fieldReason]),
		WorkDir:  present(r[fieldWorkDir]),
		Hosts:    model.HostList(present(r[fieldHosts])),
		Comment:  comment(r[fieldComment]),
		Depends:  model.Depends(present(r[fieldDependency])),
	}
	if !splitShownID(r.id(), job) {
		return false
	}
	if reason, ok := strings.CutPrefix(r[fieldHostsOrReason], "("); ok {
		job.Reason = cmp.Or(job.Reason, present(strings.TrimSuffix(reason, ")")))
	} else if job.Hosts == "" {
		job.Hosts = model.HostList(present(r[fieldHostsOrReason]))
	}
	job.Priority, _ = text.Float(r[fieldPriority])
	b.setResources(r, job)
	b.setState(r, job)
	b.setTimes(r, job)
	correctEnding(job, r)
	noteDerivedExit(job, r[fieldDerivedExit])
	notePause(job)
	job.ReasonIsPast = hasPastReason(job)
	b.pool.Detach(job)
	return true
}

// comment is free text, so of Slurm's words for nothing only the one that it prints for a comment is taken as such.
func comment(cell string) string {
	if cell == "(null)" {
		return ""
	}
	return cell
}

// id is the id that users know. Some outputs give only the raw number, with the array or component beside it.
func (r *record) id() string {
	id, task := r[fieldID], present(r[fieldArrayTask])
	switch {
	case strings.ContainsAny(id, "_+"):
		return id
	case text.Digits(task) && r[fieldArrayJob] != "":
		return r[fieldArrayJob] + "_" + task
	case task != "" && !text.Digits(task):
		return cmp.Or(r[fieldArrayJob], id) + "_[" + task + "]" // unstarted tasks go by the array's own number
	case text.Digits(r[fieldHetJob]) && text.Digits(r[fieldHetOffset]):
		return r[fieldHetJob] + "+" + r[fieldHetOffset]
	}
	return id
}

// cutShort ends a TRES list of which the rest is not known.
const cutShort = "…"

func (b *builder) setResources(r *record, job *model.Job) {
	list := cmp.Or(present(r[fieldTRES]), present(r[fieldRequestedTRES]))
	total := remembered(b.tres, list, readTRES)
	job.CPUs = cmp.Or(total.cpus, count(r[fieldCPUs]))
	job.Nodes = cmp.Or(total.nodes, count(r[fieldNodes]))
	job.Memory = cmp.Or(total.memory, requestedMemory(r[fieldMemory], job))
	job.PeakMemory = usedBytes(r[fieldPeakMemory])

	// A site that does not track GPUs leaves them out of the totals, and they show only in the request.
	found := total.gpus.
		or(readGPUs(r[fieldPerJob])).
		or(readGPUs(r[fieldPerTask]).times(text.Int(r[fieldTasks]).Or(1))).
		or(readGPUs(r[fieldPerNode]).times(job.Nodes.Or(1)))
	listIsWhole := list != "" && !strings.HasSuffix(list, cutShort)
	if found.count > 0 || listIsWhole || r[fieldPerNode] != "" {
		job.GPUs = model.Some(found.count)
		job.GPUType = found.kind
	}
}

// requestedMemory reads sacct's ReqMem, which before 21.08 was per CPU ("500Mc") or per node ("2Gn").
func requestedMemory(s string, job *model.Job) model.Opt[model.Bytes] {
	if perCPU, ok := strings.CutSuffix(s, "c"); ok {
		return memoryOfAll(perCPU, job.CPUs.Or(0))
	}
	if perNode, ok := strings.CutSuffix(s, "n"); ok {
		return memoryOfAll(perNode, job.Nodes.Or(0))
	}
	return memory(s)
}

func memoryOfAll(each string, count int) model.Opt[model.Bytes] {
	if count == 0 {
		return model.Opt[model.Bytes]{}
	}
	return memory(each).Times(count)
}

func (b *builder) setTimes(r *record, job *model.Job) {
	job.Submitted = text.Time(r[fieldSubmit], b.zone)
	// For a waiting job the start is an estimate, and for a running one so is the end.
	if start := text.Time(r[fieldStart], b.zone); job.State.Waiting() {
		job.Estimated = start
	} else {
		job.Started = start
	}
	if job.Cause == model.Leaving {
		job.LeavingSince = text.Time(r[fieldEnd], b.zone)
	}
	if job.State.Ended() {
		job.Ended = text.Time(r[fieldEnd], b.zone)
		// Slurm stamps a start on a job that was cancelled while it waited.
		if job.State == model.Cancelled && job.Hosts == "" && job.Started == job.Ended {
			job.Started = 0
		}
	}
	job.Elapsed = cmp.Or(duration(r[fieldElapsed]), text.Duration(r[fieldElapsedSeconds]))
	job.Limit = duration(r[fieldLimit])
	job.Unlimited = unlimited(r[fieldLimit])
	job.CPUTime = duration(r[fieldCPUTime])
}
