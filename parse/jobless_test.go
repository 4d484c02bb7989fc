package parse

import (
	"strings"
	"testing"
	"time"
)

func TestAScriptIsTakenWholeAndAlone(t *testing.T) {
	const (
		slurm = "#!/bin/bash\n#SBATCH -p gpu\n# sbatch run.sh\n\n#SBATCH -t 10\nmodule load x\nSTAR --runThreadN 4\n"
		grid  = "#$ -N qsub\n$ -cwd\n#$ -pe smp 4\ncat <<EOF\nThis is it.\nEOF\n./run\n"
		long  = "#PBS -l walltime=01:00:00   # the longest that the job may run before it"
	)
	for _, c := range []struct{ text, script string }{
		{slurm, slurm},
		{"Hi,\n\n" + slurm + "\nWhat is wrong with it?\n", slurm},
		{slurm + "python: can't open file 'a.py'\n", slurm},
		{slurm + "JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n", slurm},
		{"```sh\n" + grid + "```\n", grid},
		{"> " + strings.ReplaceAll(grid, "\n", "\n> "), grid},
		{"    " + strings.ReplaceAll(grid, "\n", "\n    "), grid},
		{long + "\nis stopped\n#PBS -q a\n", long + " is stopped\n#PBS -q a\n"},
		{"#!/bin/bash\necho hello\n", ""},
		{"I use #SBATCH --mem=4G in it.\n", ""},
	} {
		message, _ := readMessage(strings.NewReader(c.text), time.UTC, "")
		var got string
		for _, jobless := range message.Jobless {
			got += jobless.Text
		}
		if got != c.script {
			t.Errorf("in\n%s\ngot\n%s", c.text, got)
		}
	}
}
