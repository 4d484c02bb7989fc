package parse

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
)

func TestADamagedRowIsCountedAndDoesNotEndItsTable(t *testing.T) {
	for _, table := range []struct{ name, head, row, stub string }{
		{"squeue", "  JOBID     NAME ST     USER\n", "   %d    align PD     erin\n", "   x00y    align PD     erin\n"},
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

func TestADamagedRowsCommentGoesToNoOtherJob(t *testing.T) {
	const row = "19.pbs01        pbsalice gpu   "
	before, rest, _ := strings.Cut(recording(t, "openpbs/qstat-s.txt"), row)
	_, after, _ := strings.Cut(rest, "\n")
	var whole, damaged model.Listing
	err := errors.Join(
		Read(strings.NewReader(before+row+rest), time.UTC, &whole),
		Read(strings.NewReader(before+row+"\n"+after), time.UTC, &damaged),
	)
	others := slices.DeleteFunc(whole.Jobs, func(job *model.Job) bool { return job.ID == "19.pbs01" })
	if err != nil || damaged.Unreadable != 1 || !reflect.DeepEqual(damaged.Jobs, others) {
		t.Errorf("%d jobs of %d, %d unreadable, %v", len(damaged.Jobs), len(others), damaged.Unreadable, err)
	}
}

func TestADamagedRowOfQhostIsCounted(t *testing.T) {
	const shown = "HOSTNAME  ARCH      NCPU  LOAD  MEMTOT  MEMUSE  SWAPTO  SWAPUS\n" +
		"n1        lx-amd64     2  0.46   23.5G  340.2M     0.0     0.0\n" +
		"n2        lx-am\n" +
		"n3        lx-amd64     2  0.46   23.5G  340.2M     0.0     0.0\n"
	var out model.Listing
	err := Read(strings.NewReader(shown), time.UTC, &out)
	if err != nil || len(out.Nodes) != 2 || out.Unreadable != 1 {
		t.Errorf("%d nodes, %d unreadable, %v", len(out.Nodes), out.Unreadable, err)
	}
}

func TestANodesReservationIsAPartOfItsRecord(t *testing.T) {
	const shown = "NodeName=c04 Arch=x86_64 CoresPerSocket=1\n   CPUAlloc=0 CPUTot=16\n   State=IDLE+RESERVED\n" +
		"   CfgTRES=cpu=16\n   CurrentWatts=0 AveWatts=0\n   \n   ReservationName=course\n\n"
	found, err := readMessage(strings.NewReader(shown), time.UTC, "")
	if err != nil || len(found.Parts) != 1 || len(found.Unread) > 0 {
		t.Errorf("%d parts, unread %v, %v", len(found.Parts), found.Unread, err)
	}
}
