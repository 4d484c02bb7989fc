package slurm

import (
	"fmt"
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
)

func shownJob(id string, recurs bool) bt.Answer {
	cron := ""
	if recurs {
		cron = "   CronJob=Yes CrontabSpec=\"0 3 * * *\"\n"
	}
	const format = "JobId=%s JobName=nightly\n   UserId=alice(1000) GroupId=alice(1000)\n" +
		"   JobState=PENDING Reason=BeginTime\n%s   SuspendTime=None\n   WorkDir=/home/alice\n"
	return bt.Answer{Stdout: fmt.Sprintf(format, id, cron)}
}

func recurrences(t *testing.T, b *Backend, ids string) string {
	var jobs []*model.Job
	for id := range strings.FieldsSeq(ids) {
		jobs = append(jobs, bt.Job(t, Kind, id))
	}
	found, err := b.Recurrences(t.Context(), jobs)
	bt.Same(t, "error", err, nil)
	return fmt.Sprint(found)
}

func TestAFewJobsAreEachAskedForTheirSchedule(t *testing.T) {
	script, b := answering(shownJob("7", true), shownJob("8", false))
	bt.Same(t, "found", recurrences(t, b, "7 3_[1-9] 8"), "[{7 scrontab 0 3 * * *}]")
	bt.Same(t, "commands", script.Ran(), "scontrol show job 7; scontrol show job 8")
}

func TestOfManyJobsOnlyThoseWithNoSessionAreAsked(t *testing.T) {
	script, b := answering(records(".", "5 811", "6 811", "7 -2", "8 811", "9 -2"), shownJob("7", true))
	bt.Same(t, "found", recurrences(t, b, "5 6 7 8"), "[{7 scrontab 0 3 * * *}]")
	bt.Same(t, "commands", strings.Count(script.Ran(), ";"), 1)
}

func TestASiteThatGuardsSchedulesIsNotOverridden(t *testing.T) {
	const refusal = "scancel: error: Kill job error on job id 7: Cannot cancel scrontab jobs without --cron flag."
	_, b := answering(bt.Answer{Stderr: refusal, Exit: 50})
	complaints, _ := b.Do(t.Context(), backend.Step{Args: []string{"scancel", "-v", "7"}})
	bt.Same(t, "complaint", complaints[0], refusal+" To end its schedule, take its entry out with scrontab -e.")
}
