package pbs_test

import (
	"strings"
	"testing"

	"hpcq/parse/model"
)

const (
	finishedRow = "8.head dana workq fit 41 1 1 -- 00:00 F 00:00\n"
	ranOnNode   = "Job run at Thu Dec 31 at 12:24 on (node01:ncpus=1)"
)

func TestTheCommentUnderAFinishedRowSaysHowItEnded(t *testing.T) {
	row := func(ending string) string { return finishedRow + "   " + ranOnNode + ending + "\n" }
	const record = "\nJob Id: 8.head\n    job_state = F\n    Exit_status = -29\n"
	checkTold(t, [][2]string{
		{row(" and exceeded resource walltime"), "8.head failed: ran out of time"},
		{row(" and exceeded resource me..."), "8.head failed: ran out of memory"},
		{row(" and exceeded resour..."), "8.head failed: over a limit"},
		{row(" and exceeded resour...") + record, "8.head failed: ran out of time"},
		{row(" and failed"), "8.head failed: failed; this part of its record does not say how"},
		{row(" and terminated by da..."), "8.head cancelled:"},
		{row(" and termin..."), "8.head cancelled:"},
		{row(" and finished"), "8.head unknown: finished; this listing does not say how"},
		{row(" and f..."), "8.head unknown: finished; this listing does not say how"},
	})
}

func TestALimitUnderAMinuteIsNotZero(t *testing.T) {
	out, _, err := readMessage(finishedRow)
	if err != nil || out.Jobs[0].Limit.Known() {
		t.Errorf("got %+v, %v", out.Jobs, err)
	}
}

func TestACommentThatLostItsNextLineIsMarkedAsCut(t *testing.T) {
	const label = "    comment = "
	const never = label + "Can Never Run: Insufficient amount of resource: ncpus (R: 64 A: 4\n"
	checkTold(t, [][2]string{
		{never, "? errored: can never run: Insufficient amount of resource: ncpus (R: 64 A: 4..."},
		{never + "\t0 T: 40)\n", "? errored: needs 64 CPUs; only 40 exist"},
		{label + ranOnNode + " and exceeded r\n", "? failed: over a limit"},
	})
}

func TestMailsOnOutputThatWasStagedOut(t *testing.T) {
	const (
		head       = "PBS Job Id: 5.a\nJob Name:   fit\nExec host:  n1/0\n"
		processing = head + "Post job file processing error; job 5.a on host n1/0\n"
		notCopied  = "\nUnable to copy file /spool/5.a.OU to /home/dana/fit.o5, error 1\n*** error from copy\n" +
			"/bin/cp: cannot stat '/spool/5.a.OU': No such file or directory\n*** end error output\n"
		notUnlinked = "Unlink of stage out file /spool/5.a.ER failed\n"
		requested   = head + "request to copy stageout files failed on node 'n1' for job 5.a\n" + notCopied
	)
	checkTold(t, [][2]string{
		{requested, "5.a failed: ran, but its output could not be delivered"},
		{processing + notUnlinked, "5.a unknown: finished; its output was copied, but its node kept a copy"},
		{processing + notUnlinked + notCopied, "5.a failed: ran, but its output could not be delivered"},
	})
	out, picture, _ := readMessage(requested)
	if len(picture.Message.Unread) > 0 || !strings.Contains(out.Jobs[0].Reason, "cannot stat") {
		t.Errorf("what cp printed is the mail's, and no log: unread %v, job %+v", picture.Message.Unread, out.Jobs[0])
	}
}

func TestTorquesMailDoesNotSayWhichMemoryToRaise(t *testing.T) {
	out, _, _ := readMessage("PBS Job Id: 5.a\nExec host:  n1/0\nExit_status=-10\n" +
		"resources_used.mem=1000000kb\nresources_used.vmem=90000000kb\n")
	if job := out.Jobs[0]; job.Cause != model.OutOfMemory || job.MemoryOverrun().More() != 0 {
		t.Errorf("got %+v", job)
	}
}

func TestTracejob(t *testing.T) {
	const (
		at      = "03/02/2026 10:00:00  "
		started = "Job: 5.a\n\n" + at + "L    Job run\n" + tracedRun
	)
	exit := func(status string) string { return at + "S    Exit_status=" + status + " resources_used.ncpus=1\n" }
	checkTold(t, [][2]string{
		{started + exit("-29"), "5.a failed: ran out of time"},
		{started + exit("0") + strings.Repeat(" ", 26) + "resources_used.mem=4kb\n", "5.a completed:"},
		{
			started + at + "S    Job to be deleted at request of dana@a\n" + exit("271"),
			"5.a cancelled: deleted by dana@a",
		},
		{
			started + exit("0") + at + "S    Post job file processing error\n",
			"5.a failed: ran, but its output could not be delivered",
		},
		{started + exit("-29") + at + "S    Post job file processing error\n", "5.a failed: ran out of time"},
		{started + exit("-3"), ""},
		{started + exit("271") + tracedRun, ""},
		{"Job: 5.a\nIt has waited for a day.\n", ""},
	})
}

const tracedRun = "03/02/2026 10:00:00  S    Job Run at request of Scheduler@a\n"
