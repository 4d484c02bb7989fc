package slurm

import (
	"fmt"
	"testing"
	"time"

	"hpcq/parse/model"
	bt "hpcq/scheduler/internal/backendtest"
)

const (
	sstatOf = "sstat --allsteps --parsable2 --noheader --noconvert --format=… --jobs="
	sacctOf = "sacct --parsable2 --noheader --format=… --jobs="
)

func runningJob(t *testing.T, id string, gpus int) *model.Job {
	job := bt.Job(t, Kind, id)
	job.State = model.Running
	job.Elapsed = model.Some(time.Hour)
	job.CPUs = model.Some(2)
	job.GPUs = model.Some(gpus)
	return job
}

func rawIDs(pairs ...string) bt.Answer {
	out := "JOBID" + bt.Separator + "JOBID" + bt.Separator + ".\n"
	for i := 0; i < len(pairs); i += 2 {
		out += pairs[i] + bt.Separator + pairs[i+1] + bt.Separator + ".\n"
	}
	return bt.Answer{Stdout: out}
}

func TestASampleIsTheSumOverAJobsOwnSteps(t *testing.T) {
	out := func(text string) bt.Answer { return bt.Answer{Stdout: text} }
	const step = "7.0|cpu=00:01:00,mem=100"
	for name, c := range map[string]struct {
		id      string
		gpus    int
		answers []bt.Answer
		want    string // requests, CPU seconds of running and of ended steps, memory, GPU
	}{
		"steps": {"7", 0, []bt.Answer{out("7.batch|cpu=00:00:02,mem=10\n7.0|cpu=1-00:00:00,mem=200\n" +
			"7.extern|cpu=213503982334-14:25:51,mem=0\n")}, "1 86402 0 210 "},
		"an earlier step": {"7", 0, []bt.Answer{out("7.1|cpu=00:01:00,mem=100\n"),
			out("7|05:00.000\n7.0|05:00.000\n7.1|00:00:00\n")}, "2 60 300 100 "},
		"an unrecorded step": {"7", 0, []bt.Answer{out("7.1|cpu=00:01:00,mem=100\n"), out("7|00:00:00\n")},
			"2 60 -1 100 "},
		"the task with its array's number": {"7_2", 0, []bt.Answer{rawIDs("8", "7_1", "7", "7_2"),
			out("8.0|cpu=09:00:00,mem=999\n" + step + "\n77.0|cpu=09:00:00,mem=999\n")}, "2 60 0 100 "},
		"a task that has ended": {"7_3", 0, []bt.Answer{rawIDs("8", "7_1")}, "1 -1 -1  "},
		"nothing gathered":      {"7", 0, []bt.Answer{out("7.0|cpu=00:00:00,mem=0\n7.batch|\n")}, "1 -1 -1  "},
		"no steps":              {"7", 0, []bt.Answer{{Stderr: "sstat: error: No steps running"}}, "1 -1 -1  "},
		"a GPU":                 {"7", 1, []bt.Answer{out(step + ",gres/gpumem=9,gres/gpuutil=80\n")}, "1 60 0 100 80"},
		"an idle GPU":           {"7", 1, []bt.Answer{out(step + ",gres/gpumem=9,gres/gpuutil=0\n")}, "1 60 0 100 0"},
		"GPUs not gathered":     {"7", 1, []bt.Answer{out(step + ",gres/gpumem=0,gres/gpuutil=0\n")}, "1 60 0 100 "},
		"two GPUs": {"7", 2, []bt.Answer{out(step + ",gres/gpuutil=150\n"), out("slurm 25.05.1\n")},
			"1 60 0 100 75"},
		"the last of two GPUs": {"7", 2, []bt.Answer{out(step + ",gres/gpuutil=75\n"), out("slurm 23.11.4\n")},
			"1 60 0 100 "},
	} {
		_, runner := bt.Answering(c.answers...)
		job := runningJob(t, c.id, c.gpus)
		readings, requests, err := New(runner, "").Sample(t.Context(), []*model.Job{job})
		r := readings[job.Key()]
		got := fmt.Sprintf("%d %.0f %.0f %s %s", requests,
			r.CPUTime.Or(-time.Second).Seconds(), r.EndedCPUTime.Or(-time.Second).Seconds(), r.Memory, r.GPU)
		bt.Same(t, name, got, c.want)
		bt.Same(t, name+": error", err, nil)
	}
}

func TestASecondSampleTakesOneRequest(t *testing.T) {
	batch := bt.Answer{Stdout: "8.batch|cpu=00:00:01,mem=100\n"}
	script, runner := bt.Answering(rawIDs("8", "7_1"), batch, bt.Answer{}, batch)
	b := New(runner, "")
	for range 2 {
		_, _, err := b.Sample(t.Context(), []*model.Job{runningJob(t, "7_1", 0)})
		bt.Same(t, "error", err, nil)
	}
	bt.Same(t, "commands", script.Ran(),
		"squeue --all --states=RUNNING --Format=… --jobs=7; "+sstatOf+"8; "+sacctOf+"8; "+sstatOf+"8")
}

func TestStepsThatRanBetweenTwoSamplesAreCounted(t *testing.T) {
	out := func(text string) bt.Answer { return bt.Answer{Stdout: text} }
	const script = "7.batch|cpu=00:00:01,mem=100\n"
	_, runner := bt.Answering(
		out(script), out(""),
		out(script+"7.0|cpu=00:01:00,mem=100\n"),
		out(script), out("7.0|02:00.000\n"),
		out(script), out("7.0|02:00.000\n7.1|50:00.000\n"),
		out("7.batch|cpu=01:40:00,mem=100\n"),
	)
	b := New(runner, "")
	for _, step := range []struct {
		what                 string
		minute, endedMinutes time.Duration
	}{
		{"before any step", 60, 0},
		{"in a step", 61, 0},
		{"just after it", 62, 2},
		{"after one that no sample saw", 120, 52},
		{"with the script itself at work", 180, 52},
	} {
		job := runningJob(t, "7", 0)
		job.Elapsed = model.Some(step.minute * time.Minute)
		readings, _, err := b.Sample(t.Context(), []*model.Job{job})
		bt.Same(t, step.what+": error", err, nil)
		bt.Same(t, step.what, readings[job.Key()].EndedCPUTime.Or(-1), step.endedMinutes*time.Minute)
	}
}

func TestASumThatLacksANodeIsNoSample(t *testing.T) {
	_, runner := bt.Answering(bt.Answer{
		Stdout: "7.0|cpu=00:01:00,mem=100\n", Stderr: "sstat: error: slurm_job_step_stat: cn2: Socket timed out",
	})
	_, _, err := New(runner, "").Sample(t.Context(), []*model.Job{runningJob(t, "7", 0)})
	bt.Says(t, err, "timed out")
}
