package slurm

import (
	"fmt"
	"strings"
	"testing"

	"hpcq/parse/model"
	bt "hpcq/scheduler/internal/backendtest"
)

func submitted(when, line string) bt.Answer {
	rows := "JobID|Submit|SubmitLine|\n7_1|" + when + "|" + line + "|\n"
	return bt.Answer{Stdout: strings.ReplaceAll(rows, "|", bt.Separator)}
}

func TestTheCommandLineOverrulesTheScript(t *testing.T) {
	script := bt.Answer{Stdout: "#!/bin/sh\n#SBATCH --array=1-9\nrun\n"}
	for name, c := range map[string]struct {
		sacct bt.Answer
		ended bool
		want  string
	}{
		"it has the indexes":  {sacct: submitted("1700000500", "sbatch -a 3,7 run.sh"), want: "{3,7 true} <nil>"},
		"it has none":         {sacct: submitted("1700000500", "sbatch run.sh"), want: "{1-9 true} <nil>"},
		"the script is gone":  {sacct: submitted("1700000500", "sbatch run.sh"), ended: true, want: "{ false} <nil>"},
		"it is an old job's":  {sacct: submitted("1600000000", "sbatch -a 3,7 run.sh"), want: "{1-9 false} <nil>"},
		"Slurm is too old":    {sacct: bt.Answer{Stderr: "Invalid field", Exit: 1}, want: "{1-9 false} <nil>"},
		"there is no storage": {sacct: bt.Answer{Stderr: "storage is disabled", Exit: 1}, want: "{1-9 false} <nil>"},
		"accounting is down":  {sacct: bt.Answer{Stderr: "refused", Exit: 1}, want: "{1-9 false} sacct: refused"},
	} {
		_, b := answering(c.sacct, script)
		array := bt.Job(t, Kind, "7_1*")
		array.Submitted = 1700000500
		if c.ended {
			array = array.Vanished()
		}
		extents, err := b.Extents(t.Context(), []*model.Job{array})
		bt.Same(t, name, fmt.Sprint(extents["7"], err), c.want)
	}
}

func TestOnlySoManyScriptsAreRead(t *testing.T) {
	var arrays []*model.Job
	for base := range 3 * maxScriptsAtOnce {
		arrays = append(arrays, bt.Job(t, Kind, fmt.Sprint(base, "_1*")))
	}
	ran, b := answering(submitted("1700000500", "sbatch run.sh"))
	_, err := b.Extents(t.Context(), arrays)
	bt.Same(t, "error", err, nil)
	bt.Same(t, "questions about the command lines", strings.Count(ran.Ran(), "--allocations"), 1)
	bt.Same(t, "scripts", strings.Count(ran.Ran(), "batch_script"), maxScriptsAtOnce)
}

func TestWhatAccountingStoresGivesTheRange(t *testing.T) {
	stored := func(title, text string) bt.Answer {
		return bt.Answer{Stdout: title + "\n" + strings.Repeat("-", 80) + "\n" + text + "\n\n"}
	}
	const environment, script = "Environment used for 7_1 (must be batch to display)", "Batch Script for 7_1"
	for name, c := range map[string]struct{ environment, script, want string }{
		"the environment": {"A=b\nSBATCH_ARRAY_INX=1-4%1", "#!/bin/sh\n#SBATCH -a 1-9", "{1-4 true}"},
		"the script":      {"A=b", "#!/bin/sh\n#SBATCH -a 1-9", "{1-9 true}"},
		"neither":         {"NONE", "NONE", "{ false}"},
	} {
		line := submitted("1700000500", "sbatch run.sh")
		ran, b := answering(line, stored(environment, c.environment), stored(script, c.script))
		extents, _ := b.Extents(t.Context(), []*model.Job{bt.Job(t, Kind, "7_1*").Vanished()})
		bt.Same(t, name, fmt.Sprint(extents["7"]), c.want)
		bt.Same(t, name+", of one task", strings.Contains(ran.Ran(), "--env-vars --jobs=7_1"), true)
	}
}
