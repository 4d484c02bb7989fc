package faulttest

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

func (j job) slurmID() string {
	switch {
	case j.isRange():
		return fmt.Sprintf("%d_[%s]", j.base, j.tasks)
	case j.tasks != "":
		return fmt.Sprintf("%d_%s", j.base, j.tasks)
	}
	return strconv.Itoa(j.base)
}

// hasAnyID goes by an array's number, a task's id, or a task's own number.
func (j job) hasAnyID(ids []string) bool {
	own := []string{strconv.Itoa(j.base), strconv.Itoa(j.number()), j.slurmID()}
	if j.isRange() {
		for _, one := range j.eachTask() {
			own = append(own, one.slurmID())
		}
	}
	return slices.ContainsFunc(own, func(id string) bool { return slices.Contains(ids, id) })
}

var slurmID = regexp.MustCompile(`\d+(_\d+|_\[[^]]*])?`)

// slurmIDsIn reads the arguments that are lists of ids.
func slurmIDsIn(args []string) []string {
	var ids []string
	for _, arg := range args {
		if at := slurmID.FindStringIndex(arg); at != nil && at[0] == 0 {
			ids = append(ids, slurmID.FindAllString(arg, -1)...)
		}
	}
	return ids
}

// slurmFlags has the flags that choose jobs. Flags that are not declared change nothing in a stand-in's answer.
type slurmFlags struct {
	*pflag.FlagSet
	ids, users, states []string
	noHeader           bool
}

func newSlurmFlags(statesFlag string) *slurmFlags {
	f := &slurmFlags{FlagSet: pflag.NewFlagSet("", pflag.ContinueOnError)}
	f.SetOutput(io.Discard)
	f.ParseErrorsAllowlist.UnknownFlags = true
	f.StringSliceVarP(&f.ids, "jobs", "j", nil, "")
	f.StringSliceVarP(&f.users, "user", "u", nil, "")
	f.StringSliceVar(&f.states, statesFlag, nil, "")
	f.BoolVar(&f.noHeader, "noheader", false, "")
	return f
}

var stateCodes = map[state]string{pending: "PD", running: "R", completed: "CD", failed: "F", cancelled: "CA"}

func (f *slurmFlags) choose(j job, owner string) bool {
	isItsState := func(name string) bool {
		return slices.Contains([]string{"ALL", string(j.state), stateCodes[j.state]}, strings.ToUpper(name))
	}
	byID := f.ids == nil || j.hasAnyID(f.ids)
	byUser := f.users == nil || slices.Contains(f.users, owner)
	byState := f.states == nil || slices.ContainsFunc(f.states, isItsState)
	return byID && byUser && byState
}

// column is a field that was asked for, and what follows each of its cells.
type column struct{ field, suffix string }

// formatColumns reads the --Format of squeue and sinfo. Widths are passed over.
func formatColumns(format []string) []column {
	var columns []column
	for _, option := range format {
		field, layout, _ := strings.Cut(option, ":")
		columns = append(columns, column{field, strings.TrimLeft(layout, ".0123456789")})
	}
	return columns
}

func (f *slurmFlags) header(columns []column) string {
	if f.noHeader {
		return ""
	}
	return row(columns, strings.ToUpper)
}

func row(columns []column, cell func(field string) string) string {
	var line strings.Builder
	for _, column := range columns {
		line.WriteString(cell(strings.ToLower(column.field)) + column.suffix)
	}
	return line.String() + "\n"
}

func (c *cluster) squeue(args []string) reply {
	flags := newSlurmFlags("states")
	format := flags.StringSliceP("Format", "O", nil, "")
	expands := flags.BoolP("array", "r", false, "")
	if err := flags.Parse(args); err != nil || *format == nil {
		return refusal("squeue: error: the stand-in needs --Format")
	}
	if flags.states == nil {
		flags.states = []string{string(pending), string(running)}
	}
	isKnown := slices.ContainsFunc(c.table.queue, func(j job) bool { return j.hasAnyID(flags.ids) })
	if len(flags.ids) == 1 && !isKnown {
		return refusal("slurm_load_jobs error: Invalid job id specified")
	}
	columns := formatColumns(*format)
	lines := []string{flags.header(columns)}
	for _, j := range c.table.queue {
		parts := []job{j}
		if *expands {
			parts = j.eachTask()
		}
		for _, part := range parts {
			if flags.choose(part, c.user) {
				lines = append(lines, row(columns, func(field string) string { return c.queueCell(part, field) }))
			}
		}
	}
	return reply{Stdout: strings.Join(lines, "")}
}

func (c *cluster) sacct(args []string) reply {
	flags := newSlurmFlags("state")
	format := flags.StringSliceP("format", "o", nil, "")
	delimiter := flags.String("delimiter", "|", "")
	endsBare := flags.BoolP("parsable2", "P", false, "")
	if err := flags.Parse(args); err != nil || *format == nil {
		return refusal("sacct: error: the stand-in needs --format")
	}
	var columns []column
	for _, option := range *format {
		field, _, _ := strings.Cut(option, "%")
		columns = append(columns, column{field, *delimiter})
	}
	if *endsBare {
		columns[len(columns)-1].suffix = ""
	}
	lines := []string{flags.header(columns)}
	// Slurm's accounting also has the jobs that are still in the queue.
	for _, j := range slices.Concat(c.table.writtenRecords(), c.table.queue) {
		if flags.choose(j, c.user) {
			lines = append(lines, row(columns, func(field string) string { return c.accountingCell(j, field) }))
		}
	}
	return reply{Stdout: strings.Join(lines, "")}
}

// sinfo knows no nodes.
func (*cluster) sinfo(args []string) reply {
	flags := newSlurmFlags("states")
	format := flags.StringSliceP("Format", "O", nil, "")
	if err := flags.Parse(args); err != nil {
		return refusal("sinfo: error: " + err.Error())
	}
	return reply{Stdout: flags.header(formatColumns(*format))}
}

func (c *cluster) scancel(args []string) reply {
	ids := slurmIDsIn(args)
	onlyPending := slices.Contains(args, "--state=PENDING")
	for i, j := range c.table.queue {
		spared := j.state.ended() || onlyPending && j.state != pending
		if j.hasAnyID(ids) && !spared {
			c.table.queue[i] = j.becomes(cancelled)
		}
	}
	return reply{}
}

// scontrol does as it is told, whatever state a job is in. It has nothing to show but jobs.
func (c *cluster) scontrol(args []string) reply {
	ids := slurmIDsIn(args)
	var answer reply
	for i, j := range c.table.queue {
		switch {
		case !j.hasAnyID(ids):
		case slices.Contains(args, "hold"):
			c.table.queue[i].reason = "JobHeldUser"
		case slices.Contains(args, "requeue"):
			j.started = time.Time{}
			c.table.queue[i] = j.becomes(pending)
		case slices.Contains(args, "job"):
			answer.Stdout += c.jobRecord(j)
		}
	}
	if slices.Contains(args, "job") && answer.Stdout == "" {
		return refusal("slurm_load_jobs error: Invalid job id specified")
	}
	return answer
}

func (c *cluster) jobRecord(j job) string {
	array := ""
	if j.tasks != "" {
		array = fmt.Sprintf(" ArrayJobId=%d ArrayTaskId=%s", j.base, j.tasks)
	}
	return strings.Join([]string{
		fmt.Sprintf("JobId=%d%s JobName=%s", j.number(), array, j.name),
		"UserId=" + c.user + "(1000)",
		fmt.Sprintf("JobState=%s Reason=%s", j.state, j.reason),
		"Partition=cpu",
		"WorkDir=" + c.home,
		"StdErr=" + c.path(logFile),
		"StdOut=" + c.path(logFile),
	}, "\n   ") + "\n\n"
}

// queueCell is "N/A" for a field that the table has nothing for.
func (c *cluster) queueCell(j job, field string) string {
	switch field {
	case "jobarrayid":
		return j.slurmID()
	case "jobid":
		return strconv.Itoa(j.number())
	case "arrayjobid":
		return strconv.Itoa(j.base)
	case "arraytaskid":
		return cmp.Or(j.tasks, "N/A")
	case "exit_code":
		return strconv.Itoa(j.exitCode() << 8)
	case "nodelist":
		return j.node()
	case "dependency":
		return "(null)"
	}
	return cmp.Or(c.commonCell(j, field), "N/A")
}

// accountingCell is empty for a field that the table has nothing for.
func (c *cluster) accountingCell(j job, field string) string {
	switch field {
	case "jobid":
		return j.slurmID()
	case "jobidraw":
		return strconv.Itoa(j.number())
	case "exitcode":
		return fmt.Sprintf("%d:0", j.exitCode())
	case "nodelist":
		return cmp.Or(j.node(), "None assigned")
	}
	return c.commonCell(j, field)
}

func (c *cluster) commonCell(j job, field string) string {
	switch field {
	case "name", "jobname":
		return j.name
	case "username", "user":
		return c.user
	case "state":
		return string(j.state)
	case "reason":
		return j.reason
	case "submittime", "submit":
		return epoch(submitted)
	case "starttime", "start":
		return epoch(j.started)
	case "endtime", "end":
		return epoch(j.ended)
	case "workdir":
		return c.home
	case "stdout", "stderr":
		return c.path(logFile)
	}
	return sameForEveryJob[field]
}

const resources = "cpu=4,mem=16G,node=1,billing=4"

var sameForEveryJob = map[string]string{
	"account": "science", "partition": "cpu", "qos": "normal", "prioritylong": "10000", "allocsid": "4242",
	"tres-alloc": resources, "alloctres": resources, "reqtres": resources,
	"numtasks": "1", "numnodes": "1", "numcpus": "4",
	"timeused": "0:00", "elapsed": "00:00:00", "timelimit": "1-00:00:00",
}

func (j job) node() string {
	if j.started.IsZero() {
		return ""
	}
	return "cn001"
}

func epoch(moment time.Time) string {
	if moment.IsZero() {
		return ""
	}
	return strconv.FormatInt(moment.Unix(), 10)
}
