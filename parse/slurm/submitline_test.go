package slurm

import (
	"slices"
	"strings"
	"testing"
)

func TestReadingASubmitLine(t *testing.T) {
	for _, test := range []struct {
		line     string
		recorded Recorded
		want     string // options, script, arguments and wrapped command
		doubts   []LinePart
	}{
		{line: "/usr/bin/sbatch -QH -t5 --out x -a 1-9%2 a.sh",
			want: "--quiet,--hold,--time=5,--output=x,--array=1-9%2|a.sh||"},
		{line: "sbatch --exclusive --nice=5 -k run", want: "--exclusive,--nice=5,--no-kill|run||"},
		{line: "sbatch -- -odd.sh x", want: "|-odd.sh|x|"},
		{line: "sbatch --comment  a.sh", want: "--comment=|a.sh||"},
		{line: "sbatch -p gpu", want: "--partition=gpu|||"},
		{line: "sbatch a.sh -o x", want: "|a.sh|-o,x|", doubts: []LinePart{LineArguments}},
		{line: "sbatch -J my job a.sh x", recorded: Recorded{Name: "my job"}, want: "--job-name=my job|a.sh|x|"},
		{line: "sbatch -J my job a.sh", want: "--job-name=my|job|a.sh|", doubts: []LinePart{LineScript}},
		{line: "sbatch --chdir=my runs/ a.sh", recorded: Recorded{WorkDir: "/h/my runs"},
			want: "--chdir=my runs/|a.sh||"},
		{line: "sbatch my dir/my job x", recorded: Recorded{Name: "my job"}, want: "|my dir/my job|x|"},
		{line: "sbatch a.sh data/a.sh", recorded: Recorded{Name: "a.sh"}, want: "|a.sh|data/a.sh|"},
		{line: "sbatch -o my logs/%j.out a.sh", want: "--output=my|logs/%j.out|a.sh|", doubts: []LinePart{LineScript}},
		{line: "sbatch -t 1 --wrap echo a;  b\nc", want: "--time=1|||echo a;  b\nc"},
		{line: "sbatch --wrap=sort -o x", want: "|||sort -o x", doubts: []LinePart{LineOptions}},
		{line: "sbatch --site=1 --other a.sh", want: "--site=1,--other|a.sh||", doubts: []LinePart{LineOptions}},
		{line: "sbatch -n1 : -n2 a.sh", want: "--ntasks=1|||", doubts: []LinePart{LineOptions}},
		{line: "srun -o x hostname", want: "|||"},
		{line: "", want: "|||"},
	} {
		line := ReadSubmitLine(test.line, test.recorded)
		parts := []string{
			strings.Join(line.OptionWords(), ","), line.Script, strings.Join(line.Arguments, ","), line.Wrap,
		}
		var doubts []LinePart
		for _, doubt := range line.Doubts {
			doubts = append(doubts, doubt.About)
		}
		if got := strings.Join(parts, "|"); got != test.want || !slices.Equal(doubts, test.doubts) {
			t.Errorf("%q: got %q with %v, want %q with %v", test.line, got, line.Doubts, test.want, test.doubts)
		}
	}
}
