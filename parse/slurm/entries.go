package slurm

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// wishColumns is what squeue tells of a request beyond queueColumns, in the order that wishOf takes them.
// The group is a number, since squeue would look its name up for every job, which doubles its time.
var wishColumns = []string{
	"GroupID", "Reservation", "MinTime", "Deadline", "NumNodes", "MaxNodes", "cpus-per-task", "NTPerNode",
	"MinCPUs", "cpus-per-tres", "MinMemory", "mem-per-tres", "MinTmpDisk", "tres-per-socket", "Licenses", "Feature",
	"ReqNodes", "ExcNodes", "OverSubscribe", "Exclusive", "SCT", "NTPerCore", "NTPerSocket", "Contiguous",
	"CoreSpec", "BurstBuffer", "SiblingsActive",
}

func wishOf(r *record, c []string) wish {
	return wish{
		user: r[fieldUser], account: r[fieldAccount], qos: r[fieldQOS], partition: r[fieldPartition],
		limit: r[fieldLimit], tres: r[fieldTRES], tasks: r[fieldTasks],
		perNode: r[fieldPerNode], perJob: r[fieldPerJob], perTask: r[fieldPerTask],

		group: c[0], reservation: c[1], minTime: c[2], deadline: c[3], estimatedNodes: c[4], maxNodes: c[5],
		cpusPerTask: c[6], tasksPerNode: c[7], cpusPerNode: c[8], cpusPerGPU: c[9], memory: c[10],
		memoryPerGPU: c[11], disk: c[12], perSocket: c[13], licences: c[14], features: c[15], named: c[16],
		excluded: c[17], oversubscribe: c[18], exclusive: c[19], shape: c[20], tasksPerCore: c[21],
		tasksPerSocket: c[22], contiguous: c[23], coreSpec: c[24], buffer: c[25], siblings: c[26],
	}
}

// EntriesFormat is the argument of squeue --noconvert -O whose output ReadEntries reads.
func (s Separator) EntriesFormat() string {
	return s.format(slices.Concat(optionsOf(queueColumns), wishColumns, []string{commentOption}))
}

// ReadEntries is ReadQueue for EntriesFormat. It also returns each job with what it asks for or holds.
func ReadEntries(r io.Reader, sep Separator, out *model.Listing) ([]rules.Entry, error) {
	b := newBuilder(time.UTC)
	known := entryMaker{asks: map[wish]*rules.Ask{}, holds: map[wish]rules.Amounts{}}
	var entries []rules.Entry
	var rec record
	var job model.Job
	width := len(queueColumns) + len(wishColumns) + 1
	rows := delimited{sep: sep, end: recordEnd + "\n", width: width, addedLater: 1, asText: borrowed}
	err := rows.read(r, out, func(cells []string) error {
		for i, column := range queueColumns {
			rec[column.field] = cells[i]
		}
		rec[fieldComment] = cells[len(cells)-1]
		if !b.build(&rec, &job) {
			return out.Skip(strings.Join(cells, " "))
		}
		listed := len(out.Jobs)
		if err := out.Add(&job); err != nil || len(out.Jobs) == listed {
			return err
		}
		entries = append(entries, known.entry(out.Jobs[listed], cells))
		return nil
	})
	dropEmptied(out)
	return entries, err
}

// entryMaker works out each distinct wish once.
type entryMaker struct {
	asks  map[wish]*rules.Ask
	holds map[wish]rules.Amounts
}

// entry takes borrowed cells, and copies them only for a wish that is new.
func (m entryMaker) entry(job *model.Job, cells []string) rules.Entry {
	asked := wishIn(cells, job)
	waits := job.State.Waiting()
	entry := rules.Entry{Job: job}
	if waits {
		entry.Ask = m.asks[asked]
	} else {
		entry.Holds = m.holds[asked]
		entry.Reservation = strings.Clone(present(asked.reservation))
	}
	if entry.Ask != nil || entry.Holds != nil {
		return entry
	}
	asked = wishIn(owned(cells), job)
	if waits {
		entry.Ask = asked.ask(time.UTC)
		m.asks[asked] = entry.Ask
	} else {
		entry.Holds = asked.holds()
		m.holds[asked] = entry.Holds
	}
	return entry
}

func wishIn(cells []string, job *model.Job) wish {
	var rec record
	for i, column := range queueColumns {
		rec[column.field] = cells[i]
	}
	asked := wishOf(&rec, cells[len(queueColumns):])
	if job.Cause == model.StartsLater {
		asked.begin = rec[fieldStart]
	}
	return asked
}

// owned copies borrowed cells, in one allocation for their text.
func owned(cells []string) []string {
	all := strings.Join(cells, "")
	copies := make([]string, len(cells))
	for i, cell := range cells {
		copies[i] = all[:len(cell)]
		all = all[len(cell):]
	}
	return copies
}

// EntryOf is a job that ReadJobDetails read, with what it asks for or holds. Its times are in the zone.
// It is false for a detail from any other source, and for an excerpt that lacks a part of the request.
func EntryOf(detail model.Detail, zone *time.Location) (rules.Entry, bool) {
	shown := attributes(detail.Fields)
	if !shown.tellsRequest() {
		return rules.Entry{}, false
	}
	asked := shown.wish()
	if !detail.Job.State.Waiting() {
		return rules.Entry{Job: detail.Job, Holds: asked.holds(), Reservation: present(asked.reservation)}, true
	}
	if detail.Job.Cause == model.StartsLater {
		asked.begin = shown.get("EligibleTime")
	}
	return rules.Entry{Job: detail.Job, Ask: asked.ask(zone)}, true
}

func (a attributes) tellsRequest() bool {
	isHidden := func(name string) bool { return isRedacted(a.get(name)) }
	isWhole := a.has("NumNodes") && a.has("JobState") && a.has("Partition") && a.has(shownJobs.closing...)
	return isWhole && !slices.ContainsFunc([]string{"UserId", "Account", "QOS", "Partition"}, isHidden)
}

func (a attributes) wish() wish {
	r := a.jobRecord()
	fewest, most, _ := strings.Cut(a.get("NumNodes"), "-")
	counts := append(strings.Split(a.get("NtasksPerN:B:S:C"), ":"), "", "", "")
	_, shape, _ := strings.Cut(a.get("ReqB:S:C:T"), ":")
	return wish{
		user: r[fieldUser], account: r[fieldAccount], qos: r[fieldQOS], partition: r[fieldPartition],
		limit: r[fieldLimit], tasks: r[fieldTasks],
		tres:    cmp.Or(present(r[fieldTRES]), r[fieldRequestedTRES], "node="+fewest),
		perNode: cmp.Or(r[fieldPerNode], "N/A"), perJob: r[fieldPerJob], perTask: r[fieldPerTask],

		group: withoutNumber(a.get("GroupId")), reservation: a.get("Reservation"), minTime: a.get("TimeMin"),
		deadline: a.get("Deadline"), estimatedNodes: fewest, maxNodes: most, cpusPerTask: a.get("CPUs/Task"),
		tasksPerNode: counts[0], tasksPerSocket: counts[2], tasksPerCore: counts[3], shape: shape,
		cpusPerNode: a.get("MinCPUsNode"), cpusPerGPU: a.get("CpusPerTres"), memoryPerGPU: a.get("MemPerTres"),
		memory: cmp.Or(a.get("MinMemoryCPU"), a.get("MinMemoryNode")), disk: a.get("MinTmpDiskNode"),
		perSocket: a.get("TresPerSocket"), licences: a.get("Licenses"), features: a.get("Features"),
		named: a.get("ReqNodeList"), excluded: a.get("ExcNodeList"), oversubscribe: a.get("OverSubscribe"),
		exclusive: a.get("Exclusive"), contiguous: a.get("Contiguous"), coreSpec: a.get("CoreSpec"),
		buffer: a.get("BurstBuffer"), siblings: a.get("FedActiveSiblings"),

		memoryIsPerCPU: a.has("MinMemoryCPU"), memoryIsPerNode: a.has("MinMemoryNode"),
	}
}
