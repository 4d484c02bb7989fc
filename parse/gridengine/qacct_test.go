package gridengine

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
)

func TestTheLimitThatWasBrokenIsNamed(t *testing.T) {
	for input, want := range map[string]string{
		"37|137|maxvmem 2G": " 1G 2G",
		"100|152|maxvmem 2G|category -l s_vmem=1G,h_vmem=4G":        "s_vmem 1G 2G",
		"100|137|ru_maxrss 1.000MB|slots 2|category -l h_rss=512M":  "h_rss 1G 1G",
		"46|137|maxvmem 9G|maxrss 600M|category -l m_mem_free=700M": "m_mem_free 700M 600M",
	} {
		job := accounted(t, input)
		overrun := job.MemoryOverrun()
		got := fmt.Sprintf("%s %s %s", overrun.Resource, overrun.Limit.Or(0), overrun.Peak.Or(0))
		if job.Cause != model.OutOfMemory || got != want {
			t.Errorf("%s: got %s, %q; want %q", input, job.Why, got, want)
		}
	}
}

// attempt is a record of job 1, which was submitted at a time and ran for the next ten seconds.
func attempt(owner string, submitted, failed, exit int) string {
	at := func(seconds int) string { return time.Unix(int64(1e9+seconds), 0).UTC().Format(time.ANSIC) }
	const format = "qname q\nowner %s\njobnumber 1\nqsub_time %s\nstart_time %[2]s\nend_time %s\n" +
		"failed %d\nexit_status %d\nmaxvmem 0\n"
	return fmt.Sprintf(format, owner, at(submitted), at(submitted+10), failed, exit)
}

func TestARescheduledJobIsOneJob(t *testing.T) {
	const year = 365 * 86400
	rescheduled := attempt("alice", 0, 25, 99)
	for records, want := range map[string]string{
		rescheduled + attempt("alice", 10, 0, 0):   "completed after rescheduled by exit 99; ",
		rescheduled + attempt("alice", 9000, 0, 3): "failed after rescheduled by exit 99; ",
		attempt("alice", 0, 30, 100) + attempt("alice", 0, 0, 0): "completed after exit 100, " +
			"which put it in an error state; ",
		rescheduled:                                            "unknown; ",
		rescheduled + attempt("bob", 10, 0, 0):                 "unknown; completed; ",
		rescheduled + attempt("alice", year, 0, 0):             "unknown; completed; ",
		attempt("alice", 0, 0, 3) + attempt("alice", 10, 0, 0): "failed; completed; ",
	} {
		var out model.Listing
		err := ReadAccounting(strings.NewReader(records), time.UTC, true, &out)
		got := ""
		for _, detail := range out.Details {
			got += detail.Job.State.String()
			for _, run := range detail.Earlier {
				got += " after " + run.Job.Why
			}
			got += "; "
		}
		if err != nil || got != want || out.Jobs[0].Submitted != 1e9 {
			t.Errorf("got %q, %v; want %q, from\n%s", got, err, want, records)
		}
	}
}

func TestEveryRecordedRunOfALiveJobIsAnEarlierOne(t *testing.T) {
	var out model.Listing
	records := attempt("bob", 0, 0, 0) + attempt("alice", 1, 25, 99) + attempt("alice", 11, 25, 137)
	err := ReadAccounting(strings.NewReader(records), time.UTC, true, &out)
	running := &model.Job{ID: "1", Base: "1", User: "alice", State: model.Running, Submitted: 1e9 + 21}
	runs := EarlierRuns(running, out.Details)
	if err != nil || len(runs) != 2 || runs[1].Job.Why != "rescheduled" {
		t.Errorf("got %+v, %v", runs, err)
	}
}
