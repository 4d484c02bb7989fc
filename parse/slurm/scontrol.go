package slurm

import (
	"cmp"
	"io"
	"regexp"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// attributes is one record of scontrol show.
type attributes []model.Field

func (a attributes) get(name string) string {
	for _, field := range a {
		if strings.EqualFold(field.Name, name) {
			return field.Value
		}
	}
	return ""
}

func (a attributes) has(names ...string) bool {
	for _, field := range a {
		for _, name := range names {
			if strings.EqualFold(field.Name, name) {
				return true
			}
		}
	}
	return false
}

var attributeName = regexp.MustCompile(`(?:^|\s)([A-Za-z][\w:/]*)=`)

// followers gives the attribute that comes after each one whose value is free text and may itself hold "Name=".
var followers = map[string]*regexp.Regexp{
	"JobName": regexp.MustCompile(`\sUserId=\S+\s+GroupId=`),
	"Name":    regexp.MustCompile(`\sUserId=\S+\s+GroupId=`),
	"Command": regexp.MustCompile(`\s(SubmitLine|WorkDir)=`),
	// The submit line may export variables, so it is never split into attributes.
	"SubmitLine": regexp.MustCompile(`\sWorkDir=`),
	"WorkDir":    regexp.MustCompile(`\s(\w*Comment|StdErr|StdIn|Power|Switches|Tres\w+|Mail\w+)=`),
	"Reason":     regexp.MustCompile(`\s(Dependency|Comment|Extra|InstanceId|ReservationName)=|\n|$`),
	"Comment":    regexp.MustCompile(`\s(StdErr|StdIn|Power|Extra|Tres\w+|Mail\w+)=|$`),
}

func splitAttributes(record string) attributes {
	var fields attributes
	for {
		at := attributeName.FindStringSubmatchIndex(record)
		if at == nil {
			return fields
		}
		name, rest := record[at[2]:at[3]], record[at[1]:]
		end := len(rest)
		if next := followerOf(name, rest); next >= 0 {
			end = next
		}
		fields = append(fields, model.Field{Name: name, Value: strings.TrimSpace(rest[:end])})
		record = rest[end:]
	}
}

var nextAttribute = regexp.MustCompile(`\s[A-Za-z][\w:/]*=`)

func followerOf(name, rest string) int {
	for _, pattern := range []*regexp.Regexp{followers[name], nextAttribute} {
		if pattern == nil {
			continue
		}
		if at := pattern.FindStringIndex(rest); at != nil {
			return at[0]
		}
	}
	return -1
}

// readAttributes splits scontrol's output, on one line or many, at each line that starts with first.
// A record that lacks all of the closing attributes is not whole.
func readAttributes(r io.Reader, first string, closing []string, out *model.Listing, each func(attributes) error) error {
	var record strings.Builder
	flush := func(last bool) error {
		defer record.Reset()
		switch fields := splitAttributes(record.String()); {
		case record.Len() == 0:
			return nil
		case fields.has(closing...):
			return each(fields)
		case last:
			return text.ErrCutOff
		}
		return out.Skip(record.String())
	}
	lines := text.NewLines(r)
	for lines.NextContent() {
		line := strings.TrimLeft(lines.Text, " \t")
		starts := len(line) > len(first) && strings.EqualFold(line[:len(first)], first)
		if starts {
			if err := flush(false); err != nil {
				return err
			}
		}
		if starts || record.Len() > 0 {
			record.WriteString(lines.Text + "\n")
		}
		if record.Len() > text.MaxLine {
			return text.ErrTooLong
		}
	}
	return cmp.Or(lines.Err(), flush(true))
}

var jobAttributes = map[string]field{
	"jobid": fieldID, "arrayjobid": fieldArrayJob, "arraytaskid": fieldArrayTask, "hetjobid": fieldHetJob,
	"hetjoboffset": fieldHetOffset, "jobname": fieldName, "name": fieldName, "userid": fieldUser, "account": fieldAccount,
	"partition": fieldPartition, "qos": fieldQOS, "jobstate": fieldState, "reason": fieldReason, "nodelist": fieldHosts,
	"tres": fieldTRES, "alloctres": fieldTRES, "reqtres": fieldRequestedTRES, "trespernode": fieldPerNode, "gres": fieldPerNode,
	"tresperjob": fieldPerJob, "trespertask": fieldPerTask, "numtasks": fieldTasks, "numcpus": fieldCPUs, "numnodes": fieldNodes,
	"submittime": fieldSubmit, "starttime": fieldStart, "endtime": fieldEnd, "runtime": fieldElapsed, "timelimit": fieldLimit,
	"dependency": fieldDependency, "exitcode": fieldExit, "workdir": fieldWorkDir, "priority": fieldPriority,
	"stdout": fieldStdout, "stderr": fieldStderr,
}

var exportedVariables = regexp.MustCompile(`(--export[= ])\S+`)

// ReadJobDetails reads the output of scontrol show job, on one line or many.
func ReadJobDetails(r io.Reader, zone *time.Location, out *model.Listing) error {
	b := newBuilder(zone)
	return readAttributes(r, "JobId=", []string{"WorkDir"}, out, func(fields attributes) error {
		var rec record
		for i, attribute := range fields {
			if known := jobAttributes[strings.ToLower(attribute.Name)]; known != ignored && rec[known] == "" {
				rec[known] = attribute.Value
			}
			if attribute.Name == "SubmitLine" {
				fields[i].Value = exportedVariables.ReplaceAllString(attribute.Value, "$1…")
			}
		}
		rec[fieldUser], _, _ = strings.Cut(rec[fieldUser], "(")
		if perCPU := fields.get("MinMemoryCPU"); perCPU != "" {
			rec[fieldMemory] = perCPU + "c"
		} else if perNode := fields.get("MinMemoryNode"); perNode != "0" {
			rec[fieldMemory] = perNode + "n"
		}
		job := new(model.Job)
		if !b.build(&rec, job) {
			return out.Skip("JobId=" + rec[fieldID])
		}
		detail := model.Detail{
			Job: job, Fields: fields, Restarts: text.Int(fields.get("Restarts")).Or(0), ScriptPath: present(fields.get("Command")),
		}
		setOutputs(&detail, rec[fieldID], rec[fieldStdout], rec[fieldStderr])
		return out.AddDetail(detail)
	})
}

var reasonStamp = regexp.MustCompile(`^(?s)(.*?) \[[^\[\]@]*@([^\[\]]+)\]$`)

// ReadNodeDetails reads the output of scontrol show node, on one line or many.
func ReadNodeDetails(r io.Reader, zone *time.Location, out *model.Listing) error {
	nodes := newNodeSet(zone, out)
	return readAttributes(r, "NodeName=", []string{"BootTime", "CfgTRES"}, out, func(a attributes) error {
		rec := nodeRecord{
			names: a.get("NodeName"), partitions: a.get("Partitions"), state: a.get("State"), reason: a.get("Reason"),
			cpus: cmp.Or(a.get("CPUEfctv"), a.get("CPUTot")), cpusUsed: a.get("CPUAlloc"), load: a.get("CPULoad"),
			memory: a.get("RealMemory"), memoryUsed: a.get("AllocMem"), gres: a.get("Gres"), gresUsed: a.get("GresUsed"),
		}
		// AllocTRES counts GPUs only where the site tracks them.
		if rec.gresUsed == "" && (strings.Contains(a.get("CfgTRES"), "gres/gpu") || !strings.Contains(rec.gres, "gpu") || rec.cpusUsed == "0") {
			rec.gresUsed = cmp.Or(a.get("AllocTRES"), "(null)")
		}
		if parts := reasonStamp.FindStringSubmatch(rec.reason); parts != nil {
			rec.reason, rec.since = parts[1], parts[2]
		}
		return nodes.add(rec)
	})
}

// ReadPartitions reads the output of scontrol show partition.
func ReadPartitions(r io.Reader) ([]model.Queue, error) {
	var queues []model.Queue
	var damage model.Listing
	err := readAttributes(r, "PartitionName=", []string{"State"}, &damage, func(a attributes) error {
		queue := model.Queue{Name: a.get("PartitionName"), RawState: a.get("State"), QOS: present(a.get("QoS"))}
		if queue.RawState != "UP" {
			queue.State = model.QueueDisabled
		}
		limit := func(resource model.Resource, per model.Per, minimum bool, value int64) {
			if value > 0 {
				queue.Limits = append(queue.Limits, model.Limit{
					Owner: "queue " + queue.Name, Queue: queue.Name, Resource: resource, Per: per, Minimum: minimum, Value: value,
				})
			}
		}
		number := func(name string) int64 { return int64(text.Int(a.get(name)).Or(0)) }
		limit(model.WallTime, model.PerJob, false, int64(duration(a.get("MaxTime")).Or(0)/time.Second))
		limit(model.Nodes, model.PerJob, false, number("MaxNodes"))
		if number("MinNodes") > 1 {
			limit(model.Nodes, model.PerJob, true, number("MinNodes"))
		}
		limit(model.CPUs, model.PerNode, false, number("MaxCPUsPerNode"))
		limit(model.Memory, model.PerNode, false, number("MaxMemPerNode")*int64(model.MiB))
		queues = append(queues, queue)
		return nil
	})
	return queues, cmp.Or(err, damage.Incomplete())
}
