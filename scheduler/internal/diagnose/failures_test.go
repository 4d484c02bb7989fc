package diagnose

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

const (
	lacksX = "Traceback (most recent call last):\nModuleNotFoundError: No module named 'x'\n"
	ended  = model.Time(1_700_000_000)
)

// sweep is an array with its logs, and the backend that reads them.
type sweep struct {
	backend.Backend
	parts   []*model.Job
	files   map[string]shell.Tail
	oneLog  bool // all tasks write to the file "all"
	batches [][]shell.File
}

func (s *sweep) add(index int, state model.State, cause model.Cause, why string) *model.Job {
	task := newJob(fmt.Sprint("5_", index), state, cause)
	task.Base = "5"
	task.Task = strconv.Itoa(index)
	task.Shape = model.Task
	task.Why = why
	task.Started = ended - 60
	task.Ended = ended
	s.parts = append(s.parts, task)
	return task
}

func (s *sweep) fail(index int, stderr, stdout string) *model.Job {
	s.write(fmt.Sprint(index, ".err"), shell.Tail{Text: stderr})
	s.write(fmt.Sprint(index, ".out"), shell.Tail{Text: stdout})
	return s.add(index, model.Failed, model.BadExit, "exit 1")
}

func (s *sweep) write(path string, tail shell.Tail) {
	if s.files == nil {
		s.files = map[string]shell.Tail{}
	}
	tail.Path = path
	s.files[path] = tail
}

func (s *sweep) Detail(_ context.Context, job *model.Job) (model.Detail, error) {
	if s.oneLog {
		return model.Detail{Job: job, Stdout: "all", Stderr: "all"}, nil
	}
	return model.Detail{Job: job, Stdout: job.Task + ".out", Stderr: job.Task + ".err"}, nil
}

func (s *sweep) ReadTails(_ context.Context, files []shell.File, _ int64) ([]shell.Tail, error) {
	s.batches = append(s.batches, files)
	var tails []shell.Tail
	for _, file := range files {
		tail, exists := s.files[file.Path]
		if !exists {
			tail = shell.Tail{Path: file.Path, Err: fmt.Errorf("%s %w", file.Path, shell.ErrNoFile)}
		}
		tails = append(tails, tail)
	}
	return tails, nil
}

func (s *sweep) gather(t testing.TB) Case {
	whole, _ := model.Summarize(s.parts)
	c := Case{Job: whole, Parts: s.parts}
	gatherer{Case: &c, backend: s}.fetchOutputs(t.Context())
	return c
}

// wantGroups checks the groups, each of which is given as the start of "TASKS: CAUSE; NOTE".
func (s *sweep) wantGroups(t *testing.T, want ...string) model.Diagnosis {
	t.Helper()
	diagnosis := Explain(new(s.gather(t)))
	var got []string
	for _, failure := range diagnosis.Failures {
		got = append(got, fmt.Sprintf("%s: %s; %s", failure.Tasks, failure.Cause, failure.Note))
	}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Fatalf("got %q\nwant %q", got, want)
	}
	if len(s.batches) != 1 {
		t.Errorf("the logs took %d commands", len(s.batches))
	}
	return diagnosis
}

func TestTasksWithOneExitCodeAreGroupedByTheirLogs(t *testing.T) {
	var s sweep
	s.fail(7, lacksX, "")
	s.fail(4, "", "run.sh: line 3: samtools: command not found\n")
	s.fail(2, lacksX, "starting\n")
	s.add(3, model.Completed, model.NoCause, "")
	s.fail(9, lacksX, "")
	s.parts[4].Cause = model.OutOfTime
	s.parts[4].Why = "ran out of time"
	groups := s.wantGroups(t, "2,7: no module named x;", "4: ", "9: ran out of time").Failures
	if groups[0].InStdout || groups[0].Output.Stderr != "2.err" || !strings.Contains(fmt.Sprint(groups[0].Log), "'x'") {
		t.Errorf("got %+v", groups[0])
	}
	if !groups[1].InStdout || !strings.Contains(groups[1].Cause, "samtools") {
		t.Errorf("got %+v", groups[1])
	}
	wantSaid(t, s.gather(t), "Tasks 2,7: It looks as if", "Task 9: ", "--array=2,4,7,9")
}

func TestCausesThatDifferOnlyByTheTasksIndexAreOne(t *testing.T) {
	var s sweep
	for index, module := range map[int]string{1: "part_001", 12: "part_012", 3: "urllib3", 4: "urllib3", 5: "h5py"} {
		s.fail(index, "ModuleNotFoundError: No module named '"+module+"'\n", "")
	}
	s.wantGroups(t, "1,12: no module named part_<task>;", "3-4: no module named urllib3;", "5: no module named h5py;")
}

func TestLogsThatAreNotRecognisedAreGroupedByHowTheyEnd(t *testing.T) {
	var s sweep
	s.fail(1, "gave up after 12 rounds\n", "")
	s.fail(2, "the mesh is too coarse\n", "")
	s.fail(3, "gave up after 7 rounds\n", "")
	s.wantGroups(t, "1,3: exit 1; hpcq recognises no cause", "2: exit 1; hpcq recognises no cause")

	var scattered sweep
	for i := range maxLastLines + 1 {
		scattered.fail(i, "sample "+strings.Repeat("z", i)+"\n", "")
	}
	scattered.wantGroups(t, "0-5: exit 1; hpcq recognises no cause in the logs, which end in different ways")
}

func TestLogsThatWereNotReadAreSaidToBeSo(t *testing.T) {
	var s sweep
	s.fail(1, "", "")
	s.add(2, model.Failed, model.BadExit, "exit 1")
	s.fail(3, "", "half way\n")
	s.write("3.err", shell.Tail{Err: fmt.Errorf("3.err %w", shell.ErrHung)})
	s.wantGroups(t, "1: exit 1; The log is empty",
		"2: exit 1; The log of task 2 was not read: 2.err does not exist",
		"3: exit 1; The log of task 3 was not read: 3.err does not answer")
}

func TestOnlySoManyLogsAreReadAndARareEndingIsAmongThem(t *testing.T) {
	var s sweep
	for i := range 1000 {
		s.fail(i, lacksX, "")
	}
	s.fail(1000, "ModuleNotFoundError: No module named 'y'\n", "").Why = "exit 2"
	s.wantGroups(t, "0-198: no module named x;", "199-999: exit 1; Not read: hpcq reads the logs of 200",
		"1000: no module named y")
}

func TestALogThatTasksShareGivesNoTaskItsCause(t *testing.T) {
	for _, other := range []model.State{model.Failed, model.Completed} {
		s := sweep{oneLog: true}
		s.write("all", shell.Tail{Text: lacksX})
		s.add(1, model.Failed, model.BadExit, "exit 1")
		s.add(2, other, model.BadExit, "exit 1")
		tasks := map[model.State]string{model.Failed: "1-2", model.Completed: "1"}[other]
		s.wantGroups(t, tasks+": exit 1; Other tasks write to all too")
		wantSaid(t, s.gather(t), "which the tasks share", "No module named 'x'", "a log of its own")
	}
}

func TestFailedTasksAreRunAgainWithHpcqWhereItCan(t *testing.T) {
	var s sweep
	s.fail(4, lacksX, "")
	for index := 17; index <= 19; index++ {
		s.fail(index, "", "")
	}
	c := s.gather(t)
	c.Job.Scheduler = model.PBS
	wantSaid(t, c, "submit with -J 4-5:2, then -J 17-19")
	c.RerunCommand = "hpcq rerun 5"
	wantSaid(t, c, "again: hpcq rerun 5", "--like 4")
	wantSaid(t, Case{Job: s.parts[0], RerunCommand: "hpcq rerun 5_4"}, "To run it again: hpcq rerun 5_4")
}

func TestOneJobsCauseIsFoundInItsStdout(t *testing.T) {
	var s sweep
	c := Case{Job: s.fail(1, "", lacksX)}
	c.Detail, _ = s.Detail(t.Context(), c.Job)
	gatherer{Case: &c, backend: &s}.fetchOutputs(t.Context())
	wantSaid(t, c, "It looks as if", "No module named 'x'")
}

func TestANodeIsSuspectedOnlyOnEvidence(t *testing.T) {
	for _, c := range []struct{ what, failedOn, completedOn, want string }{
		{"all on one", "a a a", "b c b", "a"},
		{"one node in common", "a,b a,c a,d", "b c d", "a"},
		{"too few failed", "a a", "b c b", ""},
		{"too few completed", "a a a", "b c", ""},
		{"a cluster of one node", "a a a", "a a a", ""},
		{"one completed there", "a a a", "b c b a", ""},
		{"the same failure elsewhere", "a a a b", "c c c", ""},
		{"a host is not known", "a a a", "b c b -", ""},
	} {
		var s sweep
		hosts := func(names string) model.HostList { return model.HostList(strings.Trim(names, "-")) }
		for names := range strings.FieldsSeq(c.failedOn) {
			s.fail(len(s.parts), lacksX, "").Hosts = hosts(names)
		}
		for names := range strings.FieldsSeq(c.completedOn) {
			s.add(len(s.parts), model.Completed, model.NoCause, "").Hosts = hosts(names)
		}
		diagnosis := Explain(new(s.gather(t)))
		isSaid := strings.Contains(fmt.Sprint(diagnosis.Evidence), "all failed on a.")
		if got := diagnosis.Failures[0].Node; got != c.want || isSaid != (c.want != "") {
			t.Errorf("%s: got %q, with %q", c.what, got, diagnosis.Evidence)
		}
	}
}

func BenchmarkGroupingFullLogs(b *testing.B) {
	var s sweep
	const progress = "epoch 12 of 300: loss 0.1234, accuracy 0.9876, 15.2 samples a second\n"
	filler := strings.Repeat(progress, shortTail/len(progress))
	for i := range 10_000 {
		s.fail(i, filler+lacksX, filler)
	}
	for b.Loop() {
		Explain(new(s.gather(b)))
	}
}
