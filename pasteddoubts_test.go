package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestWhyClaimsNoMoreThanAMessageShows(t *testing.T) {
	const (
		squeue    = "$ squeue\nJOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n"
		waits     = "7 cpu a erin PD 0:00 1 (Priority)\n"
		runs      = "8 cpu b erin R 1:00 1 n1\n"
		sinfo     = "$ sinfo\nPARTITION AVAIL TIMELIMIT NODES STATE NODELIST\ncpu* up infinite 1 down* n1\n"
		instances = "queuename qtype resv/used/tot. load_avg arch states\n"
		disabled  = "b.q@n1 BIP 0/0/4 0.10 lx-amd64 d\n"
		geRow     = "      5 0.50000 a          erin         qw    03/02/2026 10:00:00     1\n"
		full      = "$ qstat -j 5 | tail -1\n" +
			`scheduling info:            queue instance "b.q@n1" dropped because it is full` + "\n"
		derived = "$ sacct -P\nJobID|State|ExitCode|DerivedExitCode\n7|COMPLETED|0:0|"
		trace   = "Job: 7.head\n\n03/02/2026 10:00:00  L    Job run\n03/02/2026 10:00:01  M    Terminated\n" +
			"03/02/2026 10:00:02  S    Exit_status=3\n"
	)
	for name, c := range map[string]struct{ message, args, want, unwanted string }{
		"a job on a lost node": {
			message: squeue + runs + "9 cpu b erin R 1:00 1 n2\n" + sinfo,
			want:    "Running on n1, but that node is down", unwanted: "same reason",
		},
		"a job in a queue in error is not lost": {
			message: instances + "b.q@n1 BIP 0/2/4 0.10 lx-amd64 E\n" +
				strings.Replace(geRow, "qw", "r ", 1) + strings.NewReplacer("qw", "r ", " 5 ", " 6 ").Replace(geRow),
			want: "1 node is out of service",
		},
		"rows that were not read": {
			message: "$ squeue -h -o '%i %t %r'\n15450 PD QOSMaxJobsPerUserLimit\n" + sinfo,
			want:    "cannot tell whether",
		},
		"a damaged row beside an id": {
			message: squeue + waits + "9x9 cpu a\n" + runs, args: "7", want: "1 record could not be read",
		},
		"cancelled and gone": {
			message: squeue + waits + runs + "$ scancel 7\n" + squeue + runs,
			want:    "Unknown: it was pending, but line 5 cancels it", unwanted: "Waiting",
		},
		"cancelled and still there": {
			message: squeue + waits + runs + "$ scancel 7\n" + squeue + waits, want: "Waiting", unwanted: "cancels",
		},
		"only signalled": {message: squeue + waits + "$ scancel -s 10 7\n" + squeue + runs, want: "Waiting"},
		"a step failed":  {message: derived + "2:0\n", want: "DerivedExitCode is 2:0"},
		"no step failed": {message: derived + "0:0\n", want: "Completed", unwanted: "Derived"},
		"a warning beside an id": {
			message: derived + "0:0\n9.0|FAILED|1:0|\n", args: "7", want: "1 step without the row of the job",
		},
		"two refusals": {
			message: "qsub: Unknown queue\nqsub: Job violates queue and/or server resource limits\n",
			want:    "a refusal from qsub (lines 1, 2)",
		},
		"a mail with one line quoted": {
			message: "Hi,\n\n> PBS Job Id: 7.head\nJob Name: a\nExecution terminated\nExit_status=3\n",
			want:    "server (lines 3-6)", unwanted: "not whole",
		},
		"notes that every job has": {message: full, want: "Unknown: these notes", unwanted: "Waiting"},
		"and its row":              {message: geRow + full, want: "Waiting: waits for a free slot"},
		"all of a host's queues":   {message: "$ qstat -f\n" + instances + disabled, want: "n1 is drained"},
		"some of a host's queues": {
			message: "$ qstat -f | grep -v a.q\n" + instances + disabled, want: "b.q disabled", unwanted: "drained",
		},
		"the name of another job": {
			message: "$ qstat -r | grep -e erin -e Full\n" + geRow +
				"       Full jobname:     a\n       Full jobname:     b\n",
			want: "not read: line 4",
		},
		"the comment of another job": {
			message: "$ qstat -s | grep -e erin -e Not\n" +
				"7.head          erin     workq    a             238   1   1    --  08:00 R 00:08\n" +
				"   Not Running: Queue not started.\n",
			want: "not read: line 3", unwanted: "Queue not started",
		},
		"no server": {message: "Cannot connect to specified server host 'h'.\n", want: "could not be reached"},
		"an untrusted host": {
			message: `denied: host "n1" is neither submit nor admin host` + "\n", want: "qconf -as",
		},
		"unread lines in a row": {message: trace, want: "not read: lines 3-4"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command := exec.CommandContext(t.Context(), "hpcq", strings.Fields("why --from - "+c.args)...)
			command.Env = append(os.Environ(), "XDG_CONFIG_HOME="+t.TempDir())
			command.Stdin = strings.NewReader(c.message)
			output, err := command.CombinedOutput()
			said := strings.Join(strings.Fields(string(output)), " ")
			if !strings.Contains(said, c.want) || c.unwanted != "" && strings.Contains(said, c.unwanted) {
				t.Errorf("%v: want %q and not %q in:\n%s", err, c.want, c.unwanted, output)
			}
		})
	}
}
