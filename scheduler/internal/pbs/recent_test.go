package pbs

import (
	"fmt"
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
)

func TestRecentReadsOnlyWhatQselectNames(t *testing.T) {
	const qselect = "qselect -H -u bob -tm.ge.197001010100.05"
	many := strings.Repeat("7.s\n", maxSelected+1)
	for _, c := range []struct {
		kind         model.Scheduler
		selected     bt.Answer
		ran, outcome string
	}{
		{model.PBS, bt.Answer{}, qselect, "1 <nil>"},
		{model.PBS, bt.Answer{Stdout: "7.s\n8[].s\n"}, qselect + "; qstat -x -f -w -t -E 7.s 8[].s", "2 <nil>"},
		{model.PBS, bt.Answer{Stdout: many}, qselect + "; qstat -x -f -w -t -u bob", "2 <nil>"},
		{model.PBS, bt.Answer{Stdout: "-Q\n"}, qselect, "1 qselect printed something other than job ids"},
		{
			model.PBS, bt.Answer{Stderr: "qselect: PBS is not configured to maintain job history"},
			qselect, "1 " + backend.ErrNoHistory.Error(),
		},
		{model.Torque, bt.Answer{}, "", "0 <nil>"},
	} {
		script, b := answering(c.kind, c.selected)
		requests, err := b.Recent(t.Context(), backend.Window{User: "bob", EndedFrom: 3605}, &model.Listing{})
		bt.Same(t, "commands", script.Ran(), c.ran)
		bt.Same(t, "requests and error", fmt.Sprint(requests, " ", err), c.outcome)
	}
}
