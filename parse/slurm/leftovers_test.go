package slurm

import (
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
)

func idsAndStates(out *model.Listing) string {
	var rows []string
	for _, job := range out.Jobs {
		rows = append(rows, job.ID+" "+job.State.String())
	}
	return strings.Join(rows, "; ")
}

func TestAnEmptiedRangeIsNotTakenForTheArray(t *testing.T) {
	var out model.Listing
	input := queueOutput(
		record{fieldID: "7_1", fieldState: "RUNNING"},
		record{fieldID: "7", fieldState: "CANCELLED"},
		record{fieldID: "8", fieldState: "CANCELLED"},
	)
	err := ReadQueue(strings.NewReader(input), sep, &out)
	if got := idsAndStates(&out); got != "7_1 running; 8 cancelled" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnEndedRangeLacksTheTasksThatHaveTheirOwnRecords(t *testing.T) {
	const want = "7_1 completed; 7_3 pending; 7_[2,4-8] cancelled; 8_1 failed; 9_[1-4] cancelled"
	table := "JobID|State\n"
	accounting := strings.Repeat("H"+string(sep), len(accountingColumns)) + "\n"
	for _, cells := range [][2]string{
		{"7_1", "COMPLETED"}, {"7_3", "PENDING"}, {"7_[1-8%1]", "CANCELLED by 1000"},
		{"8_1", "FAILED"}, {"8_[1]", "CANCELLED"}, {"9_[1-4]", "CANCELLED"},
	} {
		table += cells[0] + "|" + cells[1] + "\n"
		rec := record{fieldID: cells[0], fieldState: cells[1]}
		for _, column := range accountingColumns {
			accounting += rec[column.field] + string(sep)
		}
		accounting += "\n"
	}
	var live, saved model.Listing
	if err := ReadAccounting(strings.NewReader(accounting), sep, &live); err != nil || idsAndStates(&live) != want {
		t.Errorf("asked for: got %q, %v", idsAndStates(&live), err)
	}
	if err := ReadTable(strings.NewReader(table), time.UTC, &saved); err != nil || idsAndStates(&saved) != want {
		t.Errorf("saved: got %q, %v", idsAndStates(&saved), err)
	}
}
