package pbs

import (
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/parse/script"
)

func TestARepeatKeepsTheCommandLine(t *testing.T) {
	const command = "    executable = <jsdl-hpcpa:Executable>/bin/sh</jsdl-hpcpa:Executable>\n" +
		"    argument_list = <jsdl-hpcpa:Argument>a &lt; b</jsdl-hpcpa:Argument>\n"
	for _, c := range []struct {
		line, more, directives, tasks string
		to                            model.Amendment
		want                          string
	}{
		{line: "-h -z -W depend=afterok:3.s -o a b.out -l walltime=9 j.sh", want: "-o|a b.out|-l|walltime=9|j.sh"},
		{line: "-v B=b -c d,C j.sh", want: "-v|B=b -c d,C=3|j.sh"},
		{line: "-N x my job.sh", want: "-N|x|my job.sh"},
		{line: "-N x -- /bin/sh a < b", more: command, want: "-N|x|--|/bin/sh|a < b"},
		{line: "-J 1-20 j.sh", tasks: "4,17-19", want: "-J|4-5:2|j.sh; -J|17-19|j.sh"},
		{
			line: "j.sh", directives: "-J 1-20%2", tasks: "2,7,12,14-15",
			want: "-J|2-12:5%2|j.sh; -W|depend=afterany:PREVIOUS_ID|-J|14-15%2|j.sh",
		},
		{
			line: "j.sh", directives: "-l select=2:ncpus=4:mem=1gb", to: model.Amendment{Memory: 8 * model.GiB},
			want: "-l|select=2:ncpus=4:mem=4gb|j.sh",
		},
		{
			line: "-l mem=1gb,vmem=2gb j.sh", to: model.Amendment{Memory: 4 * model.GiB},
			want: "-l|mem=4gb|-l|vmem=4gb|j.sh",
		},
		{line: "-o a -_b j.sh", want: errUnreadableLine.Error()},
	} {
		record := "Job Id: 7.s\n    Job_Name = j\n    Job_Owner = me@s\n    job_state = F\n    queue = q\n" +
			"    Variable_List = PBS_O_WORKDIR=/w,B=b -c d,C=3\n    Submit_arguments = " + c.line + "\n" + c.more + "\n"
		o, err := ReadOrigin(strings.NewReader(record), model.PBS)
		if err != nil {
			t.Fatal(err)
		}
		again := script.Repeat{Ended: []*model.Job{{Started: 1}}}
		again.Text = "#!/bin/sh\n#PBS " + c.directives + "\n"
		again.Wish.Amendment = c.to
		again.Tasks, _ = model.ParseTasks(c.tasks)
		result, err := o.Repeat(again)
		var got []string
		if err != nil {
			got = append(got, err.Error())
		}
		for _, command := range result.Commands {
			got = append(got, strings.Join(command.Args[1:], "|"))
			if strings.Contains(strings.Join(command.Shown, " "), "b -c d") {
				t.Errorf("%q shows a variable's value", command.Shown)
			}
		}
		if strings.Join(got, "; ") != c.want || o.Launch(script.Given{}).Dir != "/w" {
			t.Errorf("%s gives %q in %s, want %s", c.line, got, o.Launch(script.Given{}).Dir, c.want)
		}
	}
}
