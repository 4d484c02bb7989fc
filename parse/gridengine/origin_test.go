package gridengine

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/script"
)

func TestARepeatAsksForWhatTheRecordHas(t *testing.T) {
	for _, c := range []struct {
		category, body, tasks string
		edited                bool
		to                    model.Amendment
		want                  string
	}{
		{category: "-U staff -l h_rt=60", body: "#$ -cwd -l h_rt=0:1:0", want: "j.sh"},
		{category: "-q a.q -l h_rt=90", body: "#$ -l h_rt=60", want: "-l h_rt=90 -q a.q -wd /w j.sh"},
		{category: "-l h_rt=90,h_vmem=1G", body: "#$ -cwd -l h_rt=600", edited: true, want: "-l h_vmem=1G j.sh"},
		{
			category: "-l h_vmem=1G -soft -l arch=x -pe smp 2", body: "#$ -cwd",
			to:   model.Amendment{Memory: 8 * model.GiB, Time: time.Hour},
			want: "-l h_vmem=4G,h_rt=01:00:00 -pe smp 2 -soft -l arch=x -hard j.sh",
		},
		{body: "#$ -cwd -tc 2", tasks: "2,4,7-9", want: "-t 2-4:2 -tc 2 j.sh; -t 7-9 -tc 2 -hold_jid PREVIOUS_ID j.sh"},
		{body: "#$ -cwd\necho $SGE_TASK_STEPSIZE", tasks: "2,7", want: "-t 2 j.sh; -t 7 j.sh"},
	} {
		detail := model.Detail{
			Job:    &model.Job{Name: "j.sh", CPUs: model.Some(2)},
			Fields: []model.Field{{Name: "category", Value: c.category}},
		}
		o, err := OriginOf(detail, Customs{})
		if err != nil {
			t.Fatal(err)
		}
		again := script.Repeat{Given: script.Given{Script: "j.sh"}, Edited: c.edited, Step: 1}
		again.Submission = script.Submission{Text: c.body + "\n", FileName: "j.sh", Dir: "/w", Home: "/home/me"}
		again.Wish.Amendment = c.to
		again.Tasks, _ = model.ParseTasks(c.tasks)
		result, err := o.Repeat(again)
		var got []string
		for _, command := range result.Commands {
			got = append(got, strings.Join(command.Args[2:], " "))
		}
		if err != nil || strings.Join(got, "; ") != c.want {
			t.Errorf("%q gives %q, %v; want %s", c.category, got, err, c.want)
		}
	}
}

func TestOnlyAFileWithTheJobsNumberTracesItsFolder(t *testing.T) {
	job := &model.Job{Scheduler: model.GridEngine, Name: "n", ID: "12.3", Base: "12", Task: "3", Shape: model.Task}
	o := &origin{job: job}
	for body, want := range map[string]string{
		"#$ -cwd -o logs/ -e err.txt": "logs/n.o12.3",
		"#$ -o /abs/ -e /abs/":        "",
		"cd $SGE_O_WORKDIR":           "",
	} {
		traces := o.Traces(script.Submission{Text: body + "\n"})
		if got := strings.Join(traces[:min(1, len(traces))], ""); got != want {
			t.Errorf("%s gives %s, want %s", body, fmt.Sprint(traces), want)
		}
	}
}
