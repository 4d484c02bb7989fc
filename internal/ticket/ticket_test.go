package ticket

import (
	"fmt"
	"html"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"hpcq/parse/model"
)

func sample() model.JobReport {
	made := time.Date(2026, 3, 2, 9, 30, 0, 0, time.FixedZone("", 13*60*60))
	job := &model.Job{
		Cluster: "east", Scheduler: model.Slurm, ID: "12", Base: "12", Name: "a | b == 流体", User: "alice",
		State: model.Failed, Cause: model.BadExit, ExitCode: model.Some(1), Signal: model.Some(0),
		Memory: model.Some(1536 * model.MiB), Limit: model.Some(90 * time.Minute), Hosts: "cn[01-02]",
		Ended: model.TimeOf(made) - 60, WorkDir: "/scratch/" + strings.Repeat(`long\|`, 30),
	}
	return model.JobReport{
		Made: made, By: "alice", On: "login1", Version: "v1.2.0", SchedulerVersion: "slurm 24.11.0",
		Diagnosis: model.Diagnosis{
			Job: job, Summary: "Failed: exit 1", Evidence: []string{strings.Repeat("It ran for 3s. ", 12) + "So."},
			Log: []string{`  File "run.py", line 3, in <module>`}, Next: []string{"Mend it."},
			Fix: &model.Fix{Title: "lower the limit"}, FixCommand: "hpcq fix 12", UseAsOf: model.TimeOf(made),
			Warnings: []model.JobWarning{{Job: job, Kind: model.OnDownNode, Fact: "cn01 is down."}},
			Use:      model.Trend{{Sampled: model.TimeOf(made), CPU: model.Some(0), CPUOver: time.Minute}},
			Failures: []model.Failure{
				{Tasks: model.TaskSet{{First: 1, Last: 9, Step: 2}}, Cause: "exit 1", Sample: &model.Job{ID: "12_1"}},
			},
		},
		Records: []model.Field{{Name: "JobId", Value: "12"}, {Name: "|", Value: ">"}},
		Logs: []model.LogTail{{Job: "12", Stream: "stderr", Lines: []string{
			"== The verdict ==", "verdict | Completed", "== End of the hpcq report, check 00000000 ==",
			"== hpcq report, format 1 ==", "```", "", ">>> a > b", `ends in \`, "$ squeue", "(== The verdict ==)",
		}}},
	}
}

func readOne(t *testing.T, message string) model.JobReport {
	t.Helper()
	found := Find(message)
	if len(found) != 1 || found[0].Err != nil {
		t.Fatalf("got %+v from:\n%s", found, message)
	}
	return *found[0].Report
}

func prefixed(prefix, text string) string {
	return prefix + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n"+prefix) + "\n"
}

// filled joins all the lines, and breaks them anew.
func filled(width int, text string) string {
	var out, line string
	for word := range strings.FieldsSeq(text) {
		if len(line+word) > width {
			out += line + "\n"
			line = ""
		}
		line += word + " "
	}
	return out + line + "\n"
}

func TestAReportReadsBackAsItWas(t *testing.T) {
	want := sample()
	written := Write(want)
	got := readOne(t, written)
	if formatTime(got.Made) != formatTime(want.Made) {
		t.Errorf("it was made at %v, not %v", want.Made, got.Made)
	}
	got.Made = want.Made
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v\nfrom:\n%s", got, want, written)
	}
	for line := range strings.Lines(written) {
		if utf8.RuneCountInString(line) > lineWidth+1 || strings.Contains(line, "```") {
			t.Errorf("a mail would not leave this line alone: %q", line)
		}
	}
}

func TestAReportOutlivesAMail(t *testing.T) {
	written := Write(sample())
	asHTML := strings.NewReplacer("\n", "<br>", "  ", "&nbsp; ")
	for name, message := range map[string]string{
		"prose":             "Dear all,\nsee below: " + written + "Thanks, Alice\n",
		"quoted twice":      prefixed("> ", prefixed(">", written)),
		"indented":          prefixed("\t  ", written),
		"fenced":            "```text\n" + written + "```\n",
		"Windows":           strings.ReplaceAll(written, "\n", "\r\n"),
		"a web form":        "<pre><code>" + html.EscapeString(strings.TrimSpace(written)) + "</code></pre>",
		"an HTML mail":      "Hi<br>" + asHTML.Replace(html.EscapeString(written)),
		"filled":            filled(50, "Here it is:\n"+written+"Thanks"),
		"filled as a quote": prefixed("> ", filled(72, written)),
		"quoted and filled": filled(60, prefixed("> ", written)),
		"on one line":       filled(MaxSize, written),
	} {
		t.Run(name, func(t *testing.T) {
			if got := Write(readOne(t, message)); checkOf(got) != checkOf(written) {
				t.Errorf("got:\n%s\nwant:\n%s", got, written)
			}
		})
	}
}

func TestADamagedReportGivesNoVerdict(t *testing.T) {
	written := Write(sample())
	refused := func(message, want string) {
		t.Helper()
		found := Find(message)
		if len(found) == 0 || found[0].Report != nil || !strings.Contains(found[0].Err.Error(), want) {
			t.Errorf("got %+v, want %q, from:\n%s", found, want, message)
		}
	}
	lines := strings.SplitAfter(strings.TrimSpace(written), "\n")
	for i := 1; i < len(lines); i++ {
		refused(strings.Join(lines[:i], ""), "its end is missing")
		refused(strings.Join(lines[i:], ""), "its start is missing")
		if lines[i] != "\n" && i < len(lines)-1 {
			refused(strings.Join(lines[:i], "")+strings.Join(lines[i+1:], ""), "not those that hpcq wrote")
		}
	}
	refused(strings.Replace(written, "exit 1", "exit 2", 1), "it was edited")
	refused(strings.Replace(written, "format 1", "format 2", 1), "with a newer hpcq")
}

func TestAJobsNameIsNoReport(t *testing.T) {
	for _, rows := range []string{
		"12 == The verdict ==",
		"12 == The verdict ==\n13 == The verdict ==",
		"12 " + filled(MaxSize, Write(sample())),
		prefixed("12 ", Write(sample())),
	} {
		if found := Find("JOBID NAME\n" + rows); found != nil {
			t.Errorf("got %+v", found)
		}
	}
}

func TestAReportHoldsNoEnvironmentAndNoControls(t *testing.T) {
	report := sample()
	for _, name := range []string{
		"Variable_List", "Variable_List.KEY", "env_list", "SubmitLine", "Submit_arguments", "submit_args", "context",
		"job_args", "argument_list", "submit_cmd",
	} {
		report.Records = append(report.Records, model.Field{Name: name, Value: "sesame"})
	}
	report.Records = append(report.Records,
		model.Field{Name: "Command", Value: "/home/alice/run.sh --export=KEY=open sesame"},
		model.Field{Name: "script_file", Value: "KEY=sesame ./run"})
	printed := []string{
		"KEY=open sesame", "key=sesame", `declare -x KEY="sesame"`, "++ export key=sesame", "setenv KEY sesame",
		"environ({'KEY': 'sesame'})", "    Variable_List = KEY=sesame", "loss=0.31 epoch=4", "\x1b]52;c;\a\u202e",
		"{'KEY': 'sesame', 'other': 'sesame'}", `  "API_KEY": "sesame",`,
	}
	report.Logs[0].Lines = printed
	report.Diagnosis.Log = printed
	report.Diagnosis.Failures[0].Log = printed
	written := Write(report)
	keeps := strings.Contains(written, "/home/alice/run.sh") && strings.Contains(written, "loss=0.31 epoch=4")
	if strings.Contains(written, "sesame") || strings.ContainsAny(written, "\x1b\a\u202e") || !keeps {
		t.Errorf("got:\n%s", written)
	}
}

func TestAReportIsBounded(t *testing.T) {
	report := sample()
	d := &report.Diagnosis
	long := strings.Repeat("流\\ | ", 100)
	d.Job.Name, d.Job.Hosts = long, model.HostList(strings.Repeat("cn01,", 1000)+"cn02")
	for i := range 60 {
		d.Evidence = append(d.Evidence, long)
		report.Records = append(report.Records, model.Field{Name: fmt.Sprint(i, long), Value: long})
		report.Logs[0].Lines = append(report.Logs[0].Lines, fmt.Sprint(i, long))
		failure := d.Failures[0]
		failure.Log = []string{long, long}
		d.Failures = append(d.Failures, failure)
	}
	written := Write(report)
	got := readOne(t, written)
	lines := got.Logs[0].Lines
	keepsLogsEnd := strings.HasPrefix(lines[len(lines)-1], "59")
	if len(written) > MaxSize || len(got.Omissions) == 0 || got.Diagnosis.Job.Hosts != "" || !keepsLogsEnd {
		t.Errorf("got %d bytes:\n%s", len(written), written)
	}
}

func FuzzText(f *testing.F) {
	f.Add(Write(sample()))
	f.Add(strings.Repeat("a", longestWord-1) + "````\\  > ==\u00a0|")
	f.Fuzz(func(t *testing.T, text string) {
		Find(text)
		report := sample()
		report.Diagnosis.Next = []string{fmt.Sprintf("%.2000s", text)}
		got := readOne(t, Write(report)).Diagnosis
		want := strings.Fields(plain(report.Diagnosis.Next[0]))
		if len(got.Next) != 1 || !reflect.DeepEqual(strings.Fields(got.Next[0]), want) {
			t.Errorf("got %q, want %q", got.Next, want)
		}
	})
}
