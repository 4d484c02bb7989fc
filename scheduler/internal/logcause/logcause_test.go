package logcause

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"hpcq/parse/model"
)

const (
	traceback = "Traceback (most recent call last):\n  File \"run.py\", line 9, in <module>\n    main()\n"
	noScanpy  = traceback + "ModuleNotFoundError: No module named 'scanpy'\n"
	noBwa     = "job.sh: line 4: bwa: command not found\n"
	timeLimit = "slurmstepd: error: *** JOB 81 ON c02 CANCELLED AT 2026-03-02T10:15:36 DUE TO TIME LIMIT ***\n"
	oomKill   = "slurmstepd: error: Detected 1 oom_kill event in StepId=81.0.\n"
	ncclLost  = traceback +
		"ncclRemoteError: A call failed possibly due to a network error.\n"
)

type failure struct{ name, cause, stderr, stdout string }

func recordedFailures(t testing.TB) []failure {
	file, err := os.ReadFile("testdata/failures.txt")
	if err != nil {
		t.Fatal(err)
	}
	var failures []failure
	for _, record := range strings.Split(string(file), "\n=== ")[1:] {
		heading, logs, _ := strings.Cut(record, "\n")
		name, cause, _ := strings.Cut(heading, ":")
		stderr, stdout, _ := strings.Cut(logs, "--- stdout\n")
		failures = append(failures, failure{name, strings.TrimSpace(cause), stderr, stdout})
	}
	return failures
}

func wantCauses(t *testing.T, failures []failure) {
	for _, c := range failures {
		if found, isKnown := Find(c.stderr, c.stdout); found.Cause != c.cause || isKnown != (c.cause != "") {
			t.Errorf("%s: the cause is %q, not %q; it quotes %q", c.name, found.Cause, c.cause, found.Lines)
		}
	}
}

func TestRecordedFailures(t *testing.T) { wantCauses(t, recordedFailures(t)) }

func TestAnErrorThatTheJobOutlivedIsNeverTheCause(t *testing.T) {
	const ownEnd = "epoch 1\nepoch 2\nERROR: the loss is not a number\n"
	for _, c := range recordedFailures(t) {
		if found, isKnown := Find(c.stderr+"\n"+c.stdout+"\n"+ownEnd, ""); isKnown {
			t.Errorf("%s, and then an error of the job's own: the cause is %q", c.name, found.Cause)
		}
		log := c.stderr + "\n" + c.stdout + "\n" + traceback + "KeyError: 'lr'\n"
		if found, _ := Find(log, ""); found.Cause != "KeyError: 'lr'" {
			t.Errorf("%s, and then an exception: the cause is %q", c.name, found.Cause)
		}
	}
}

func TestALaunchersNoticesChangeNoCause(t *testing.T) {
	const notices = "\nsrun: error: c01: task 0: Exited with exit code 1\nsrun: Terminating StepId=81.0\n"
	for _, c := range recordedFailures(t) {
		if found, _ := Find(c.stderr+notices, c.stdout); found.Cause != c.cause {
			t.Errorf("%s: the cause is %q, not %q", c.name, found.Cause, c.cause)
		}
	}
}

func TestTheRootBeatsItsConsequences(t *testing.T) {
	wantCauses(t, []failure{
		{name: "other ranks", cause: "GPU out of memory", stderr: "[rank2]: " + traceback +
			"[rank2]: torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB\n" + ncclLost + ncclLost},
		{name: "a C++ exception", cause: "NCCL timed out",
			stderr: "terminate called after throwing an instance of 'c10::DistBackendError'\n" +
				"  what():  [Rank 3] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=18)\n"},
		{name: "NCCL's last error", cause: "GPU out of memory",
			stderr: ncclLost + "Last error:\nCuda failure 2 'out of memory'\n"},
		{name: "wrappers", cause: "no module named scanpy", stderr: noScanpy + "wandb: Find logs at: wandb/run\n" +
			"ERROR conda.cli.main_run:execute(125): `conda run python run.py` failed. (See above for error)\n"},
		{name: "a kill", cause: "out of memory", stderr: oomKill + ncclLost + "srun: error: c01: task 1: Killed\n"},
		{name: "the time limit", cause: "out of time", stderr: timeLimit + traceback + "KeyboardInterrupt\n"},
		{name: "a quota", cause: "disk quota exceeded",
			stderr: "cp: error writing 'a.gz': Disk quota exceeded\ngzip: a.gz: unexpected end of file\n"},
		{name: "a chain of them", cause: "module is not set up",
			stderr: "job.sh: line 2: module: command not found\njob.sh: line 3: conda: command not found\n" + noScanpy},
		{name: "stdout", cause: "no module named scanpy", stdout: noScanpy,
			stderr: "application called MPI_Abort(MPI_COMM_WORLD, 1) - process 1\n"},
		{name: "a site's report", cause: "no module named scanpy",
			stderr: noScanpy + "=====\n Resource Usage on 2026-03-02\n Exit Status: 1\nqueue normal\nnode c01\n"},
	})
}

func TestAFailedStepBeatsTheLackOfItsOutput(t *testing.T) {
	const noResult = "cp: cannot stat 'result.dat': No such file or directory\n"
	const noInput = traceback + "FileNotFoundError: [Errno 2] No such file or directory: 'result.dat'\n"
	const segfault = "job.sh: line 3: 251 Segmentation fault      ./sim\n"
	const either = "no module named scanpy, then a missing file"
	wantCauses(t, []failure{
		{name: "an exception", cause: either, stderr: noScanpy + noResult},
		{name: "a banner between", cause: either, stderr: noScanpy + "step 2\n" + noResult},
		{name: "another script", cause: either, stderr: noScanpy + strings.Replace(noInput, "run.py", "plot.py", 1)},
		{name: "its code names the file", cause: "no module named scanpy",
			stderr: strings.Replace(noScanpy, "main()", `fit("out/result.dat")`, 1) + "step 2\n" + noResult},
		{name: "it says that it goes on", cause: "no file result.dat", stderr: noScanpy + "continuing\n" + noResult},
		{name: "long before", cause: "no file result.dat",
			stderr: noScanpy + strings.Repeat("epoch 1\n", 9) + noResult},
		{name: "several steps", cause: "segmentation fault",
			stderr: segfault + "gzip: a.txt: No such file or directory\n" + noResult},
		{name: "no command", cause: "no command bwa", stderr: noBwa + noResult},
		{name: "an error with no signature", stderr: "ERROR: SCF did not converge\n" + noResult},
		{name: "a caught exception", cause: "no file result.dat",
			stderr: strings.Replace(noScanpy, "<module>", "load", 1) + noResult},
		{name: "a crash", cause: "segmentation fault", stderr: segfault + noInput},
		{name: "tidying", cause: "segmentation fault",
			stderr: segfault + "rm: cannot remove 'a.tmp': No such file or directory\n"},
		{name: "the step's own root", cause: "module is not set up, then a missing file",
			stderr: "job.sh: line 2: module: command not found\n" + noScanpy + noResult},
		{name: "a build", cause: "cannot link sqrt", stderr: "m.c:(.text+0x23): undefined reference to `sqrt'\n" +
			"collect2: error: ld returned 1 exit status\nmake: *** [Makefile:2: m] Error 1\n" +
			"job.sh: line 4: ./m: No such file or directory\n"},
		{name: "cd", cause: "cd was given several folders",
			stderr: "job.sh: line 4: cd: too many arguments\n" + noInput},
	})
	for _, log := range []string{noScanpy + "using the slow method\nstep 1\n" + noResult, noScanpy + noInput} {
		found, _ := Find(log, "")
		isSuspected := strings.Contains(found.Advice(Flags{}), "may have led to it: no module named scanpy")
		if found.Cause != "no file result.dat" || !isSuspected {
			t.Errorf("%q gives %q: %s", log, found.Cause, found.Advice(Flags{}))
		}
	}
}

func TestOnlyTheLastRunOfALogCounts(t *testing.T) {
	const noModule = "job.sh: line 2: module: command not found\n"
	wantCauses(t, []failure{
		{name: "after a timeout", cause: "no module named scanpy", stderr: timeLimit + noScanpy},
		{name: "after a kill", cause: "no command bwa", stderr: oomKill + noBwa},
		{name: "a root in the run before", cause: "no command bwa", stderr: noModule + noScanpy + noBwa},
		{name: "a banner", cause: "no module named scanpy", stderr: "job 81\n" + noModule + "job 82\n" + noScanpy},
		{name: "a silent run", stderr: "job 81\nFortran runtime error: End of file\njob 82\n"},
	})
}

func TestTheSchedulersRecordBeatsTheLog(t *testing.T) {
	exited := func(code int) *model.Job {
		return &model.Job{Scheduler: model.Slurm, Cause: model.BadExit, ExitCode: model.Some(code)}
	}
	const killed = "job.sh: line 4: 3011 Killed ./sim\n"
	for i, c := range []struct {
		job  *model.Job
		log  string
		want bool
	}{
		{&model.Job{Cause: model.OutOfMemory}, noScanpy, false},
		{&model.Job{Cause: model.OutOfTime}, ncclLost, false},
		{exited(1), timeLimit, false},
		{exited(127), noBwa, true},
		{exited(1), noBwa, true},
		{exited(3), noBwa, false},
		{exited(137), killed, true},
		{exited(9), killed, true},
		{exited(2), killed, false},
	} {
		if found, isKnown := FindFor(c.job, c.log, ""); isKnown != c.want || len(found.Lines) == 0 {
			t.Errorf("case %d gives %q, and quotes %q", i, found.Cause, found.Lines)
		}
	}
}

func TestAdviceNamesOnlyProgramsAsPrograms(t *testing.T) {
	for _, word := range []string{"then", "fi", "done", "--lr", "A=1", "12", "#SBATCH", "[[", "$'\\r'"} {
		for _, form := range []string{"job.sh: line 4: %s: command not found", "%s: Command not found."} {
			found, _ := Find(fmt.Sprintf(form, word), "")
			if advice := found.Advice(Flags{}); strings.Contains(advice, "PATH") {
				t.Errorf("%s: %s", word, advice)
			}
		}
	}
}

func TestAdviceHasTheFlagsThatThereAre(t *testing.T) {
	found, _ := Find("RuntimeError: No CUDA GPUs are available", "")
	if advice := found.Advice(everyFlag); !strings.Contains(advice, "Ask for one with --gpus=1, in") {
		t.Error(advice)
	}
	if advice := found.Advice(Flags{}); !strings.Contains(advice, "Ask for one, in") {
		t.Error(advice)
	}
}

func TestTheQuotedLinesHoldWhatMatters(t *testing.T) {
	for _, c := range []struct{ log, want string }{
		{strings.Repeat("x", 900) + ": libfoo.so: cannot open shared object file\n", "libfoo.so"},
		{noScanpy, `File "run.py", line 9`},
		{noBwa + "sort: cannot read: out.sam: No such file or directory\n", "bwa"},
		{"the mesh is empty\nMPI_ABORT was invoked on rank 3\n", "the mesh is empty"},
		{noScanpy + strings.Repeat("epoch 1\n", 50), "scanpy"},
		{"ERROR: no convergence\na\nb\nc\n", "no convergence"},
	} {
		found, _ := Find(c.log, "")
		if !slices.ContainsFunc(found.Lines, func(quoted string) bool { return strings.Contains(quoted, c.want) }) {
			t.Errorf("%q lacks %q", found.Lines, c.want)
		}
	}
}

func TestTheCluesHideNoMatch(t *testing.T) {
	for _, c := range recordedFailures(t) {
		for _, l := range readLines(c.stderr + "\n" + c.stdout) {
			for _, known := range signatures() {
				for _, p := range known.Match {
					if !p.mayMatch(l.lower) && len(l.text) < 100 && p.MatchString(l.text) {
						t.Errorf("%s: %q matches without %q", known.Name, l.text, p.clues)
					}
				}
			}
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, known := range signatures() {
		f.Add(known.Sample, known.Miss)
	}
	f.Fuzz(func(t *testing.T, stderr, stdout string) {
		found, isKnown := Find(stderr, stdout)
		if isKnown && (len(found.Lines) == 0 || !utf8.ValidString(found.Advice(everyFlag))) {
			t.Errorf("%q has the lines %q", found.Advice(everyFlag), found.Lines)
		}
	})
}

func BenchmarkFind(b *testing.B) {
	const tail = 32 << 10
	var everything strings.Builder
	for _, known := range signatures() {
		everything.WriteString(known.Sample + "\n")
	}
	for name, log := range map[string]string{
		"progress":        "Epoch 12/100 - step 3400 - loss 0.2345 - accuracy 0.9123 - lr 0.0001\n",
		"tracebacks":      noScanpy,
		"every signature": everything.String(),
	} {
		log = strings.Repeat(log, tail/len(log)+1)[:tail] + "\n" + noScanpy
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Find(log, "")
			}
		})
	}
}
