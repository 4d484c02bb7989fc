package parse

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"hpcq/parse/gridengine"
	"hpcq/parse/model"
)

// gridEngineMessage reads a message, and gives the lines of it that were not read.
func gridEngineMessage(text string) (out *model.Listing, unread []string, err error) {
	out = &model.Listing{}
	picture, err := ReadPicture(strings.NewReader(text), time.UTC, out)
	for _, run := range picture.Message.Unread {
		unread = append(unread, run.Lines...)
	}
	return out, unread, err
}

// wrapAtSpaces breaks lines as a mail program does, which leaves a long word whole.
func wrapAtSpaces(text string, width int) string {
	var wrapped []string
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \n")
		for len(line) > width {
			indent := len(line) - len(strings.TrimLeft(line, " \t"))
			at := strings.LastIndexByte(line[:width+1], ' ')
			if at < indent {
				break
			}
			wrapped = append(wrapped, strings.TrimRight(line[:at], " "))
			line = line[at+1:]
		}
		wrapped = append(wrapped, line)
	}
	return strings.Join(wrapped, "\n") + "\n"
}

func collapseSpaces(text string) string {
	var collapsed strings.Builder
	for line := range strings.Lines(text) {
		collapsed.WriteString(strings.Join(strings.Fields(line), " ") + "\n")
	}
	return collapsed.String()
}

var gridEngineTexts = strings.Fields(`qstat qstat-ext qstat-urg qstat-r qstat-r-parallel qstat-f qstat-f-ext
	qstat-resources qstat-explain qstat-no-jobs qstat-g-t qstat-f-g-t qstat-t qhost qhost-q qhost-j qhost-q-j qstat-j
	qstat-j-waiting qstat-j-all qalter-w-p qalter-w-v qacct mails`)

func TestGridEngineOutputSurvivesMail(t *testing.T) {
	ways := map[string]func(string) string{
		"collapsed spaces":      collapseSpaces,
		"collapsed and wrapped": func(text string) string { return wrapAtSpaces(collapseSpaces(text), 72) },
	}
	for _, width := range []int{64, 72, 78, 100} {
		ways[fmt.Sprint("wrapped at ", width)] = func(text string) string { return wrapAtSpaces(text, width) }
	}
	for _, name := range gridEngineTexts {
		text := recording(t, "gridengine/"+name+".txt")
		clean, unread, err := gridEngineMessage(text)
		if err != nil || len(unread) > 0 || len(clean.Jobs)+len(clean.Nodes) == 0 {
			t.Errorf("%s: got %q, %v, and left %q", name, tally(clean), err, unread)
		}
		for way, mangle := range ways {
			got, unread, err := gridEngineMessage(mangle(text))
			same := reflect.DeepEqual(got.Jobs, clean.Jobs) && reflect.DeepEqual(got.Nodes, clean.Nodes)
			if err != nil || !same || len(unread) > 0 {
				t.Errorf("%s, %s: got %q, %v, and left %q", name, way, gridEngineJobs(got), err, unread)
			}
		}
	}
}

func TestProseUnderGridEngineOutputIsLeft(t *testing.T) {
	prose := []string{
		"Thanks", "Any idea why?", "3 of them have waited since 12/31/2026 09:01:04", "Note: all.q@vm is my queue",
		"owner of the folder is me", "failed again today", "cannot run anything since Monday", "/home/erin is mounted",
		"  I tried qmod -cj too", "it is not", "job 12 is the one", "slots are free", "the queue is disabled?",
	}
	for _, name := range gridEngineTexts {
		text := recording(t, "gridengine/"+name+".txt")
		text, _, _ = strings.Cut(text, "Total System")
		text = text[max(0, strings.LastIndex(text, "\n====")):]
		clean, _, _ := gridEngineMessage(text)
		for _, line := range prose {
			got, unread, err := gridEngineMessage(text + line + "\n")
			same := reflect.DeepEqual(got.Details, clean.Details) && reflect.DeepEqual(got.Jobs, clean.Jobs) &&
				reflect.DeepEqual(got.Nodes, clean.Nodes)
			if err != nil || !same || len(unread) != 1 {
				t.Errorf("%s with %q below: got %q, %v, and left %q", name, line, gridEngineJobs(got), err, unread)
			}
		}
	}
}

func TestGridEngineRecordsAreReadAsTheyCame(t *testing.T) {
	text := recording(t, "gridengine/qacct.txt")
	var direct model.Listing
	if err := gridengine.ReadAccounting(strings.NewReader(text), time.UTC, true, &direct); err != nil {
		t.Fatal(err)
	}
	got, _, err := gridEngineMessage(text)
	if err != nil || len(got.Details) != len(direct.Details) {
		t.Fatalf("got %d records, %v; want %d", len(got.Details), err, len(direct.Details))
	}
	for i, want := range direct.Details {
		if fields := got.Details[i].Fields; !reflect.DeepEqual(fields, want.Fields) {
			t.Errorf("job %s: got %q; want %q", want.Job.ID, fields, want.Fields)
		}
	}
}

func TestOtherTextIsNotGridEngines(t *testing.T) {
	for _, text := range []string{
		"job_name: node\nowner: erin\npriority: 3\n",
		"scheduling info: I have none\n",
		"usage: qsub [options]\n",
		"hostname n1\nowner erin\n",
		"failed to start: no idea why\n",
		"failed 3 : times in a row\n",
		"cannot run in the queue\n",
		"12 0.5 seconds were r\n",
		"erin@example.org PC 1/2\tof the time\n",
		"User = erin\nHost = n1\n",
	} {
		if got, _, err := gridEngineMessage(text); err == nil {
			t.Errorf("%q was read as %q", text, gridEngineJobs(got))
		}
	}
}

// gridEngineJobs gives each job's id, state, slots, place and reason, and each node's state and reason.
func gridEngineJobs(out *model.Listing) string {
	var all []string
	for _, j := range out.Jobs {
		all = append(all, fmt.Sprint(j.ID, " ", j.State, " ", j.CPUs, " ", j.Queue, " ", j.Hosts, " ", j.Why))
	}
	for _, n := range out.Nodes {
		all = append(all, fmt.Sprint(n.Name, " ", n.State, " ", n.LoadPercent, " ", n.Reason))
	}
	return strings.ReplaceAll(strings.TrimSpace(collapseSpaces(strings.Join(all, "\n"))), "\n", "; ")
}

func TestGridEngineExcerpts(t *testing.T) {
	const (
		waiting   = "  32 0.55500 small erin qw 03/02/2026 10:00:00 1\n"
		instances = "queuename qtype resv/used/tot. load_avg arch states\n"
		disabled  = "all.q@n1 BIP 0/0/2 0.01 lx-amd64 d\n"
		summary   = "CLUSTER QUEUE CQLOAD USED RES AVAIL TOTAL aoACDS cdsuE\n"
		stamp     = "03/02/2026 11:19:28 [1002:22648]: error: "
		univa     = "job-ID prior name user state submit/start at queue jclass slots ja-task-ID\n"
	)
	for _, c := range []struct{ name, text, want string }{
		{
			"XML under a long comment",
			"<!--\n" + strings.Repeat("a note\n", 9) + "-->\n<?xml version='1.0'?>\n" +
				"<qhost>\n<host name='n1'></host>\n</qhost>\n",
			"n1 down not responding",
		},
		{"a row alone", waiting, "32 pending 1 waits to be scheduled"},
		{"a row cut short", "7 0.00000 next erin hqw 03/02/2026 16:40:17\n", "7 held on hold"},
		{"a row cut in its host", "7 0.50000 a erin r 03/02/2026 16:40:17 all.q@no\n", "7 running all.q"},
		{
			"a terminal's break inside a host",
			"      7 0.50000 a          erin         r     03/02/2026 16:40:17 all.q@compute0\n" +
				"51                    4\n",
			"7 running 4 all.q compute051",
		},
		{
			"Univa's job classes",
			univa + "7 0.5 a erin r 03/02/2026 16:40:17.120 all.q@n1 big.default 4 2\n" +
				"8 0.5 a erin qw 03/02/2026 16:40:17 big.default 8\n",
			"7.2 running 4 all.q n1; 8 pending 8 waits to be scheduled",
		},
		{
			"one job on several hosts",
			"7 0.60500 a erin r 03/02/2026 08:34:36 all.q@n1 MASTER\nall.q@n1 SLAVE\nall.q@n2 SLAVE\n" +
				"8 0.60500 a erin qw 03/02/2026 08:35:00 3\n",
			"7 running all.q n1,n2; 8.3 pending waits to be scheduled",
		},
		{
			"rows below a cut are not under the instance above it",
			instances + "all.q@n1 BIP 0/1/2 0.01 lx-amd64\n...\n7 0.50000 a erin r 03/02/2026 16:40:17 1\n",
			"7 running 1; n1 mixed 1",
		},
		{
			"a row, and queues in another block", "$ qstat\n" + waiting + "$ qstat -f\n" + instances + disabled,
			"32 pending 1 every listed queue instance that it could use is disabled; n1 draining 1 all.q disabled",
		},
		{
			"some of the queues prove nothing", "$ qstat -f | grep d$\n" + disabled + "$ qstat\n" + waiting,
			"32 pending 1 waits to be scheduled; n1 unknown all.q disabled",
		},
		{
			"a summary with no slot in service", waiting + "\n" + summary + "all.q -NA- 0 0 0 8 0 8\n",
			"32 pending 1 every listed queue that it could use is disabled, not responding or in error",
		},
		{
			"a summary with some in service", waiting + "\n" + recording(t, "gridengine/qstat-g-c.txt"),
			"32 pending 1 waits to be scheduled",
		},
		{
			"why an instance is in error",
			instances + "all.q@n1 BIP 0/0/2 0.01 lx-amd64 E\n\tqueue all.q marked QERROR as result of job 7's\n" +
				"failure at host n1\n",
			"n1 down 1 all.q in error: queue all.q marked QERROR as result of job 7's failure at host n1",
		},
		{
			"hosts with no header",
			"n1 lx-amd64 8 1 4 8 0.25 31.3G 1.2G 2.0G 0.0\nn2 lx-amd64 8 1 4 8 - 31.3G - 2.0G -\n",
			"n1 unknown; n2 down not responding",
		},
		{
			"a wrapped error",
			"error reason 2: " + stamp + "can't chdir to\n/home/erin/s5: No such file\nor directory\n",
			"? errored can't chdir to /home/erin/s5",
		},
		{
			"the id from the command", "$ qstat -j 9 | grep error\nerror reason 1: " + stamp + "can't chdir to /a\n",
			"9 errored can't chdir to /a",
		},
		{
			"no id from a command for two", "$ qstat -j 9,10\nerror reason 1: " + stamp + "can't chdir to /a\n",
			"? errored can't chdir to /a",
		},
		{"a few fields", "job_number: 9\nowner: erin\nhard resource_list: h_vmem=4G\n", "9 unknown"},
		{
			"a record with its middle left out",
			"job_number: 9\nowner: erin\n[...]\nscheduling info: Job is in hold state\n", "9 held on hold",
		},
		{
			"a note with no label", `cannot run in PE "mpi" because it only offers 0 slots` + "\n",
			"? pending waits for free slots",
		},
		{
			"a trial on an empty cluster", "$ qalter -w v 1639\n" + recording(t, "gridengine/qalter-w-v.txt"),
			"1639 pending no queue would take it, even on an empty cluster",
		},
		{
			"a trial that names a host",
			"Job 9 does not request 'forced' resource \"gpu\" of host n2\nverification: no suitable queues\n",
			"9 pending it must ask for the forced resource gpu, with -l gpu",
		},
		{
			"all queues dropped, and none of them full",
			"scheduling info: queue instance \"q@n1\" dropped because it is temporarily not available\n" +
				"All queues dropped because of overload or full\n",
			"? unknown these notes are printed for running jobs too; " +
				"if it has not started: the hosts are not available",
		},
		{
			"all queues dropped, and its own is not the full one",
			"hard_queue_list: low.q\nscheduling info: queue instance \"low.q@n1\" dropped because it is disabled\n" +
				"queue instance \"all.q@n1\" dropped because it is full\n" +
				"All queues dropped because of overload or full\n",
			"? unknown low.q these notes are printed for running jobs too; " +
				"if it has not started: the queues it could use are disabled",
		},
		{
			"errors with only their task", "error reason 1: " + stamp + "can't chdir to /a\n  2:   can't chdir to /b\n",
			"? errored can't chdir to /a",
		},
		{"a trial of either kind", recording(t, "gridengine/qalter-w-v.txt"), "1639 pending waits for free slots"},
		{
			"a trial that passed", "$ qalter -w p 5\nverification: found suitable queue(s)\n",
			"5 pending waits to be scheduled, and some queue would take it",
		},
		{
			"jobs by their reason",
			"Jobs dropped because of error state\n\t4,\t5\n\nJobs dropped because of hold state\n\t6\n",
			"4 errored in an error state; 5 errored in an error state; 6 held on hold",
		},
		{"the failure alone", "failed       27  : searching requested shell\n", "? failed could not find its shell"},
		{"exit 0 alone proves nothing", "exit_status  0\n", "? unknown has ended; these lines do not say how"},
		{"both codes", "$ qacct -j 4 | grep -E 'failed|exit'\nfailed       0\nexit_status  0\n", "4 completed"},
		{
			"a kill by someone or something", "failed: 100 : assumedly after job\nexit_status: 137\n",
			"? failed killed, as by qdel or at a limit on time or memory",
		},
		{
			"the owner's mails", recording(t, "gridengine/mails.txt"),
			"1642.1 errored all.q vm can't chdir to /no/such/dir; " +
				"1642.2 errored all.q vm can't chdir to /no/such/dir; " +
				"1641 failed ge4.q vm could not start: in prolog; 1643 errored all.q vm can't write to /no/such/out; " +
				"1645 failed all.q vm exit 3; 1644 failed all.q vm killed at a limit on time or memory; " +
				`1646 errored all.q vm unable to find shell "/bin/nosh"; ` +
				"1638 failed ge2.q vm killed, as by qdel or at a limit on time or memory",
		},
		{"the mail of a qdel", "Job 7 (work)  was killed by erin@login\n", "7 cancelled deleted by erin@login"},
		{
			"the admin's mail",
			recording(t, "gridengine/mail-admin.txt"), "1641 failed ge4.q vm could not start: in prolog",
		},
	} {
		got, unread, err := gridEngineMessage(c.text)
		if err != nil || gridEngineJobs(got) != c.want || len(unread) > 0 {
			t.Errorf("%s: got %q, %v, and left %q; want %q", c.name, gridEngineJobs(got), err, unread, c.want)
		}
	}
}

func TestGridEngineExcerptsThatSettleNothing(t *testing.T) {
	for text, want := range map[string]string{
		"exit_status  0\nexit_status  1\n":       "several jobs or runs",
		recording(t, "gridengine/qstat-g-c.txt"): "summary of queues",
		qstatHeader:                              "header with no rows",
	} {
		if _, _, err := gridEngineMessage(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v; want %q", text, err, want)
		}
	}
}
