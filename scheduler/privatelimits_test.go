package scheduler

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"hpcq/parse/model"
)

func TestALimitWithPrivateFiguresIsStillALimit(t *testing.T) {
	site, cluster := surveyedSites["slurm"](t, 1)
	ofWholeAccount := regexp.MustCompile(`ClusterName=\S+ Account=\S+ UserName= .*\n(?: .*\n)+`)
	for i, answer := range site.answers {
		if answer[0] == "assoc_mgr" {
			site.answers[i][1] = ofWholeAccount.ReplaceAllString(answer[1], "")
		}
	}
	waiting := surveyOf(t, cluster, Scope{All: true}).Waiting
	at := slices.IndexFunc(waiting, func(group *model.WaitGroup) bool { return group.Name == "lab2" })
	if at < 0 {
		t.Fatal("no group has the job that waits at the limit of a parent of lab2")
	}
	same(t, "kind", waiting[at].Kind, model.WaitLimit)
	holds(t, "summary", waiting[at].Summary, "limit on CPUs of account lab2 or a parent, whose figures are private")
	for _, group := range waiting {
		isBlamed := strings.Contains(group.Summary, "cannot see the limits")
		same(t, "unseen limits are blamed: "+group.Summary, isBlamed && group.Jobs[0].Cause != model.UsageLimit, false)
	}
}
