package scheduler

import (
	"errors"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

func TestEveryActionIsDeclaredInFull(t *testing.T) {
	for id, a := range actions {
		worded := a.Verb != "" && a.Done != ""
		if !worded || a.reach == nil || a.objection == nil || a.overtaken == nil || a.shows == nil || a.missed == nil {
			t.Errorf("action %d lacks its words or one of its functions", id)
		}
	}
}

func TestAnUndeclaredActionIsRefusedAndNeverSent(t *testing.T) {
	f := &fake{queue: []*model.Job{job("1", model.Pending)}}
	plan := &Plan{}
	plan.Add(fleetOf(policy{}, f).Cluster("c1"), model.Change{Action: 200}, job("1", model.Pending))
	outcome := plan.Apply(t.Context(), func(int) {})[0].Outcomes[0]
	same(t, "outcome", Describe(outcome), "1 not changed: hpcq has no such action")
	same(t, "commands", f.count("do"), 0)
}

//nolint:staticcheck // the deprecated methods are what is tested
func TestTheDeprecatedWordsAgreeWithTheDeclaredOnes(t *testing.T) {
	for action := range model.DropDependency + 1 {
		for _, result := range []model.Result{model.Done, model.Refused, model.Unconfirmed} {
			outcome := model.Outcome{Job: job("1", model.Held), Change: model.Change{Action: action}, Result: result}
			same(t, "outcome", outcome.String(), Describe(outcome))
		}
	}
}

func TestALackingAbilityIsNotAnEmptyAnswer(t *testing.T) {
	var plain struct{ backend.Backend }
	_, causesErr := backend.Causes(t.Context(), plain, nil)
	_, limitsErr := backend.Limits(t.Context(), plain, "alice")
	_, sharesErr := backend.Shares(t.Context(), plain)
	_, privacyErr := backend.SecretsOf(t.Context(), plain, "alice", model.OthersJobs)
	_, estimateErr := backend.Estimate(t.Context(), plain, model.Wish{})
	for _, err := range []error{causesErr, limitsErr, sharesErr, privacyErr, estimateErr} {
		same(t, "error", err, errors.ErrUnsupported)
	}
}
