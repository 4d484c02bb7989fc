package parse

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
)

func TestADamagedRowIsCountedAndDoesNotEndItsTable(t *testing.T) {
	for _, table := range []struct{ name, head, row, stub string }{
		{"squeue", "  JOBID     NAME ST     USER\n", "   %d    align PD     erin\n", "7#7\n"},
		{"sacct -P", "JobID|JobName|State|ExitCode\n", "%d|align|FAILED|1:0\n", "77\n"},
		{
			"Grid Engine",
			"job-ID  prior   name       user         state submit/start at     queue      slots ja-task-ID\n",
			"   %d 0.75000 align      erin         r     12/25/2026 14:38:16 all.q@vm       1\n",
			"77\n", // it is not the tasks of the row above
		},
		{
			"PBS",
			"Job id            Name             User              Time Use S Queue\n" +
				"----------------  ---------------- ----------------  -------- - -----\n",
			"%d.pbs01        align            erin                     0 Q workq\n",
			"77\n",
		},
	} {
		for _, rows := range []int{6, 9000} {
			for _, damage := range []string{"garbage here\n", table.stub} {
				var all strings.Builder
				all.WriteString(table.head)
				for i := range rows {
					if i == rows/2 {
						all.WriteString(damage)
					}
					fmt.Fprintf(&all, table.row, 1000+i)
				}
				var out model.Listing
				err := Read(strings.NewReader(all.String()), time.UTC, &out)
				if err != nil || len(out.Jobs) != rows || out.Unreadable != 1 {
					t.Errorf("%s, %q in %d rows: %d jobs, %d unreadable, %v",
						table.name, damage, rows, len(out.Jobs), out.Unreadable, err)
				}
			}
		}
	}
}

func TestANodesReservationIsAPartOfItsRecord(t *testing.T) {
	const shown = "NodeName=c04 Arch=x86_64 CoresPerSocket=1\n   CPUAlloc=0 CPUTot=16\n   State=IDLE+RESERVED\n" +
		"   CfgTRES=cpu=16\n   CurrentWatts=0 AveWatts=0\n   \n   ReservationName=course\n\n"
	found, err := ReadMessage(strings.NewReader(shown), time.UTC, "")
	if err != nil || len(found.Parts) != 1 || len(found.Unread) > 0 {
		t.Errorf("%d parts, unread %v, %v", len(found.Parts), found.Unread, err)
	}
}
