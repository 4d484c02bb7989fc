package gridengine

import (
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

func TestOnlyAHostsNameMayBeRestated(t *testing.T) {
	for _, c := range []struct {
		shown, wanted string
		want          bool
	}{
		{"all.q@vm", "all.q@VM", true},
		{"low.q,all.q@n1.example.org", "low.q,all.q@n1", true},
		{"all.q@n10", "all.q@n1", false},
		{"all.q", "all.q@n1", false},
		{"all.q@vm", "ALL.q@vm", false},
		{"all.q@@big", "all.q@@BIG", false},
		{"all.q", "all.q,low.q", false},
	} {
		record := &jobRecord{job: &model.Job{Queue: c.shown}}
		rewrite := rules.Rewrite{Gives: model.Amendment{Queue: c.wanted}}
		if got := record.Restates(rewrite, model.QueueAspect); got != c.want {
			t.Errorf("%s for %s: got %v", c.shown, c.wanted, got)
		}
	}
}

func TestARangeOfSlotsIsNarrowedOrWarnedOf(t *testing.T) {
	span := func(least, most string) string {
		return "<ranges><RN_min>" + least + "</RN_min><RN_max>" + most + "</RN_max></ranges>"
	}
	twoCPUs := model.Amendment{CPUs: 2}
	for _, c := range []struct {
		ranges  string
		to      model.Amendment
		narrows bool
		warning string
	}{
		{span("2", "4"), twoCPUs, true, "exactly 2 slots"},
		{span("2", "2") + span("4", "4"), twoCPUs, true, "exactly 2 slots"},
		{span("2", "4"), model.Amendment{Memory: model.GiB}, false, "totals are for 2"},
		{span("2", "4"), model.Amendment{Account: "bio"}, false, ""},
		{span("2", "2"), twoCPUs, false, ""},
	} {
		shown := "<detailed_job_info><djob_info><element><JB_job_number>7</JB_job_number><JB_pe>smp</JB_pe>" +
			"<JB_pe_range>" + c.ranges + "</JB_pe_range></element></djob_info></detailed_job_info>"
		records, err := ReadRecords(strings.NewReader(shown), Customs{})
		if err != nil {
			t.Fatal(err)
		}
		rewrite, err := records[0].Amend(c.to)
		warned := strings.Join(rewrite.Warnings, " ")
		warnsAsWanted := strings.Contains(warned, c.warning) && (warned == "") == (c.warning == "")
		if err != nil || rewrite.Narrows != c.narrows || !warnsAsWanted {
			t.Errorf("%s, with %v: got %+v, %v", c.ranges, c.to.Flags(), rewrite, err)
		}
	}
}
