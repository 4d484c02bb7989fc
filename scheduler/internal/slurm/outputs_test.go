package slurm

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/parse/slurm"
	bt "hpcq/scheduler/internal/backendtest"
	"hpcq/scheduler/internal/shell"
)

// When files were last written, for jobs that ran from 1700000100 to 1700000200.
const before, during, after = 1700000000, 1700000150, 1700000300

var lacksStdOut = bt.Answer{Stderr: `sacct: error: Invalid field requested: "StdOut"`, Exit: 1}

// accounted is what sacct says of failed jobs, each given as "ID RAWID", that have the cells in common.
func accounted(paths slurm.PathSource, cells map[string]string, jobs ...string) bt.Answer {
	fields := strings.Split(slurm.AccountingFormat(paths), ",")
	text := strings.Join(fields, bt.Separator) + bt.Separator + "\n"
	for _, job := range jobs {
		id, rawID, _ := strings.Cut(job, " ")
		usual := map[string]string{
			"JobID": id, "JobIDRaw": rawID, "JobName": "fit", "User": "alice", "State": "FAILED", "ExitCode": "1:0",
			"Start": "1700000100", "End": "1700000200",
		}
		for _, field := range fields {
			text += cmp.Or(cells[field], usual[field]) + bt.Separator
		}
		text += "\n"
	}
	return bt.Answer{Stdout: text}
}

func failedJobs(t *testing.T, ids ...string) []*model.Job {
	var jobs []*model.Job
	for _, id := range ids {
		job := bt.Job(t, Kind, id)
		job.State, job.Started, job.Ended = model.Failed, 1700000100, 1700000200
		jobs = append(jobs, job)
	}
	return jobs
}

func TestWorkingOutWhereAForgottenJobWrote(t *testing.T) {
	type files = map[string]int64
	const fromScript, fromLine, byDefault, byID = "directives of a.sh", "submit line", "default name", "job's id"
	for name, test := range map[string]struct {
		line, directives, stored, workDir string
		files                             files
		want, origin, note                string // want has stdout and stderr, within the folder
	}{
		"directives": {line: "sbatch a.sh", directives: "-o l/%x_%04j.out -e l/%j.err",
			files: files{"l/fit_0007.out": during, "l/7.err": during},
			want:  "l/fit_0007.out l/7.err", origin: fromScript},
		"the line wins": {line: "sbatch -o b.log a.sh", directives: "-o a.log",
			files: files{"a.log": during, "b.log": during}, want: "b.log b.log", origin: fromLine},
		"one from each": {line: "sbatch -o b.log a.sh", directives: "-e a.log",
			files: files{"a.log": during, "b.log": during}, want: "b.log a.log", origin: fromScript},
		"the script's own option": {line: "sbatch a.sh -o result.txt",
			files: files{"result.txt": during, "slurm-7.out": during},
			want:  "slurm-7.out slurm-7.out", origin: byDefault},
		"a directive that came later": {line: "sbatch a.sh", directives: "-o a.log",
			files: files{"a.log": after, "slurm-7.out": during}, want: "slurm-7.out slurm-7.out", origin: byDefault},
		"the stored script": {line: "sbatch a.sh", directives: "-o new.log", stored: "-o old.log",
			files: files{"old.log": during, "new.log": during}, want: "old.log old.log", origin: "stored"},
		"another folder": {line: "sbatch -D sub a.sh", directives: "-o a.log", workDir: "/sub",
			files: files{"sub/a.log": during, "a.log": during}, want: "sub/a.log sub/a.log", origin: fromScript},
		"after --wrap": {line: "sbatch --wrap ls -l here -o w.log -t 5",
			files: files{"w.log": during}, want: "w.log w.log", origin: fromLine},
		"the wrapped command's option": {line: "sbatch --wrap sort -o sorted",
			files: files{"sorted": during, "slurm-7.out": during}, want: "slurm-7.out slurm-7.out", origin: byDefault},
		"a space in the path": {line: "sbatch -o my logs/%j.out a.sh",
			files: files{"my": during, "my logs/7.out": during},
			want:  "my logs/7.out my logs/7.out", origin: fromLine},
		"spaces in both paths": {line: "sbatch -o a b c.out -e a b.err a.sh",
			files: files{"a b c.out": during, "a b.err": during}, want: "a b c.out a b.err", origin: fromLine},
		"a space before --wrap": {line: "sbatch -o my run.out --wrap ls",
			files: files{"my run.out": during}, want: "my run.out my run.out", origin: fromLine},
		"a script with no suffix": {line: "sbatch -o b.log run data.py",
			files: files{"b.log": during}, want: "b.log b.log", origin: fromLine},
		"piped in": {line: "sbatch", want: "l/x-7.out l/x-7.err", origin: byID, files: files{
			"l/x-7.out": during, "l/x-7.err": during, "x-77.out": during, "model_7.csv": during, "epoch7.log": after,
		}},
		"two that fit": {line: "sbatch", files: files{"a7.log": during, "b7.log": during},
			want: "slurm-7.out slurm-7.out", origin: byDefault},
		"thrown away": {line: "sbatch -o none a.sh", files: files{"7.log": during},
			want: "/dev/null /dev/null", origin: fromLine},
		"a later run's": {line: "sbatch a.sh", directives: "-o a.log", files: files{"a.log": after},
			want: " ", note: "a.log, but that was written again after the job ended"},
		"an earlier job's with the number": {line: "sbatch a.sh", files: files{"slurm-7.out": before},
			want: " ", note: "was last written before the job started"},
		"no batch job": {line: "srun --pty bash", files: files{"7.log": during}, want: " ", note: "with srun"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			bt.WriteFile(t, folder+"/a.sh", "#!/bin/sh\n#SBATCH "+test.directives+"\nrun\n", after)
			for file, written := range test.files {
				bt.WriteFile(t, filepath.Join(folder, file), "", written)
			}
			stored := "Batch Script for 7\n--------\nNONE\n"
			if test.stored != "" {
				stored = strings.Replace(stored, "NONE", "#!/bin/sh\n#SBATCH "+test.stored, 1)
			}
			cells := map[string]string{"SubmitLine": test.line, "WorkDir": folder + test.workDir}
			script, b := answering(
				unknownJob, lacksStdOut, accounted(slurm.FromSubmitLine, cells, "7 7"), bt.Answer{Stdout: stored})
			script.Files = &shell.Local{}
			detail, err := b.Detail(t.Context(), failedJobs(t, "7")[0])
			bt.Same(t, "error", err, nil)
			bt.Same(t, "paths", strings.ReplaceAll(detail.Stdout+" "+detail.Stderr, folder+"/", ""), test.want)
			if !strings.Contains(detail.OutputOrigin, test.origin) || !strings.Contains(detail.OutputNote, test.note) {
				t.Errorf("worked out from %q, with the note %q", detail.OutputOrigin, detail.OutputNote)
			}
		})
	}
}

func shownTask(task, rawID, stdout string) string {
	return "JobId=" + rawID + " ArrayJobId=7 ArrayTaskId=" + task + " JobName=fit\n   JobState=FAILED\n" +
		"   WorkDir=/w\n   StdErr=" + stdout + "\n   StdOut=" + stdout + "\n\n"
}

func TestTheOutputsOfAnArrayThatIsPartlyForgotten(t *testing.T) {
	folder := t.TempDir()
	bt.WriteFile(t, folder+"/a.sh", "#!/bin/sh\n#SBATCH -o %A_%03a.out -e %j.err\n", before)
	for _, file := range []string{"7_001.out", "8.err", "7_002.out", "9.err"} {
		bt.WriteFile(t, filepath.Join(folder, file), "", during)
	}
	cells := map[string]string{"SubmitLine": "sbatch -a 1-3 a.sh", "WorkDir": folder}
	script, b := answering(bt.Answer{Stdout: shownTask("3", "7", "/w/7_003.out")},
		lacksStdOut, accounted(slurm.FromSubmitLine, cells, "7_1 8", "7_2 9", "7_3 7"))
	script.Files = &shell.Local{}
	details, err := b.Outputs(t.Context(), failedJobs(t, "7_3", "7_1", "7_2", "7_4"))
	bt.Same(t, "error", err, nil)
	var paths []string
	for _, detail := range details {
		paths = append(paths, strings.ReplaceAll(detail.Stdout+" "+detail.Stderr, folder+"/", ""))
		bt.Same(t, detail.Job.ID+" is worked out", detail.OutputOrigin != "", strings.HasPrefix(detail.Stdout, folder))
	}
	bt.Same(t, "paths", strings.Join(paths, ","), "/w/7_003.out /w/7_003.out,7_001.out 8.err,7_002.out 9.err, ")
	bt.Same(t, "commands of the scheduler", len(script.Commands), 4)
	bt.Same(t, "looks at files", script.FileCommands, 3)
}

func TestAPatternThatScontrolGarblesIsTakenFromSqueue(t *testing.T) {
	script, b := answering(bt.Answer{Stdout: shownTask("12", "9", "/w/7_%012.out")},
		records("", "7_1 8 /w/%A_%03a.out (null)", "7_12 9 /w/%A_%03a.out (null)"))
	detail, err := b.Detail(t.Context(), failedJobs(t, "7_12")[0])
	bt.Same(t, "error", err, nil)
	bt.Same(t, "paths", detail.Stdout+" "+detail.Stderr+" "+detail.OutputOrigin, "/w/7_012.out /w/7_012.out ")
	bt.Same(t, "commands", script.Ran(), "scontrol show job 7_12; squeue --all --states=all --Format=… --jobs=7")
}

func TestARecordedFileThatALaterRunWroteIsInDoubt(t *testing.T) {
	folder := t.TempDir()
	bt.WriteFile(t, folder+"/train.log", "", after)
	bt.WriteFile(t, folder+"/train.err", "", during)
	cells := map[string]string{"StdOut": "train.log", "StdErr": "train.err", "WorkDir": folder}
	script, b := answering(unknownJob, accounted(slurm.FromStdOut, cells, "7 7"))
	script.Files = &shell.Local{}
	detail, err := b.Detail(t.Context(), failedJobs(t, "7")[0])
	bt.Same(t, "error", err, nil)
	bt.Same(t, "stdout", detail.OutputCaveat(false),
		"The file was written again after the job ended, so it may hold another run's output.")
	bt.Same(t, "stderr", detail.OutputCaveat(true), "")
}

// forgottenIn is the Detail of job 7, by a sacct that records paths and by one that does not.
func forgottenIn(t *testing.T, folder, name, stdout, stderr string) []model.Detail {
	cells := map[string]string{
		"JobName": name, "WorkDir": folder, "StdOut": stdout, "StdErr": stderr,
		"SubmitLine": "sbatch -o " + stdout + " -e " + stderr + " --wrap false",
	}
	var details []model.Detail
	for _, answers := range [][]bt.Answer{
		{unknownJob, accounted(slurm.FromStdOut, cells, "7 7")},
		{unknownJob, lacksStdOut, accounted(slurm.FromSubmitLine, cells, "7 7")},
	} {
		script, b := answering(answers...)
		script.Files = &shell.Local{}
		detail, err := b.Detail(t.Context(), failedJobs(t, "7")[0])
		bt.Same(t, "error", err, nil)
		details = append(details, detail)
	}
	return details
}

func TestTheCopyThatARerunKeptIsTheOldJobsLog(t *testing.T) {
	const soonAfter = 1700000203
	const own = "same.log.7-20231114T221640Z"
	for _, rewritten := range []int64{soonAfter, after} {
		folder := t.TempDir()
		for file, written := range map[string]int64{
			"same.log": rewritten, "same.err": soonAfter, own: during, own + "-2": soonAfter,
			"same.log.7-20231114T221500Z": during, "same.log.6-20231114T221640Z": during,
		} {
			bt.WriteFile(t, filepath.Join(folder, file), "", written)
		}
		for _, detail := range forgottenIn(t, folder, "fit", "same.log", "same.err") {
			bt.Same(t, "stdout", detail.Stdout, filepath.Join(folder, own))
			bt.Same(t, "said", strings.Contains(detail.OutputCaveat(false), "copy"), true)
			bt.Same(t, "doubt of stdout", detail.StdoutDoubt, "")
			bt.Same(t, "doubt of stderr", detail.StderrDoubt, "was written again after the job ended")
		}
	}
}

func TestALogNamedAfterAJobWithQuotesIsFound(t *testing.T) {
	for _, file := range []string{`say "hi".log`, "say `hi`.log"} {
		folder := t.TempDir()
		bt.WriteFile(t, filepath.Join(folder, file), "", during)
		for _, detail := range forgottenIn(t, folder, "say `hi`", "%x.log", "%x.log") {
			bt.Same(t, "stdout", detail.Stdout, filepath.Join(folder, file))
		}
	}
}

func TestAForgottenTaskOfAKnownArrayIsTakenFromAccounting(t *testing.T) {
	cells := map[string]string{"StdOut": "%A_%a.out", "WorkDir": "/w"}
	_, b := answering(bt.Answer{Stdout: "Job 7_4 not found\n", Exit: 1}, accounted(slurm.FromStdOut, cells, "7_4 9"))
	detail, err := b.Detail(t.Context(), failedJobs(t, "7_4")[0])
	bt.Same(t, "error", err, nil)
	bt.Same(t, "stdout", detail.Stdout, "/w/7_4.out")
}
