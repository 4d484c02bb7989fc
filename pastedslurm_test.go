package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestUntidyOutputOfSlurm(t *testing.T) {
	const (
		squeue = "Hi,\n             JOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)\n"
		row    = "                71       cpu     fold     erin "
		sinfo  = "PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST\n"
		idle   = "cpu*         up 2-00:00:00      2   idle n[1-2]\n"
		top    = "JobId=7 JobName=fold\n   UserId=erin(1) GroupId=lab(1)\n   Priority=9 Nice=0\n" +
			"   JobState=PENDING Reason=Priority Dependency=(null)\n"
		rest  = "   RunTime=00:00:00 TimeLimit=12:00:00\n   Partition=cpu AllocNode:Sid=a:1\n   WorkDir=/home/erin\n\n"
		node  = "NodeName=n1 Arch=x86_64\n   CPUAlloc=0 CPUTot=8\n"
		steps = "JobID|State|ExitCode\n7|COMPLETED|0:0\n7.0|CANCELLED|0:10\n8|COMPLETED|0:0\n"
	)
	another := strings.NewReplacer("=7", "=8").Replace
	for name, c := range map[string]struct {
		args, text, want, unwanted string
		exit                       int
	}{
		"words after a row shift no cell": {
			args: "list", text: squeue + row + " R    9:18:56      1 n1 very slow\n",
			want: "could not be read", exit: 1,
		},
		"words after a reason": {
			args: "why", text: squeue + row + "PD       0:00      1 (Priority) since Monday\n",
			want: "other jobs are ahead", unwanted: "Monday",
		},
		"collapsed sacct": {
			args: "list --csv",
			text: "JobID JobName Partition Account AllocCPUS State ExitCode \n" +
				"------------ ---------- ---------- ---------- ---------- ---------- -------- \n" +
				"25 too-long cpu science 1 PENDING 0:0 \n",
			want: ",too-long,", unwanted: "cpu science",
		},
		"no place in line": {args: "why", text: top + rest, want: "other jobs are ahead", unwanted: "in line"},
		"a killed step":    {args: "why", text: steps, want: "step 0 died of signal 10"},
		"the rest of it":   {args: "why", text: top, want: "scontrol show job 7 (all of it"},
		"a cut value":      {args: "list", text: top + "   TimeLimit=12:0", want: "cut off", exit: 1},
		"a cut value in a mail": {
			args: "list --json", text: "Hi,\n" + top + "   Partition=cp", want: `"fold"`, unwanted: `"cp"`,
		},
		"a cut second record": {args: "list", text: top + rest + another(top), want: "cut off", exit: 1},
		"a cut node":          {args: "nodes", text: "Hi,\n" + node + "   State=IDLE", want: "cut off", exit: 1},
		"a stray line": {
			args: "list --csv", text: top + "Last login from n3\n" + rest + another(top) + rest,
			want: "1 other line", unwanted: "?",
		},
		"a damaged row of sinfo": {
			args: "nodes", text: sinfo + "gpu       @@ ##   12:00:00      1    mix g1\n" + idle,
			want: "could not be read", exit: 1,
		},
		"words after a row of sinfo": {
			args: "nodes", text: sinfo + "gpu          up   12:00:00      1  down* g1 is the one\n" + idle,
			want: "could not be read", exit: 1,
		},
		"a quoted sentence": {
			args: "why", text: "It says `Nodes required for job are DOWN, DRAINED or reserved`.\n",
			want: "down or reserved; run", exit: 1,
		},
		"a cut row of sinfo": {
			args: "nodes", text: sinfo + idle + "gpu          up   12:00:00      6\n",
			want: "could not be read", exit: 1,
		},
		"a record after words": {
			args: "why", text: "Description: it hangs " + strings.Join(strings.Fields(top+rest), " ") + "\n",
			want: "7 fold (erin",
		},
		"a quoted reason": {
			args: "why", text: "It says (ReqNodeNotAvail, UnavailableNodes:n1) all day.\n",
			want: "down or reserved; run, or ask the sender for, scontrol show job ID", exit: 1,
		},
		"a node's quoted reason": {
			args: "why", text: "We see Reason=Not responding [slurm@2026-03-02T10:00:00] again.\n",
			want: "sinfo -R", exit: 1,
		},
		"a node beside a log": {
			args: "why",
			text: "Kill task failed root 2026-03-02T10:00:00 n1\n\n$ cat log\n" +
				"mkdir: cannot create directory '/opt/x': Permission denied\n",
			want: "Node n1 is out of service: Kill task failed",
		},
		"too few nodes": {
			args: "why",
			text: "sbatch: error: Batch job submission failed: Requested node configuration is not available\n\n" +
				"#!/bin/bash\n#SBATCH -p cpu\n#SBATCH -N 3\nsrun a\n\n$ sinfo\n" + sinfo + idle,
			want: "it needs 3 nodes, and the message lists 2",
		},
		"a failed step": {
			args: "why", text: "JobID|State|ExitCode\n7|COMPLETED|0:0\n7.0|COMPLETED|0:0\n7.1|FAILED|1:0\n",
			want: "it ended with 0, but step 1 failed",
		},
		"a step without its job": {
			args: "why", text: "JobID|State|ExitCode\n6.batch|OUT_OF_MEMORY|0:125\n7|COMPLETED|0:0\n",
			want: `1 step without the row of the job, starting with "6.batch OUT_OF_MEMORY"`,
		},
		"a job that was requeued": {
			args: "why", text: "JobID|State|ExitCode\n7|NODE_FAIL|1:0\n7|RUNNING|0:0\n",
			want: "leaves out 1 earlier row (7 NODE_FAIL)", unwanted: "Submit it again",
		},
		"an error in the log of a completed job": {
			args: "why",
			text: "$ sacct -P\nJobID|State|ExitCode\n7|COMPLETED|0:0\n$ cat slurm-7.out\n" +
				"slurmstepd: error: *** STEP 7.0 ON n1 CANCELLED AT 2026-03-02T10:00:00 DUE TO TASK FAILURE ***\n",
			want: "It names job 7, which is listed as completed",
		},
		"a task's log under a name of the sender's": {
			args: "why",
			text: "$ sacct -P\nJobID|State|ExitCode\n7_1|FAILED|1:0\n7_2|COMPLETED|0:0\n$ cat fold-7_1.out\n" +
				"/var/spool/job00009/slurm_script: line 4: gmx: command not found\n",
			want: "gmx is not on the job's PATH", unwanted: "does not list",
		},
		"steps are no nodes": {
			args: "nodes", text: "STEPID NAME PARTITION USER TIME NODELIST\n7.0 fold cpu erin 1:00 n1\n",
			want: "it lists steps", exit: 1,
		},
		"jobs without ids are no nodes": {
			args: "nodes", text: "USER PARTITION ST NODELIST\nerin cpu R n1\n",
			want: "no column of job ids", exit: 1,
		},
		"a reservation is no outage": {
			args: "why",
			text: "RESV_NAME STATE START_TIME END_TIME DURATION NODELIST\n" +
				"maint INACTIVE 2026-03-02T08:00:00 2026-03-02T18:00:00 10:00:00 n[1-2]\n",
			want: "it lists reservations", unwanted: "out of service", exit: 1,
		},
		"priorities are no jobs": {
			args: "list",
			text: squeue + row + "PD       0:00      1 (Priority)\n$ sprio\n" +
				"JOBID PARTITION PRIORITY SITE AGE FAIRSHARE\n72 cpu 20 0 5 15\n",
			want: "not read: sprio", unwanted: "unknown",
		},
		"nodes without states": {
			args: "why", text: "PARTITION AVAIL TIMELIMIT NODES(A/I/O/T) NODELIST\ncpu up 1:00 0/0/2/2 n[1-2]\n",
			want: "does not show whether its nodes are in service", unwanted: "No node is out",
		},
		"short rows beside nodes": {
			args: "why", text: "$ squeue -h -o '%i %t %r'\n71 PD Priority\n$ sinfo\n" + sinfo + idle,
			want: "not read: rows of squeue or sacct",
		},
		"one refusal in a logger's lines": {
			args: "why",
			text: "10:00 ERROR: sbatch: error: QOSMinGRES\n10:00 ERROR: giving up on fold\n" +
				"10:00 ERROR: sbatch: error: Batch job submission failed: Job violates accounting/QOS policy " +
				"(job submit limit, user's size and/or time limits)\n",
			want: "too few GPUs", unwanted: "did not say which limit",
		},
		"a refusal, and then a job": {
			args: "why",
			text: "$ sbatch a\nsbatch: error: Batch job submission failed: Invalid qos specification\n" +
				"$ sbatch b\nSubmitted batch job 77\n",
			want: "does not settle what became of job 77",
		},
		"srun waits": {
			args: "why",
			text: "srun: Required node not available (down, drained or reserved)\n" +
				"srun: job 77 queued and waiting for resources\n",
			want: "Submitted, but may not start", unwanted: "srun failed",
		},
		"a script longer than sinfo allows": {
			args: "why", text: "#!/bin/bash\n#SBATCH -p cpu\n#SBATCH -t 3-0\nsrun a\n\n$ sinfo\n" + sinfo + idle,
			want: "may not start: it asks for 3d, and queue cpu allows 2d",
		},
		"a script within what sinfo allows": {
			args: "why", text: "#!/bin/bash\n#SBATCH -p cpu\n#SBATCH -t 2-0\nsrun a\n\n$ sinfo\n" + sinfo + idle,
			want: "show no fault",
		},
		"a script that may be cut to what sinfo allows": {
			args: "why", text: "#!/bin/bash\n#SBATCH -p cpu -t 3-0 --time-min=60\nsrun a\n\n$ sinfo\n" + sinfo + idle,
			want: "show no fault",
		},
		"srun waited, and then started": {
			args: "why",
			text: "srun: job 77 queued and waiting for resources\nsrun: job 77 has been allocated resources\n",
			want: "job 77 started", exit: 1,
		},
		"a silent controller": {
			args: "why", text: "Hi,\nslurm_load_jobs error: Unable to contact slurm controller (connect failure)\n",
			want: "controller did not answer", exit: 1,
		},
		"a forgotten job": {
			args: "why", text: "Hi,\nslurm_load_jobs error: Invalid job id specified\n", want: "sacct -j ID", exit: 1,
		},
		"only that it waits": {
			args: "why", text: "All I get is srun: job 77 queued and waiting for resources and no shell.\n",
			want: "scontrol show job 77", exit: 1,
		},
		"an empty queue": {args: "why", text: squeue + "Where is my job?\n", want: "lists no job", exit: 2},
		"idle nodes of a partition that is down": {
			args: "why", text: sinfo + strings.Replace(idle, "  up", "down", 1), want: "lists queue cpu as down",
		},
		"an unknown error of a completed job": {
			args: "why",
			text: "$ sacct -P\nJobID|State|ExitCode\n7|COMPLETED|0:0\n$ cat slurm-7.out\nERROR: the grid has a gap\n",
			want: "the grid has a gap",
		},
		"a remark that starts with a number, under squeue": {
			args: "list -a", text: squeue + row + "PD       0:00      1 (Priority)\n25 more\n",
			want: `could not be read, starting with "25 more"`, unwanted: "unknown", exit: 1,
		},
		"a remark that has a state, under sacct": {
			args: "list -a",
			text: "JobID           JobName      State ExitCode\n------------ ---------- ---------- --------\n" +
				"7                  fold     FAILED      1:0\n200 jobs pending\n",
			want: `could not be read, starting with "200 jobs pending"`, unwanted: "pending jobs", exit: 1,
		},
		"the words for nodes": {
			args: "why",
			text: sinfo + "a up 1:00 1 drain n1\na up 1:00 1 drng n2\na up 1:00 1 maint n3\na up 1:00 1 resv n4\n",
			want: "1 drained, 1 draining, 1 in maintenance, 1 reserved",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command := exec.CommandContext(t.Context(), "hpcq", strings.Fields(c.args+" --from -")...)
			command.Env = append(os.Environ(), "XDG_CONFIG_HOME="+t.TempDir())
			command.Stdin = strings.NewReader(c.text)
			output, _ := command.CombinedOutput()
			said := strings.Join(strings.Fields(string(output)), " ")
			isRight := strings.Contains(said, c.want) && (c.unwanted == "" || !strings.Contains(said, c.unwanted))
			if exit := command.ProcessState.ExitCode(); exit != c.exit || !isRight {
				t.Errorf("exit %d: want %d, %q and not %q in:\n%s", exit, c.exit, c.want, c.unwanted, output)
			}
		})
	}
}
