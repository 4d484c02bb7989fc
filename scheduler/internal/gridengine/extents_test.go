package gridengine

import (
	"fmt"
	"testing"

	"hpcq/parse/model"
	bt "hpcq/scheduler/internal/backendtest"
)

func TestTheExtentOfAnArrayInTheQueue(t *testing.T) {
	script, b := answering(bt.Answer{Stdout: `<detailed_job_info><djob_info><element><JB_job_number>5</JB_job_number>
		<JB_ja_structure><task_id_range><RN_min>1</RN_min><RN_max>9</RN_max><RN_step>2</RN_step></task_id_range>
		</JB_ja_structure></element></djob_info></detailed_job_info>`})
	extents, err := b.Extents(t.Context(), []*model.Job{bt.Job(t, Kind, "5.1*")})
	bt.Same(t, "command", script.Ran(), "qstat -xml -j 5")
	bt.Same(t, "extents", fmt.Sprint(extents, err), "map[5:{1-9:2 true}] <nil>")
}

func TestTheExtentOfAnArrayThatHasLeft(t *testing.T) {
	script, b := answering(bt.Answer{Stdout: `<job_info><job_info><job_list><JB_job_number>5</JB_job_number>
		<state>z</state><tasks>1,3-4:1</tasks></job_list></job_info></job_info>`})
	arrays := []*model.Job{bt.Job(t, Kind, "5.1*").Vanished(), bt.Job(t, Kind, "6.1*").Vanished()}
	extents, err := b.Extents(t.Context(), arrays)
	bt.Same(t, "command", script.Ran(), "qstat -xml -s z -u alice")
	bt.Same(t, "extents", fmt.Sprint(extents, err), "map[5:{1,3-4 false}] <nil>")
}
