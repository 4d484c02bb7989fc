package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestWhyUsesAllOfAMessageAndAsksOnlyForTheRest(t *testing.T) {
	const (
		squeue = "$ squeue -l\n" +
			"  JOBID PARTITION     NAME     USER    STATE       TIME TIME_LIMI  NODES NODELIST(REASON)\n"
		row    = "      7     debug        a     erin  PENDING       0:00   2:00:00      1 "
		sinfo  = "$ sinfo\nPARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST\n"
		sacct  = "$ sacct -P\nJobID|JobName|User|State|ExitCode\n7|a|erin|FAILED|1:0\n"
		record = "$ qstat -j 5\n==============================================================\n" +
			"job_number:                 5\nexec_file:                  job_scripts/5\n" +
			"submission_time:            Mon Mar  2 10:00:00 2026\nowner:                      erin\n" +
			"job_name:                   a\nscript_file:                a.sh\n"
		info     = "scheduling info:            "
		unfit    = `(-l num_proc=9) cannot run at host "n1" because it offers only hl:num_proc=2.000000` + "\n"
		lowOnRAM = `(-l mem_free=9T) cannot run at host "n1" because it offers only hl:mem_free=2.000G` + "\n"
		noShell  = `error reason    1:          03/02/2026 10:08:09 [1001:149]: unable to find shell "/bin/nosh"` + "\n"
		killed   = "job.sh: line 4: 3011 Killed ./sim\n"
		asks     = "Ask the sender for the output of"
	)
	disabledOn := func(host string) string {
		return info + `queue instance "b.q@` + host + `" dropped because it is disabled` + "\n" +
			strings.Repeat(" ", len(info))
	}
	for name, c := range map[string]struct{ message, args, want, unwanted string }{
		"a queue that is down": {
			message: squeue + row + "(None)\n" + sinfo + "debug*     down   infinite      1   idle n1\n",
			want:    "May not start: the message lists its queue as down", unwanted: asks,
		},
		"a draining queue starts what it has": {
			message: squeue + row + "(None)\n" + sinfo + "debug*    drain   infinite      1   idle n1\n",
			want:    "scontrol show job 7", unwanted: "May not start",
		},
		"over a queue's time": {
			message: squeue + row + "(Priority)\n" + sinfo + "debug*       up      30:00      1   idle n1\n",
			want:    "Unless its QOS lifts that limit, it needs --time=00:30:00", unwanted: "Will not start",
		},
		"and the scheduler says so": {
			message: squeue + row + "(PartitionTimeLimit)\n" + sinfo + "debug*       up      30:00      1   idle n1\n",
			want:    "submit it again, with --time=00:30:00", unwanted: asks,
		},
		"within a queue's time": {
			message: squeue + row + "(Priority)\n" + sinfo + "debug*       up 1-00:00:00      1   idle n1\n",
			want:    "scontrol show job 7", unwanted: "May not start",
		},
		"output with no error": {
			message: sacct + "$ cat slurm-7.out\nepoch 1\nepoch 2\n",
			want:    "finds no error", unwanted: "tail -n",
		},
		"a log beside two jobs": {
			message: sacct + "8|b|erin|COMPLETED|0:0\n$ cat log\n" + killed,
			want:    "whether it is this job's", unwanted: "tail -n",
		},
		"the log of another task": {
			message: strings.Replace(sacct, "7|", "7_1|", 1) + "$ cat slurm-7_2.out\n" + killed,
			args:    "7_1", want: "tail -n", unwanted: "3011 Killed",
		},
		"the log of one task of two": {
			message: strings.Replace(sacct, "7|", "7_1|", 1) + "7_2|a|erin|FAILED|1:0\n$ cat slurm-7_2.out\n" + killed,
			args:    "7_2", want: "3011 Killed", unwanted: "tail -n",
		},
		"what bars a job is not of one that runs": {
			message: "      5 0.50500 sample     erin         r     03/02/2026 10:00:00 all.q@n1      1\n" +
				"The other says\n" + info + unfit,
			want: "Will not start", unwanted: "Running",
		},
		"a refusal beside the job that is named": {
			message: sacct + "$ sbatch a.sh\nsbatch: error: Batch script contains DOS line breaks (\\r\\n)\n",
			args:    "7", want: "Not submitted: the script has Windows",
		},
		"a parallel environment that its queue lacks": {
			message: info + `cannot run in queue "all.q" because PE "smp" is not in pe list` + "\n",
			want:    "qconf -aattr queue pe_list smp all.q",
		},
		"a trial does not clear an error": {
			message: record + noShell + info + "Job is in error state\n" +
				"$ qalter -w p 5\nverification: found suitable queue(s)\n",
			want: "Name a shell that the nodes have", unwanted: "differs",
		},
		"a trial is not asked for again": {
			message: record + info + lowOnRAM +
				"$ qalter -w p 5\nJob 5 " + lowOnRAM + "verification: no suitable queues\n",
			want: asks + ": qstat -f", unwanted: "qalter -w p",
		},
		"a trial is no record": {
			message: "$ qalter -w p 5\nJob 5 " + lowOnRAM + "verification: no suitable queues\n",
			want:    asks + ": qstat -j 5",
		},
		"no host suits it":        {message: record + disabledOn("n1") + unfit, want: "Will not start"},
		"a disabled host may do":  {message: record + disabledOn("n2") + unfit, unwanted: "Will not start"},
		"some lines prove little": {message: "I see:\n\n" + info + unfit, want: "another queue or host may take it"},
		"a kill needs the record": {
			message: "failed       100 : assumedly after job\nexit_status  137\n", want: "qacct -j",
		},
		"a log gives an excerpt its id": {
			message: "Hi,\n```\nslurmstepd: error: Detected 1 oom_kill event in StepId=81.batch.\n```\n" +
				"```\nState: OUT_OF_MEMORY (exit code 0)\n```\n",
			want: "81 (stdin) Failed: ran out of memory Its id is taken from the log", unwanted: "does not list",
		},
		"the job's time limit comes before its step's": {
			message: "slurmstepd: error: *** JOB 81 ON c02 CANCELLED AT 2026-03-02T10:15:36 DUE TO TIME LIMIT ***\n" +
				"slurmstepd: error: *** STEP 81.0 ON c02 CANCELLED AT 2026-03-02T10:15:36 DUE TO TIME LIMIT ***\n",
			want: "it reached its time limit", unwanted: "srun",
		},
		"an unknown id is no value": {message: noShell, args: "--json", want: `"id": null`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command := exec.CommandContext(t.Context(), "hpcq", strings.Fields("why --from - "+c.args)...)
			command.Env = append(os.Environ(), "XDG_CONFIG_HOME="+t.TempDir())
			command.Stdin = strings.NewReader(c.message)
			output, err := command.Output()
			said := strings.Join(strings.Fields(string(output)), " ")
			if err != nil || !strings.Contains(said, c.want) || c.unwanted != "" && strings.Contains(said, c.unwanted) {
				t.Errorf("%v: want %q and not %q in:\n%s", err, c.want, c.unwanted, output)
			}
		})
	}
}
