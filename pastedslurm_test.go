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
