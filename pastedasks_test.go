package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestWhySaysTheRightThingOfAMessageOnce(t *testing.T) {
	const (
		asks    = "Ask the sender for the output of: "
		squeue  = "JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n"
		twoEnds = "First:\n\nfailed       37 : qmaster enforced h_rt, h_cpu, or h_vmem limit\n\nBut then:\n\n" +
			"failed       100 : assumedly after job\nexit_status  140\n"
		disagree = "since nothing shows which is the later"
	)
	pbsRow := func(id, state string) string {
		return "Look:\n\n" + id + "   fold    erin    00:00:00 " + state + " workq\n"
	}
	for name, c := range map[string]struct{ message, command, want string }{
		"a PBS job":         {pbsRow("41.head", "Q"), "why", asks + "qstat -f 41\n"},
		"a PBS array":       {pbsRow("41[].hea", "Q"), "why", asks + "qstat -f '41[]'\n"},
		"a PBS task":        {pbsRow("41[3].head", "Q"), "why", asks + "qstat -f '41[3]'\n"},
		"an ended PBS task": {pbsRow("41[3].head", "X"), "why", asks + "qstat -xf '41[3]'\n"},
		"a Torque task":     {pbsRow("41[3].head", "C"), "why", asks + "tracejob -n 7 '41[3]'\n"},
		"state C":           {pbsRow("41.head", "C"), "why", "Torque: C\n"},
		"a job beside a C":  {pbsRow("40.head", "C") + pbsRow("41.head", "Q"), "why 41", "Torque: Q\n"},
		"an array whose record was asked for": {
			pbsRow("41[].head", "Q") + "$ qstat -f 41\\[\\]\nqstat: cannot connect to server\n",
			"why", asks + "pbsnodes -av\n",
		},
		"a Slurm array": {
			"Look:\n\n" + squeue + "41_[1-9%2] debug fold erin PD 0:00 1 (Priority)\n",
			"why", asks + "scontrol show job 41\n",
		},
		"a Grid Engine array": {
			"Look:\n\n     41 0.50500 fold       erin         qw    03/02/2026 10:00:00                    1 1-9:1\n",
			"why", asks + "qstat -j 41\n",
		},
		"checkjob of a task": {
			pbsRow("40.head", "Q") + "\nchecking job 41[3]\n\nState: Idle\n", "why", "qstat -f '41[3]'",
		},
		"a node that starts up": {
			"$ pbsnodes -a\nn2\n     Mom = n2\n     state = initializing\n", "why", "1 node: 1 initializing.",
		},
		"no state": {
			"Look:\n\njob_number:                 41\nexec_file:                  job_scripts/41\n" +
				"owner:                      erin\n",
			"why", "Unknown: nothing shows what state it is in\n",
		},
		"a disagreement":           {twoEnds, "why", disagree},
		"a disagreement in a list": {twoEnds, "list -a", disagree},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command := exec.CommandContext(t.Context(), "hpcq", strings.Fields(c.command+" --from -")...)
			command.Env = append(os.Environ(), "XDG_CONFIG_HOME="+t.TempDir())
			command.Stdin = strings.NewReader(c.message)
			output, err := command.CombinedOutput()
			if strings.Count(string(output), c.want) != 1 {
				t.Errorf("want %q once in (%v):\n%s", c.want, err, output)
			}
		})
	}
}
