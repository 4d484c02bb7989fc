package gridengine

import (
	"path/filepath"
	"strings"
	"testing"

	"hpcq/parse/model"
	bt "hpcq/scheduler/internal/backendtest"
	"hpcq/scheduler/internal/shell"
)

// When files were last written, for a job that ran from 1700000100 to 1700000200.
const before, during = 1700000000, 1700000150

func failedTask(t *testing.T, id string) *model.Job {
	job := bt.Job(t, Kind, id)
	job.Name, job.User = "fit", "no-such-user"
	job.State, job.Started, job.Ended = model.Failed, 1700000100, 1700000200
	return job
}

func TestSearchingForTheOutputOfAnEndedTask(t *testing.T) {
	type files = map[string]int64
	for name, test := range map[string]struct {
		files        files
		want, origin string
	}{
		"-cwd": {
			files{"fit.o3.4": during, "fit.e3.4": during, "fit.o3.40": during, "fit.o33.4": during},
			"fit.o3.4 fit.e3.4", "default name",
		},
		"-j y, further down":  {files{"a/b c/fit.o3.4": during}, "a/b c/fit.o3.4 a/b c/fit.o3.4", "no error file"},
		"-e with the id":      {files{"fit.o3.4": during, "l/3_4.err": during}, "fit.o3.4 l/3_4.err", "job's id"},
		"-o with the id":      {files{"l/3.4.log": during, "l/3.5.log": during}, "l/3.4.log l/3.4.log", "job's id"},
		"-o without it":       {files{"log": during, "fit.e3.4": during}, " fit.e3.4", "default name"},
		"an earlier job's":    {files{"fit.o3.4": before}, " ", ""},
		"two that fit":        {files{"a/fit.o3.4": during, "b/fit.o3.4": during}, " ", ""},
		"hidden, or too deep": {files{".snapshot/fit.o3.4": during, "a/b/c/d/e/fit.o3.4": during}, " ", ""},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			t.Chdir(folder)
			for file, written := range test.files {
				bt.WriteFile(t, filepath.Join(folder, file), "", written)
			}
			script, b := answering(bt.Answer{Stderr: "Following jobs do not exist:\n3", Exit: 1})
			script.Files = &shell.Local{}
			details, err := b.Outputs(t.Context(), []*model.Job{failedTask(t, "3.4")})
			bt.Same(t, "error", err, nil)
			detail := details[0]
			bt.Same(t, "paths", strings.ReplaceAll(detail.Stdout+" "+detail.Stderr, folder+"/", ""), test.want)
			bt.Same(t, detail.OutputOrigin, strings.Contains(detail.OutputOrigin, test.origin), true)
			bt.Same(t, "says what is missing", detail.OutputNote != "", detail.Stdout == "")
		})
	}
}

func TestAnEndedTaskOfAQueuedArrayHasRecordedPaths(t *testing.T) {
	const array = "=====\njob_number: 3\nowner: no-such-user\ncwd: /w\nmerge: y\njob_name: fit\n" +
		"stdout_path_list: NONE:NONE:t$TASK_ID.txt\njob-array tasks: 1-9:1\nscheduling info: none\n"
	script, b := answering(bt.Answer{Stdout: array})
	script.Files = &shell.Local{}
	details, err := b.Outputs(t.Context(), []*model.Job{failedTask(t, "3.4"), failedTask(t, "3.6")})
	bt.Same(t, "error", err, nil)
	bt.Same(t, "paths", details[0].Stdout+" "+details[1].Stderr+details[1].OutputOrigin, "/w/t4.txt /w/t6.txt")
	bt.Same(t, "commands", script.Ran(), "qstat -j 3")
}
