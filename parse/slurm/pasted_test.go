package slurm

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"hpcq/parse/internal/message"
	textual "hpcq/parse/internal/text"
	"hpcq/parse/model"
)

const pastedRecordings = "../../testdata/slurm-pasted/"

func pastedRecording(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(pastedRecordings + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// paste is all that the Finders take from a message.
type paste struct {
	model.Listing
	doubts, unread []string
}

func readPaste(t *testing.T, text string) paste {
	t.Helper()
	found, err := message.Read(strings.NewReader(text), message.Options{Finders: Finders(), Zone: time.UTC})
	if err != nil {
		t.Fatal(err)
	}
	var all paste
	for _, part := range found.Parts {
		if err := part.Err; err != nil || part.Listing.Unreadable > 0 {
			t.Errorf("%s: %v, %v in\n%s", part.Name, err, part.Listing.Incomplete(), text)
		}
		all.Jobs = append(all.Jobs, part.Listing.Jobs...)
		all.Nodes = append(all.Nodes, part.Listing.Nodes...)
		all.Details = append(all.Details, part.Listing.Details...)
		if part.Doubt != "" {
			all.doubts = append(all.doubts, part.Doubt)
		}
	}
	for _, run := range found.Unread {
		all.unread = append(all.unread, run.Lines...)
	}
	return all
}

func (p paste) String() string {
	var told []string
	for _, job := range p.Jobs {
		cells := fmt.Sprintln(job.ID, job.Name, job.User, job.State, job.Reason, job.Hosts)
		told = append(told, textual.Collapsed(cells))
	}
	for _, node := range p.Nodes {
		told = append(told, textual.Collapsed(fmt.Sprintln(node.Name, node.State, node.Reason)))
	}
	return strings.Join(append(told, p.doubts...), "; ")
}

func eachLine(text string, change func(string) string) string {
	var changed []string
	for line := range strings.Lines(text) {
		changed = append(changed, change(strings.TrimSuffix(line, "\n")))
	}
	return textual.OfLines(changed)
}

func wrappedAt(width int) func(string) string {
	return func(text string) string {
		return eachLine(text, func(line string) string {
			var wrapped string
			for line = strings.TrimRight(line, " "); len(line) > width; {
				at := strings.LastIndex(line[:width+1], " ")
				if at < 0 || strings.TrimSpace(line[:at]) == "" {
					break
				}
				wrapped += strings.TrimRight(line[:at], " ") + "\n"
				line = strings.TrimLeft(line[at:], " ")
			}
			return wrapped + line
		})
	}
}

var mishaps = map[string]func(string) string{
	"nothing":          func(text string) string { return text },
	"a lost indent":    func(text string) string { return strings.TrimLeft(text, " ") },
	"no indents":       func(text string) string { return eachLine(text, strings.TrimSpace) },
	"collapsed spaces": func(text string) string { return eachLine(text, textual.Collapsed) },
	"double spacing":   func(text string) string { return strings.ReplaceAll(text, "\n", "\n\n") },
	"a wrap at 72":     wrappedAt(72),
	"a wrap at 76":     wrappedAt(76),
	"a wrap at 80":     wrappedAt(80),
	"collapsed spaces and a wrap": func(text string) string {
		return wrappedAt(72)(eachLine(text, textual.Collapsed))
	},
}

var closingWords = []string{
	"Thanks", "Erin", "2 of them have waited since Monday", "No idea why node d01 is down", "Still down after reboot",
	"TimeLimit=10 is what I asked for",
}

func TestMishapsAndProseBelowChangeNothing(t *testing.T) {
	paths, _ := filepath.Glob(pastedRecordings + "s*")
	if len(paths) == 0 {
		t.Fatal("there are no recordings")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { checkMishaps(t, filepath.Base(path)) })
	}
}

func checkMishaps(t *testing.T, name string) {
	text := strings.TrimRight(pastedRecording(t, name), " \n") + "\n"
	want := model.Listing{Scheduler: model.Slurm}
	read := ReadTable
	if strings.HasPrefix(name, "scontrol-job") {
		read = ReadJobDetails
	} else if strings.HasPrefix(name, "scontrol-node") {
		read = ReadNodeDetails
	}
	if err := read(strings.NewReader(text), time.UTC, &want); err != nil || len(want.Jobs)+len(want.Nodes) == 0 {
		t.Fatalf("%s: %v", name, err)
	}
	for mishap, damage := range mishaps {
		closings := closingWords
		if strings.HasPrefix(name, "sacct-l") || mishap != "nothing" && mishap != "collapsed spaces and a wrap" {
			closings = closings[:1] // to save time
		}
		for _, closing := range closings {
			got := readPaste(t, "Hello,\n"+damage(text)+closing+"\n")
			isSame := reflect.DeepEqual(got.Jobs, want.Jobs) && reflect.DeepEqual(got.Nodes, want.Nodes)
			if !isSame || !reflect.DeepEqual(got.unread, []string{"Hello,", closing}) {
				t.Errorf("%s with %s:\n got %v, leaving %q\nwant %v",
					name, mishap, got, got.unread, paste{Listing: want})
				break
			}
		}
	}
}

func TestRowsOfAUsualLayoutNeedNoHeader(t *testing.T) {
	for name, above := range map[string]int{
		"squeue-24.11.txt": 1, "squeue-l-24.11.txt": 2, "squeue-start-22.05.txt": 1, "sinfo-24.11.txt": 1,
		"sinfo-s-24.11.txt": 1, "sinfo-l-24.11.txt": 2, "sinfo-N-l-24.11.txt": 2, "sinfo-R-24.11.txt": 1,
		"sinfo-lR-24.11.txt": 2,
	} {
		text := pastedRecording(t, name)
		want := readPaste(t, text)
		rows := strings.SplitAfterN(text, "\n", above+1)[above]
		for mishap, damage := range mishaps {
			got := readPaste(t, damage(rows)+"Thanks\n")
			if !reflect.DeepEqual(got.Listing, want.Listing) || len(got.unread) != 1 {
				t.Errorf("%s with %s:\n got %v, leaving %q\nwant %v", name, mishap, got, got.unread, want)
			}
		}
	}
}

func TestExcerptsAreReadForWhatTheyHold(t *testing.T) {
	const noHeader = "the columns of a table cannot be told apart without its header"
	for _, c := range [][2]string{
		{
			"  2400_36 n2        align.sh  PENDING   0:00   1 (launch failed requeued held)",
			"2400_36 errored launch failed requeued held",
		},
		{"812  erin   lab   fold  R  2:59:10   1 cn07", "812 running cn07"},
		{"812 cpu fold erin PD 0:00 1 (Priority)", "812 fold erin pending Priority"},
		{"$ squeue -o '%i %u %j %P %t %M %D %R'\n812 erin fold cpu PD 0:00 1 (Priority)", "812 pending Priority"},
		{"812 fold cpu lab 4 OUT_OF_ME+ 0:125\n812.batch batch lab 4 OUT_OF_ME+ 0:125", "812 fold failed"},
		{"812|fold|erin|FAILED|1:0", noHeader},
		{"812 erin PD 16 4", noHeader},
		{"gpu* up infinite 1 drain g1\ncpu up 1:00:00 0 n/a", "g1 draining"},
		{"Low RealMemory slurm 2026-03-02T10:00:00 g1", "g1 unknown Low RealMemory"},
		{
			"REASON USER TIMESTAMP NODELIST\nKill task failed root 2026-03-02T10:00:00 g1\nIs g2 next?",
			"g1 unknown Kill task failed",
		},
		{"NODELIST STATE REASON\ng1 drain disk is full\nStill down after the reboot", "g1 draining disk is full"},
		{"JOBID ST NAME\n12XXXX PD a", "? a pending"},
		{
			"JobID JobName State\n11161+ a FAILED\n11161+ batch FAILED\n11161+ b TIMEOUT",
			"11161+ a failed; 11161+ b failed",
		},
		{"JOBID ST NAME\n1 R a\n...\n9 PD b\n3 jobs are missing", "1 a running; 9 b pending"},

		{"   JobState=PENDING Reason=Resources Dependency=(null)", "? pending Resources"},
		{
			"$ scontrol show job 7 | grep Reason\n JobState=PENDING Reason=Resources Dependency=(null)",
			"7 pending Resources",
		},
		{"$ scontrol show job 7 8 | grep Reason\n JobState=PENDING Reason=Resources", "? pending Resources"},
		{
			"JobState=PENDING Reason=Priority\nJobState=RUNNING Reason=None",
			"its lines are of several jobs, and do not say which",
		},
		{
			"JobId=7 JobName=a\nJobState=PENDING Reason=Priority\nJobId=8 JobName=b\nJobState=RUNNING Reason=None",
			"7 a pending Priority; 8 b running",
		},
		{
			"JobId=7 JobName=a\nJobState=PENDING Reason=ReqNodeNotAvail, May be reserved for other job",
			"7 a pending ReqNodeNotAvail, May be reserved for other job",
		},
		{
			"JobId=XXXX JobName=a\n UserId=[REDACTED] GroupId=<my group>\n" +
				" JobState=RUNNING Reason=None\n NodeList=[REDACTED]",
			"? a running",
		},
		{"JobId=7 JobName=a\n UserId=erin(1) GroupId=lab(1)", "it stops before the job's state"},
		{"NodeName=g1 Arch=x86_64\n State=IDLE+DRAIN ThreadsPerCore=1", "g1 draining"},
		{
			"$ scontrol show node g1 | grep -E 'State|Reason'\n State=DOWN* TmpDisk=0\n" +
				" Reason=Not responding [slurm@2026-03-02T10:00:00]",
			"g1 down Not responding",
		},
		{"State=IDLE+DRAIN ThreadsPerCore=1", "it does not say which node it is of"},
		{
			"NodeName=g1 State=IDLE+DRAIN\n   Reason=Low RealMemory (reported:63000 < 100.00% of configured:64000)\n" +
				"[slurm@2026-03-02T10:00:00]",
			"g1 draining Low RealMemory (reported:63000 < 100.00% of configured:64000)",
		},

		{
			"Subject: Fwd: Slurm Job_id=7 Name=a long name for it Failed, Run time\n 1-00:00:15, TIMEOUT, ExitCode 0",
			"7 a long name for it failed",
		},
		{"SLURM Job_id=7 Name=a Ended, Run time 00:01:00", "7 a unknown"},
		{"State: OUT_OF_MEMORY (exit code 0)", "? failed"},
	} {
		if got := readPaste(t, c[0]+"\n").String(); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestProseAndConfigurationAreNoOutput(t *testing.T) {
	for _, text := range []string{
		"The JobID and state are below\n12 jobs wait", "JobID 1234\n5 hours so far",
		"my NODELIST(REASON) says (Priority)",
		"3 jobs are PENDING (Priority)", "2 nodes went down at 10:30 (again)", "1 job FAILED and I do not know why",
		"node1 is down", "JobId=12 never starts", "JobState=PENDING is all that I see", "State: California",
		"NodeName=g[1-4] CPUs=8 CoresPerSocket=4 RealMemory=64000 State=UNKNOWN\nPartitionName=cpu Nodes=ALL State=UP",
		"[2026-03-02T10:00:00.1] sched: Allocate JobId=7 NodeList=g1 #CPUs=1 Partition=cpu",
	} {
		if got := readPaste(t, text+"\n").String(); got != "" {
			t.Errorf("%q was read as %s", text, got)
		}
	}
}

func TestCellsThatCollapsedSpacesLeaveInDoubtAreUnknown(t *testing.T) {
	job := readPaste(t, "JobID JobName Account QOS State\n7 fold lab FAILED\n").Jobs[0]
	if job.Name != "fold" || job.State != model.Failed || job.Account+job.QOS != "" {
		t.Errorf("got %+v", *job)
	}
}

func TestAnExcerptIsNoRequestToJudge(t *testing.T) {
	whole := pastedRecording(t, "scontrol-job-24.11.txt")
	top, _, _ := strings.Cut(whole, "   MinCPUsNode")
	for text, want := range map[string]bool{
		whole: true, top: false, strings.Replace(whole, " QOS=", " QOS=[REDACTED] Was=", 1): false,
	} {
		if _, got := EntryOf(readPaste(t, text).Details[0], time.UTC); got != want {
			t.Errorf("got %t for\n%s", got, text)
		}
	}
}

func TestCutIDsKeepStepsOutAndTasksApart(t *testing.T) {
	for _, name := range []string{"sacct-cut-ids-22.05.txt", "sacct-cut-ids-narrow-22.05.txt"} {
		keys := map[model.Key]bool{}
		var ends []string
		for _, job := range readPaste(t, pastedRecording(t, name)).Jobs {
			keys[job.Key()] = true
			ends = append(ends, job.Name+" "+job.State.String())
		}
		want := []string{"mail-task completed", "mail-task failed", "mail-task failed"}
		if len(keys) != len(want) || !reflect.DeepEqual(ends, want) {
			t.Errorf("%s: got %q with the keys %v", name, ends, keys)
		}
	}
}

func TestAStepWithACutIDStillTellsOfItsJob(t *testing.T) {
	got := readPaste(t, "JobID|JobName|State\n16161616_970|fold|FAILED\n16161616_97+|python|OUT_OF_ME+\n").Jobs
	if len(got) != 1 || got[0].ID != "16161616_970" || got[0].Cause != model.OutOfMemory {
		t.Errorf("got %v", paste{Listing: model.Listing{Jobs: got}})
	}
}

func TestRecordedMail(t *testing.T) {
	got := readPaste(t, pastedRecording(t, "mail-22.05.txt"))
	last := map[string]string{}
	for _, job := range got.Jobs {
		cells := fmt.Sprintln(job.Name, job.State, job.ExitCode, job.Cause == model.OutOfTime)
		last[job.ID] = textual.Collapsed(cells)
	}
	want := map[string]string{
		"11157": "mail-ok completed 0 false", "11158": "mail exit failed 137 false", "11159": "mail-kill failed false",
		"11161_970": "mail-task completed 0 false", "11161_971": "mail-task failed 1 false",
		"11161_972": "mail-task failed 2 false", "11162": "mail-late failed true",
	}
	if !reflect.DeepEqual(last, want) || len(got.doubts) != 2 || got.unread != nil {
		t.Errorf("got %q, with the doubts %q, leaving %q", last, got.doubts, got.unread)
	}
}

func TestSeff(t *testing.T) {
	got := readPaste(t, `Job ID: 815
Array Job ID: 812_3
Cluster: east
User/Group: erin/lab
State: OUT_OF_MEMORY (exit code 0)
Nodes: 1
Cores per node: 4
CPU Utilized: 00:10:00
CPU Efficiency: 50.00% of 00:20:00 core-walltime
Job Wall-clock time: 00:05:00
Memory Utilized: 3.50 GB
Memory Efficiency: 87.50% of 4.00 GB (1.00 GB/core)
What now?
`)
	job := got.Jobs[0]
	sizes := job.Memory == model.Some(4096*model.MiB) && job.PeakMemory == model.Some(3584*model.MiB)
	times := job.Elapsed == model.Some(5*time.Minute) && job.CPUTime == model.Some(10*time.Minute)
	sizes = sizes && job.CPUs == model.Some(4)
	if got.String() != "812_3 erin failed" || job.Cause != model.OutOfMemory || !sizes || !times {
		t.Errorf("got %+v", *job)
	}
}
