package diagnose

import (
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/judge"
)

func TestNoJobIsSaidToHoldAnOverloadedHost(t *testing.T) {
	busy := judge.Busy{Holders: make(judge.Holders, 2)}
	r := report{Case: &Case{}, job: &model.Job{Why: "the hosts are overloaded"}}
	if got := r.phrase(busy); strings.Contains(got, " by ") || !strings.Contains(got, "until its load falls") {
		t.Errorf("got %q", got)
	}
}
