package slurm

import (
	"testing"
	"time"

	"hpcq/parse/model"
)

func TestACompletingNodeHasNothingFreeUntilItIsCleared(t *testing.T) {
	for _, state := range []string{"completing", "completing-", "comp", "MIXED+COMPLETING+PLANNED"} {
		node := nodeRecord{state: state, cpuStates: "1/31/0/32"}.node(1, time.UTC)
		if !node.Completing || node.Free("") != (model.Resources{}) || node.OnceCleared().Free("").CPUs != 31 {
			t.Errorf("%s: got %+v", state, node)
		}
		if !new(Site).node(attributes{{Name: "State", Value: state}}).Completing {
			t.Errorf("%s: the judge is not told", state)
		}
	}
}
