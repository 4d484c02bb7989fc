package idle

import (
	"testing"

	"hpcq/parse/model"
)

func TestAllThatIsUnusedOfACompletingNodeWaitsForItsJobToLeave(t *testing.T) {
	s := newScene()
	s.use(0, 8, 1)
	s.use(1, 1, 1)
	s.Nodes[1].State, s.Nodes[1].Completing = model.NodeFull, true
	s.jobs = []*model.Job{{ID: "28", Base: "28", State: model.Running, Cause: model.Leaving, Hosts: "n2"}}
	const want = "7 CPUs and 2 GPUs on n2 are idle until ended jobs have finished leaving, such as job 28"
	if groups := s.groups(); len(groups) != 1 || groups[0].Summary != want {
		t.Errorf("got %d groups: %+v", len(groups), groups)
	}
}
