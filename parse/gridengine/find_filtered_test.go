package gridengine_test

import (
	"strings"
	"testing"
	"time"

	"hpcq/parse"
	"hpcq/parse/model"
)

func TestATableThatWentThroughGrep(t *testing.T) {
	const (
		header   = "queuename qtype resv/used/tot. load_avg arch states\n"
		disabled = "low.q@n1 BI 0/0/6 0.83 lx-amd64 d\n"
		waiting  = "   12 0.50000 fit        dana         qw    03/02/2026 10:00:00     1\n"
		named    = "       Full jobname:     "
	)
	only := func(message string) *model.Job {
		t.Helper()
		out := &model.Listing{}
		_, err := parse.ReadPicture(strings.NewReader(message), time.UTC, out)
		if err != nil || len(out.Jobs) != 1 {
			t.Fatalf("%q: got %v, %v", message, out.Jobs, err)
		}
		return out.Jobs[0]
	}
	job := only("$ qstat -f | grep -v all.q\n" + header + disabled + waiting)
	if job.Queue != "" || job.Cause != model.NoCause {
		t.Errorf("the instance above a waiting job is neither its own nor the only one, got %+v", job)
	}
	job = only(waiting + named + "fit\n" + named + "plot\n       Hard Resources:   h_rt=60 (0.000000)\n")
	if job.Name != "fit" || job.Limit.Known() {
		t.Errorf("the lines of a job whose row is missing went to %+v", job)
	}
}
