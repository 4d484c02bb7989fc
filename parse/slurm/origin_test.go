package slurm

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/script"
)

func originOfLine(line, name string) *origin {
	job := &model.Job{ID: "7", Base: "7", Name: name, WorkDir: "/w/run", Started: 100}
	return &origin{job: job, line: ReadSubmitLine(line, Recorded{Name: name, WorkDir: job.WorkDir})}
}

func TestARepeatKeepsTheCommandLine(t *testing.T) {
	tasks, _ := model.ParseTasks("2,7")
	for _, c := range []struct {
		line, directives string
		again            script.Repeat
		to               model.Amendment
		want             string
	}{
		{line: "sbatch -W -Q -H -d afterok:3 -C fast a.sh x", want: "--constraint=fast|a.sh|x"},
		{line: "sbatch -d singleton a.sh", want: "--dependency=singleton|a.sh"},
		{line: "sbatch --comment two words -t 5 a.sh", want: "--comment=two words|--time=5|a.sh"},
		{line: "sbatch --export=ALL,K=se cret a.sh", want: "--export=ALL,K=…|a.sh"},
		{line: "sbatch -t 1 --wrap a  b; c -z", want: "--time=1|--wrap=a  b; c -z"},
		{
			line: "sbatch --wrap run it -t 5", again: script.Repeat{Given: script.Given{Args: []string{"run it"}}},
			want: "--time=5|--wrap=run it",
		},
		{line: "sbatch a.sh", directives: "-a 1-9%3", again: script.Repeat{Tasks: tasks}, want: "--array=2,7%3|a.sh"},
		{line: "sbatch -a 1-9%3 a.sh", again: script.Repeat{Tasks: tasks, Throttle: 5}, want: "--array=2,7%5|a.sh"},
		{line: "sbatch a.sh", directives: "-D out", want: "--chdir=/w/run|a.sh"},
		{
			line: "sbatch -t 9 a.sh", want: "--account=lab|--time=9|a.sh",
			again: script.Repeat{Submission: script.Submission{
				Env: map[string]string{"SBATCH_ACCOUNT": "lab", "SBATCH_TIMELIMIT": "1"},
			}},
		},
		{
			line: "sbatch a.sh", directives: "-n 2 --mem-per-cpu=1G",
			to:   model.Amendment{CPUs: 4, Memory: 8 * model.GiB},
			want: "--cpus-per-task=2|--mem-per-cpu=2G|a.sh",
		},
		{
			line: "sbatch a.sh", directives: "-N 2 --mem=1G --gpus-per-node=a100:1",
			to:   model.Amendment{Memory: 8 * model.GiB, GPUs: model.Some(4), Time: 61 * time.Second},
			want: "--gpus-per-node=a100:2|--mem=4G|--time=00:02:00|a.sh",
		},
		{line: "sbatch a.sh", directives: "-n 3", to: model.Amendment{CPUs: 4}, want: "cannot be shared evenly"},
		{line: "sbatch a.sh", directives: "-a 1-3", want: "now makes an array"},
		{line: "sbatch --comment a -_ b a.sh", want: "cannot be read"},
	} {
		o := originOfLine(c.line, "a.sh")
		c.again.Text = "#!/bin/sh\n#SBATCH " + c.directives + "\n"
		c.again.Ended = []*model.Job{o.job}
		c.again.Wish.Amendment = c.to
		result, err := o.Repeat(c.again)
		if err != nil && strings.Contains(err.Error(), c.want) {
			continue
		}
		if err != nil {
			t.Fatalf("%s: %v", c.line, err)
		}
		if got := strings.Join(result.Commands[0].Shown[2:], "|"); got != c.want {
			t.Errorf("%s gives %s, want %s", c.line, got, c.want)
		}
	}
}

func TestALaunchSaysWhatIsInDoubt(t *testing.T) {
	for line, want := range map[string]string{
		"sbatch a.sh x":                   "/w/run a.sh [x] false false",
		"sbatch a.sh x y":                 "/w/run a.sh [x y] false true",
		"sbatch -t 1":                     "/w/run  [] true false",
		"sbatch -D run run/a.sh":          "/w run/a.sh [] false false",
		"sbatch -D /w/run a.sh":           "/w/run  [] true false",
		"sbatch -D /w/run /s/a.sh":        "/w/run /s/a.sh [] false false",
		"sbatch --wrap go --export=K=a b": "/w/run  [go] false true",
		"sbatch --wrap go -n 3 file":      "/w/run  [] false false",
		"sbatch --wrap go -t 5":           "/w/run  [go] false true",
	} {
		l := originOfLine(line, "name").Launch(script.Given{})
		if got := fmt.Sprintln(l.Dir, l.Script, l.Args, l.ScriptDoubt != "", l.ArgsDoubt != ""); got != want+"\n" {
			t.Errorf("%s gives %s, want %s", line, got, want)
		}
	}
}

func TestARepeatNamesTheLogsThatItOverwritesAndAScriptThatCountsTasks(t *testing.T) {
	o := originOfLine("sbatch -a 1-9 -o t%03a.log -e %A.err a.sh", "a.sh")
	task := *o.job
	task.Shape, task.Task = model.Task, "2"
	result, err := o.Repeat(script.Repeat{
		Submission: script.Submission{Text: "#!/bin/sh\necho $SLURM_ARRAY_TASK_COUNT\n"},
		Ended:      []*model.Job{&task}, Tasks: task.TaskSet(),
	})
	if err != nil || fmt.Sprint(result.Overwrites) != "[/w/run/t002.log]" || !strings.Contains(result.Caveat, "COUNT") {
		t.Errorf("got %q, %q, %v", result.Overwrites, result.Caveat, err)
	}
}

func TestAValueWithSpacesBeforeAScriptInAFolder(t *testing.T) {
	for given, want := range map[string]string{
		"/w/run/jobs/a.sh":      "K=se cret",
		"jobs/a.sh":             "K=se cret",
		"/w/run/cret jobs/a.sh": "K=se",
	} {
		o := originOfLine("sbatch --export=K=se cret jobs/a.sh", "a.sh")
		line, _ := o.reading(script.Given{Script: given})
		if got, _ := line.Option("export"); got != want {
			t.Errorf("with the script %s it exports %q, want %q", given, got, want)
		}
		if o.Launch(script.Given{}).ScriptDoubt == "" {
			t.Error("the script is not in doubt, so a message would quote its name")
		}
	}
}

func TestATrailTakesNoPartOfAValueForTheScript(t *testing.T) {
	for _, c := range []struct{ line, name, script, stdout string }{
		{"sbatch -o my job.out a.sh", "a.sh", "/w/a.sh", "/w/my job.out"},
		{"sbatch --export=K=se cret -o x a.sh", "a.sh", "/w/a.sh", "/w/x"},
		{"sbatch --export=K=se cret -o x a.sh", "fit", "", "/w/x"},
		{"sbatch --export=K=se cret jobs/a.sh", "a.sh", "", "/w/slurm-7.out"},
	} {
		job := &model.Job{ID: "7", Base: "7", Name: c.name, WorkDir: "/w"}
		trail := trailOf(job, &record{fieldSubmitLine: c.line, fieldRawID: "7"})
		if file, stdout := trail.ScriptPath(), trail.Leads(Copy{})[0].Stdout; file != c.script || stdout != c.stdout {
			t.Errorf("%s gives %q and %q, want %q and %q", c.line, file, stdout, c.script, c.stdout)
		}
	}
}

func TestAValueWithSpacesIsReadWholeOrAskedAbout(t *testing.T) {
	const asks, refuses = "asks", "refuses"
	const odd = "sbatch -o fixed name.log it's a job.sh a b c"
	for _, c := range []struct {
		line, name, script string
		args               []string
		want               string
	}{
		{odd, "it's a job.sh", "/w/run/it's a job.sh", []string{"a b", "c"},
			"--output=fixed name.log|/w/run/it's a job.sh|a b|c"},
		{odd, "it's a job.sh", "new.sh", []string{}, "--output=fixed name.log|new.sh"},
		{odd, "fit", "it's a job.sh", []string{"x"}, "--output=fixed name.log|it's a job.sh|x"},
		{odd, "fit", "", nil, asks},
		{odd, "fit", "new.sh", []string{}, refuses},
		{"sbatch -o a b -e c d -t 5 run", "run", "run", nil, "--error=c d|--output=a b|--time=5|run"},
		{"sbatch -o my log", "sbatch", "a.sh", nil, "--output=my log|a.sh"},
		{"sbatch -J fit -o my log", "fit", "a.sh", nil, refuses},
		{"sbatch -o my log --wrap ls", "wrap", "", nil, "--output=my log|--wrap=ls"},
		{"sbatch -o my log ../jobs/a.sh", "a.sh", "/w/jobs/a.sh", nil, "--output=my log|/w/jobs/a.sh"},
		{"sbatch -o my log jobs/a.sh", "a.sh", "/moved/a.sh", nil, refuses},
		{"sbatch -o log my jobs/a.sh", "a.sh", "", nil, "--output=log|my jobs/a.sh"},
		{"sbatch --comment try fit.py a.sh", "a.sh", "", nil, asks},
		{"sbatch --export=RUN=python fit.py a.sh", "fit", "", nil, asks},
		{"sbatch --comment try fit.py a.sh", "fit", "a.sh", nil, "--comment=try fit.py|a.sh"},
		{"sbatch --comment of a.sh a.sh", "a.sh", "a.sh", nil, refuses},
		{"sbatch --comment of a.sh a.sh", "a.sh", "a.sh", []string{}, "--comment=of a.sh|a.sh"},
		{"sbatch -w n1 n2 a.sh", "a.sh", "", nil, "--nodelist=n1 n2|a.sh"},
		{"sbatch --site=a b a.sh", "a.sh", "", nil, "--site=a b|a.sh"},
		{`sbatch -J say "hi" a.sh`, "say `hi`", "", nil, `--job-name=say "hi"|a.sh`},
		{"sbatch -o log a.sh fit.py", "fit", "", nil, "--output=log|a.sh|fit.py"},
		{"sbatch -o log a.sh b.sh", "a.sh", "b.sh", nil, "--output=log|b.sh|b.sh"},
		{"sbatch -J fit run x", "fit", "", nil, "--job-name=fit|run|x"},
		{"sbatch --export=ALL a.sh fit.py", "fit", "", nil, "--export=ALL|a.sh|fit.py"},
	} {
		o := originOfLine(c.line, c.name)
		given := script.Given{Script: c.script, Args: c.args}
		launch := o.Launch(given)
		result, err := o.Repeat(script.Repeat{Submission: script.Submission{Text: "#!/bin/sh\n"}, Given: given})
		got := refuses
		switch {
		case launch.Script == "" && launch.Command == "":
			got = asks
		case err == nil:
			got = strings.Join(result.Commands[0].Args[2:], "|")
		}
		if got != c.want {
			t.Errorf("%s, named %s, with the script %q gives %s, want %s", c.line, c.name, c.script, got, c.want)
		}
	}
}
