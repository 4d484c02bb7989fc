package parse

import (
	"slices"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
)

const (
	squeueHeader = "             JOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)\n"
	runningRow   = "               412       cpu    align     erin  R    9:18:56      1 c02"
	waitingRow   = "               413       cpu    align     erin PD       0:00      1 (ReqNodeNotAvail, Reserved)"
)

func TestARemarkOrBoldChangesNoCell(t *testing.T) {
	for _, table := range []struct{ head, row, cell string }{
		{squeueHeader, runningRow, "erin"},
		{squeueHeader, waitingRow, "(ReqNodeNotAvail, Reserved)"},
		{"PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST\n",
			"batch*       up 2-00:00:00      2  down* d[01-02]", "up"},
		{"job-ID  prior   name       user         state submit/start at     queue          slots ja-task-ID\n" +
			strings.Repeat("-", 97) + "\n",
			"     12 0.55500 align      erin         qw    03/02/2026 10:00:00                    1", "qw"},
		{"Job id            Name             User              Time Use S Queue\n" +
			"----------------  ---------------- ----------------  -------- - -----\n",
			"12.head           align            erin                     0 Q workq", "12.head"},
	} {
		clean := mustRead(t, table.head+table.row+"\n")
		cells := strings.TrimSpace(table.row)
		for _, row := range []string{
			table.row + " <-- too long", table.row + "   <<< this one", table.row + " ← why?", table.row + " <=====",
			strings.Replace(table.row, cells, "*"+cells+"*", 1),
			strings.Replace(table.row, cells, "**"+cells+"**", 1) + " <- mine",
			strings.Replace(table.row, table.cell, "*"+table.cell+"*", 1),
			strings.Replace(table.row, table.cell, "**"+table.cell+"**", 1),
		} {
			for _, greeting := range []string{"", "Hi,\n"} {
				got := &model.Listing{Cluster: clean.Cluster}
				picture, err := ReadPicture(strings.NewReader(greeting+table.head+row+"\n"), time.UTC, got)
				if err != nil || !sameJobsAndNodes(got, clean) {
					t.Errorf("%q: got %q, %v", greeting+row, tally(got), err)
				}
				isTold := strings.Contains(strings.Join(picture.Account(), "\n"), "not read: the sender's remark")
				if isTold != strings.ContainsAny(row, "<←") {
					t.Errorf("%q is told as %q", row, picture.Account())
				}
			}
		}
	}
}

func TestANameInCleanOutputKeepsItsMarks(t *testing.T) {
	for _, name := range []string{"<br>", "*all*", "**all**", "a <-- b", "a <<< b", "a ← b", "a *b* c"} {
		padded := strings.Repeat(" ", max(0, 8-len(name))) + name
		for _, text := range []string{
			squeueHeader + strings.Replace(runningRow, "   align", padded, 1),
			"JOBID STATE NAME\n412 RUNNING " + name,
			"JobID|State|JobName\n412|RUNNING|" + name,
			"JobId=412 JobName=" + name + "\n   UserId=erin(1001) GroupId=erin(1001)\n   JobState=RUNNING Reason=None",
		} {
			got, err := read(text + "\n")
			if err != nil || len(got.Jobs) != 1 || got.Jobs[0].Name != name {
				t.Errorf("%q: got %+v, %v", text, got.Jobs, err)
			}
		}
	}
}

func TestUnreadRowsAreNoEmptyQueue(t *testing.T) {
	_, err := read("Hi,\n" + squeueHeader + "~~413 is the one that I mean~~\n\nThanks\n")
	if err == nil || !strings.Contains(err.Error(), "no row under its header could be read") {
		t.Errorf("got %v", err)
	}
	if _, err := read("Hi,\n" + squeueHeader + "\nWhere has it gone?\n"); err != nil {
		t.Errorf("an empty queue gives %v", err)
	}
}

func TestProseIsNotToldToBringItsHeader(t *testing.T) {
	_, err := read("Hi,\n77 was FAILED and then R again\nnode03 idle\nThanks\n")
	if err == nil || strings.Contains(err.Error(), "header") {
		t.Errorf("got %v", err)
	}
}

func TestALogKeepsItsArrows(t *testing.T) {
	const line = "step 2 <-- *failed* here"
	found, _ := readMessage(strings.NewReader(line+"\n"), time.UTC, "")
	if len(found.Loose) != 1 || !slices.Equal(found.Loose[0].Lines, []string{line}) {
		t.Errorf("got %+v", found.Loose)
	}
}
