package gridengine

import (
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
)

func TestAPollBringsCPUTimeUnlessThatCostsItTheStartTimes(t *testing.T) {
	untimed := bt.Answer{Stdout: `<job_info><queue_info><job_list state="running"><JB_job_number>4</JB_job_number>
		<state>r</state><cpu_usage>12.50000</cpu_usage><mem_usage>99</mem_usage></job_list></queue_info></job_info>`}
	script, b := answering(untimed, untimed)
	for range 2 {
		out := model.Listing{Readings: map[model.Key]model.Reading{}}
		bt.Same(t, "error", b.Jobs(t.Context(), backend.Query{User: "bob"}, &out), nil)
		reading := out.Readings[model.Key{Base: "4"}]
		bt.Same(t, "CPU time", reading.CPUTime, model.Some(12500*time.Millisecond))
		bt.Same(t, "has memory", reading.Memory.Known(), false)
	}
	bt.Same(t, "commands", script.Ran(), "qstat -xml -r -s a -u bob -ext -urg; qstat -xml -r -s a -u bob")
}

func TestASampleHasEachTasksVirtualMemory(t *testing.T) {
	usage := func(list, vmem string) string {
		return "<" + list + "><scaled><UA_name>mem</UA_name><UA_value>77.0</UA_value></scaled>" +
			"<scaled><UA_name>vmem</UA_name><UA_value>" + vmem + ".000000</UA_value></scaled></" + list + ">"
	}
	task := func(number, body string) string {
		return "<ulong_sublist><JAT_task_number>" + number + "</JAT_task_number>" + body + "</ulong_sublist>"
	}
	parallel := "<JAT_task_list><element>" + usage("PET_scaled_usage", "30") + "</element></JAT_task_list>"
	script, b := answering(bt.Answer{Stdout: "<detailed_job_info><djob_info><element><JB_job_number>4</JB_job_number>" +
		"<JB_ja_tasks>" + task("1", usage("JAT_scaled_usage_list", "100")) +
		task("2", usage("JAT_scaled_usage_list", "200")+parallel) + task("3", "") +
		"</JB_ja_tasks></element></djob_info></detailed_job_info>"})
	jobs := []*model.Job{{Base: "4", Task: "1"}, {Base: "4", Task: "2"}, {Base: "4", Task: "3"}}
	readings, _, err := b.Sample(t.Context(), jobs)
	bt.Same(t, "error", err, nil)
	bt.Same(t, "command", script.Ran(), "qstat -xml -j 4")
	for i, want := range []string{"100", "230", ""} {
		bt.Same(t, "memory of task "+jobs[i].Task, readings[jobs[i].Key()].Memory.String(), want)
	}
	bt.Same(t, "kind", readings[jobs[0].Key()].MemoryKind, model.VirtualMemory)
}
