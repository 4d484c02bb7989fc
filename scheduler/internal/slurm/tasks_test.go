package slurm

import (
	"fmt"
	"testing"

	"hpcq/parse/model"
	bt "hpcq/scheduler/internal/backendtest"
)

func TestTheTasksOfAllMixedArraysTakeOneCommand(t *testing.T) {
	listed := records(".", "3_1 PENDING JobHeldUser (null)", "3_2 PENDING None (null)", "3_3 PENDING None (null)")
	script, b := answering(listed, records(".", "3_x PENDING None (null)"))
	arrays := []*model.Job{bt.Job(t, Kind, "3_[1-3]"), bt.Job(t, Kind, "5_[1-9]")}
	groups, err := b.Tasks(t.Context(), arrays)
	bt.Same(t, "command", script.Ran(), "squeue --all --states=all --array --Format=… --jobs=3,5 --user=alice")
	bt.Same(t, "groups", fmt.Sprint(groups[0].State, " ", groups[1].ID, err), "held 3_[2-3]<nil>")
	_, err = b.Tasks(t.Context(), arrays)
	bt.Says(t, err, "could not be read")
}

func TestOnlyAPartsOwnNumberIsAnAlias(t *testing.T) {
	rows := []string{"4 3_1", "3 3_9", "9 8+1", "8 8+0", "12 11_[1-5]", "13 13"}
	script, b := answering(records(".", rows...), records("", rows...), unknownJob)
	numbers := []*model.Job{{Base: "4"}, {Base: "9"}}
	for _, ended := range []bool{false, true} {
		parts, err := b.Aliases(t.Context(), numbers, ended)
		bt.Same(t, "parts", fmt.Sprint(len(parts), " ", parts["4"].ID, " ", parts["9"].ID, err), "2 3_1 8+1<nil>")
	}
	bt.Same(t, "commands", script.Ran(),
		"squeue --all --states=all --Format=… --jobs=4,9; "+sacct+" --allusers --allocations --jobs=4,9")
	parts, err := b.Aliases(t.Context(), numbers, false)
	bt.Same(t, "a task that has left", fmt.Sprint(len(parts), err), "0 <nil>")
}
