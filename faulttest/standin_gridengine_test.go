package faulttest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// valueOf is the word after a flag, if there is one.
func valueOf(args []string, flag string) string {
	at := slices.Index(args, flag)
	if at < 0 || at == len(args)-1 {
		return ""
	}
	return args[at+1]
}

const xmlTime = "2006-01-02T15:04:05"

// qstat lists the queue as XML, and knows no details.
func (c *cluster) qstat(args []string) reply {
	switch {
	case slices.Contains(args, "-help"):
		return reply{Stdout: "SGE 8.1.9\n"}
	case slices.Contains(args, "-j") || !slices.Contains(args, "-xml"):
		return refusal("Following jobs do not exist: " + valueOf(args, "-j"))
	}
	var started, waiting strings.Builder
	asksForUser := slices.Contains([]string{"", "*", c.user}, valueOf(args, "-u"))
	for _, j := range c.table.queue {
		switch {
		case !asksForUser || j.state.ended():
		case j.state == running:
			started.WriteString(c.jobElement(j))
		default:
			waiting.WriteString(c.jobElement(j))
		}
	}
	const document = "<?xml version='1.0'?>\n<job_info><queue_info>%s</queue_info><job_info>%s</job_info></job_info>\n"
	return reply{Stdout: fmt.Sprintf(document, &started, &waiting)}
}

func (c *cluster) jobElement(j job) string {
	element := func(name, text string) string { return "<" + name + ">" + text + "</" + name + ">" }
	code := map[state]string{pending: "qw", requeued: "Rq", running: "r"}[j.state]
	text := element("JB_job_number", strconv.Itoa(j.base)) + element("JB_name", j.name) +
		element("JB_owner", c.user) + element("state", code) + element("slots", "1")
	if j.state == running {
		text += element("JAT_start_time", j.started.UTC().Format(xmlTime)) + element("queue_name", "all.q@cn001")
	} else {
		text += element("JB_submission_time", submitted.UTC().Format(xmlTime))
	}
	if j.tasks != "" {
		text += element("tasks", j.tasks)
	}
	return element("job_list", text)
}

func (c *cluster) qacct(args []string) reply {
	id := valueOf(args, "-j")
	asksForUser := slices.Contains([]string{"", c.user}, valueOf(args, "-o"))
	var records strings.Builder
	for _, j := range c.table.writtenRecords() {
		asksForJob := id == "" || id == strconv.Itoa(j.base)
		if asksForUser && asksForJob {
			records.WriteString(c.accountingRecord(j))
		}
	}
	if id != "" && records.Len() == 0 {
		return refusal("error: job id " + id + " not found")
	}
	return reply{Stdout: records.String()}
}

func (c *cluster) accountingRecord(j job) string {
	failure, exitStatus := "0", j.exitCode()
	if j.state == requeued {
		failure = "25  : rescheduling"
		exitStatus = 99
	}
	record := strings.Repeat("=", 62) + "\n"
	for _, field := range [][2]string{
		{"qname", "all.q"},
		{"hostname", "cn001"},
		{"owner", c.user},
		{"jobname", j.name},
		{"jobnumber", strconv.Itoa(j.base)},
		{"taskid", cmp.Or(j.tasks, "undefined")},
		{"qsub_time", submitted.UTC().Format(time.ANSIC)},
		{"start_time", j.started.UTC().Format(time.ANSIC)},
		{"end_time", j.ended.UTC().Format(time.ANSIC)},
		{"slots", "1"},
		{"failed", failure},
		{"exit_status", strconv.Itoa(exitStatus)},
		{"ru_wallclock", fmt.Sprintf("%.0fs", j.ended.Sub(j.started).Seconds())},
		{"cpu", "1.0s"},
		{"maxvmem", "1.0MB"},
		{"arid", "undefined"},
		{"category", "NONE"},
	} {
		record += fmt.Sprintf("%-12s %s\n", field[0], field[1])
	}
	return record
}
