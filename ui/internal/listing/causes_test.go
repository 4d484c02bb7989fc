package listing

import (
	"strings"
	"testing"

	"hpcq/parse/model"
)

func TestASpentBudgetDoesNotLookLikeAWaitThatPasses(t *testing.T) {
	spent := &model.WaitGroup{Kind: model.WaitLimit, Outlook: model.UnknownOutlook, Budget: true}
	group := Report{Waiting: []*model.WaitGroup{spent}}.Groups()[0]
	if group.Tone != model.Errored || !strings.Contains(group.Advice.Text, "does not come back") {
		t.Errorf("got %s, %q", group.Tone, group.Advice.Text)
	}
}

func TestJobsStoppedAtALimitDoNotPointAtTheirNodes(t *testing.T) {
	job := &model.Job{ID: "1", User: "bob", State: model.Failed, Cause: model.OverLimit, Why: "stopped", Hosts: "c01"}
	if said := Problems([]*model.Job{job}, nil)[0].String(); strings.Contains(said, "c01") {
		t.Errorf("got %q", said)
	}
}

func TestACompletingNodeIsNotShownAsFull(t *testing.T) {
	if word := nodeStateWord(&model.Node{State: model.NodeFull, Completing: true}); word != "completing" {
		t.Errorf("got %q", word)
	}
}
