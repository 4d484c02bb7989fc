package script_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"hpcq/parse/gridengine"
	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/parse/script"
	"hpcq/parse/slurm"
)

var readers = map[string]func(script.Submission) script.Job{
	"slurm": slurm.ReadScript, "ge": gridengine.ReadScript, "pbs": pbs.ReadScript, "torque": pbs.ReadTorqueScript,
}

var noon = time.Date(2027, 3, 10, 12, 0, 0, 0, time.UTC)

// submitted puts a #! line above the body, so that the body starts on line 2.
func submitted(body string) script.Submission {
	return script.Submission{
		Text: "#!/bin/bash\n" + body + "\n", FileName: "job.sh", User: "ann", Home: "/home/ann", Now: noon,
	}
}

// told reads "2 error directive: words. Next.", a finding on each line.
func told(findings script.Findings) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%d %s %s: %s. %s", f.Line, f.Severity, f.Flaw, f.Words, f.Next))
	}
	return strings.Join(lines, "\n")
}

func TestEachMistakeIsToldOnceWithItsLine(t *testing.T) {
	for _, c := range []struct{ reader, body, starts, has string }{
		{"slurm", "#SBACTH -t 5", "2 warning ignored", `"#SBACTH". Start it with #SBATCH`},
		{"slurm", "# SBATCH --time=5", "2 warning ignored", `"# SBATCH"`},
		{"slurm", "  #SBATCH --time=5", "2 warning ignored", "first column"},
		{"slurm", "#sbatch -p gpu", "2 warning ignored", `"#sbatch"`},
		{"slurm", "SBATCH -p gpu", "2 warning ignored", `"SBATCH"`},
		{"slurm", "set -e\n#SBATCH -t 5\n#SBATCH -c 2", "3 warning ignored",
			"and 1 more, below the first command on line 2"},
		{"slurm", "cat <<E\nit's\nE\n#SBATCH -t 5", "5 warning ignored", "above line 2"},
		{"slurm", "#SBATCH --tiem=5", "2 error directive", "Write --time."},
		{"slurm", "#SBATCH --workdir /tmp", "2 error directive", "Write --chdir."},
		{"slurm", "#SBATCH --cpus=2", "2 error directive", "--cpus-per-gpu, --cpus-per-task"},
		{"slurm", "#SBATCH \u2013time 5", "2 error directive", "typographic dash. Type it again, as --time."},
		{"slurm", "#SBATCH -\u2013mem=1G", "2 error directive", "as --mem."},
		{"slurm", "#SBATCH\u00a0--time=5", "2 error directive", "typographic space"},
		{"slurm", "#SBATCH -mem=4G", "2 error directive", "takes it for -m. Write --mem."},
		{"slurm", "#SBATCH -output=x", "2 warning ignored", "Write --output."},
		{"slurm", "#SBATCH --mail-type=BEGIN, END", "2 error directive", `"END" is neither`},
		{"slurm", "#SBATCH --time = 5", "2 error directive", "spaces around"},
		{"slurm", "#SBATCH --mem=1.5G", "2 error directive", "whole number"},
		{"slurm", "#SBATCH -t 4h", "2 error directive", "--time=4h is not valid"},
		{"slurm", "#SBATCH -c $N", "2 error directive", "no shell expands $N"},
		{"slurm", "#SBATCH -J", "2 error directive", "-J has no value"},
		{"slurm", "#SBATCH -J\n#SBATCH --time=5", "2 warning ignored", "the start of line 3"},
		{"slurm", `#SBATCH -J "a`, "2 error directive", "never closed"},
		{"slurm", "#SBATCH --mem=1G\n#SBATCH --mem-per-cpu=1G", "3 error directive", "Keep one"},
		{"slurm", "#SBATCH --mem=64", "2 warning no_unit", "64 megabytes. Write 64G"},
		{"slurm", "#SBATCH -o ${SCRATCH}/x", "2 warning not_expanded", "${SCRATCH}"},
		{"slurm", "#SBATCH -e ~/x", "2 warning not_expanded", "~ is taken"},
		{"slurm", "#SBATCH -o logs/", "2 error path", "logs/%j.out"},
		{"slurm", "#SBATCH -t 5\r\ntrue\r", "2 error line_ends", "dos2unix"},
		{"slurm", "#$ -cwd", "2 warning other_scheduler", "is for Grid Engine"},
		{"slurm", "#SBATCH -t 5\n#PBS -q x", "3 warning other_scheduler", "translates"},
		{"slurm", "#SBATCH --output=", "2 error path", "--output is empty"},
		{"slurm", "#SBATCH --error=", "2 error path", "--error is empty"},
		{"slurm", "#SBATCH -n 2 \\\n  --mem=1G", "3 warning ignored", "backslash does not continue"},
		{"slurm", "#SBATCH -n 2 \\\n#  --mem=1G", "3 warning ignored", "backslash does not continue"},
		{"slurm", "\u00a0\n#SBATCH -t 5", "3 warning ignored", "typographic space from line 2"},
		{"ge", "true\n#$HOME/bin/tool in", "3 error directive", "as in # $HOME."},
		{"ge", "#${TOOL} -v", "2 error directive", "as in # ${TOOL}."},
		{"ge", "# $ -cwd", "2 warning ignored", `"# $"`},
		{"ge", "#$ -cdw", "2 error directive", "Write -cwd."},
		{"ge", "#$ --cwd", "2 error directive", "Write -cwd."},
		{"ge", "#$ -lh_rt=5", "2 error directive", "Write -l h_rt=5."},
		{"ge", "#$ -l h_rt=5, h_vmem=4G", "2 error directive", "neither an option"},
		{"ge", "#$ -l h_rt=1:30", "2 error directive", "hours:minutes:seconds"},
		{"ge", "#$ -l h_vmem=4GB", "2 error directive", "such as 4G"},
		{"ge", "#$ -l h_vmem=4000", "2 warning no_unit", "4000 bytes"},
		{"ge", "#$ -l mem_free=4", "2 warning no_unit", "4 bytes"},
		{"ge", "#$ -t 0-3", "2 error directive", "starts at 1"},
		{"ge", "#$ -N 1st", "2 error directive", "no digit first"},
		{"ge", "#$ -o ${HOME}/x", "2 warning not_expanded", "Grid Engine has $HOME"},
		{"ge", "cat <<E\n#$ -N inner\nE", "3 warning ignored", "here-document"},
		{"ge", "#SBATCH -t 5", "2 warning other_scheduler", "is for Slurm"},
		{"pbs", "#PSB -q short", "2 warning ignored", `"#PSB"`},
		{"pbs", "#PBS -N a # its name", "2 error directive", "comment"},
		{"pbs", "#PBS -t 1-3", "2 error directive", "Write -J."},
		{"pbs", "#PBS -J 1-1", "2 error directive", "one range"},
		{"pbs", "#PBS -l waltime=1:00:00", "2 error directive", "Write walltime."},
		{"pbs", "#PBS -l walltime=1:00:00:00", "2 error directive", "hours:minutes:seconds"},
		{"pbs", "#PBS -l walltime=60\n#PBS -l walltime=90", "3 warning ignored", "keeps that of line 2"},
		{"pbs", "#PBS -l select=1\n#PBS -l mem=1gb", "3 error directive", "beside -l select"},
		{"pbs", "#PBS -l select=1:walltime=100", "2 error directive", "for the whole job"},
		{"pbs", "#PBS -l place=pack", "2 error directive", "without -l select"},
		{"pbs", "#PBS -l select=1:mem=16", "2 warning no_unit", "16 bytes. Write 16gb"},
		{"pbs", "#PBS -o $PBS_JOBID.log", "2 warning not_expanded", "$PBS_JOBID"},
		{"pbs", "cd\n#PBS -q short", "3 warning ignored", "below the first command"},
	} {
		got := told(readers[c.reader](submitted(c.body)).Findings)
		if !strings.HasPrefix(got, c.starts+":") || !strings.Contains(got, c.has) || strings.Contains(got, "\n") {
			t.Errorf("%s %q: got %q, want %q with %q", c.reader, c.body, got, c.starts, c.has)
		}
	}
}

func TestHowAScriptWasSavedIsChecked(t *testing.T) {
	for _, c := range []struct{ reader, text, want string }{
		{"slurm", "#SBATCH -t 5\n", "1 error interpreter"},
		{"slurm", "\n#!/bin/sh\n", "1 error interpreter"},
		{"slurm", "\ufeff#!/bin/sh\n", "1 error encoding"},
		{"slurm", "\xff\xfe#\x00!\x00", "1 error encoding"},
		{"slurm", "#!/bin/sh\r#SBATCH -t 5\r", "1 error line_ends"},
		{"slurm", "#!\ntrue\n", "1 error interpreter"},
		{"slurm", "#!/bin/bash\u00a0\n", "1 error interpreter"},
		{"slurm", "#!/usr/bin/env bash -l\n", "1 error interpreter"},
		{"slurm", "#!/bin/bash -euo pipefail\n", "1 error interpreter"},
		{"slurm", "#! /bin/sh -e -u\n", "1 error interpreter"},
		{"slurm", "#!/bin/bash #mine\n", "1 error interpreter"},
		{"slurm", "#!/bin/bash -l  \n", ""},
		{"slurm", "#!/usr/bin/env -S bash -l\n", ""},
		{"slurm", "#!/usr/bin/perl -w -T\n", ""},
		{"ge", "\ufeff#!/bin/sh\n#$ -cwd\n", "1 warning encoding"},
		{"pbs", "#!/bin/sh\r\n#PBS -q short\r\n", "1 error line_ends"},
		{"pbs", "#PBS -q short\n", ""},
	} {
		got := told(readers[c.reader](script.Submission{Text: c.text}).Findings)
		if start, _, _ := strings.Cut(got, ":"); start != c.want || strings.Contains(got, "\n") {
			t.Errorf("%s %q: got %q, want %q", c.reader, c.text, got, c.want)
		}
	}
}

func TestHealthyScriptsRaiseNoAlarm(t *testing.T) {
	for reader, bodies := range map[string][]string{
		"slurm": {
			"##SBATCH -t 5\n###SBATCH --tiem\n#xSBATCH -t 5\n#!SBATCH -t 5\n# #SBATCH -t 5\n#SBATCH",
			"# SBATCH options follow\n# SBATCH -- settings\n# sbatch --array=1-3 job.sh\n" +
				"# sbatch -p gpu job.sh\n# bash -x",
			"#SBATCH -t 5   # don't \u2013 ever \u2013 raise $THIS\n#SBATCH --mem=4000\n#SBATCH --comment='$5 # x'",
			"cat >next.sh <<-'EOF'\n\t#!/bin/sh\n#SBATCH -t 5\n# SBATCH -c 2\n#$ -cwd\n\tEOF\nsbatch -p gpu next.sh",
			"echo \"#!/bin/sh\n#SBATCH -t 5\n\" | sbatch\ngrep x <<< y",
			"#SBATCH -t 5\n#$ -l h_rt=300",
			"#SBATCH --ignore-pbs\n#PBS -q short",
			"#SBATCH --mem=0 --exclusive --mail-type=END,FAIL -HQ",
		},
		"ge": {
			"##$ -pe smp 4\n# $ qsub -cwd job.sh\n#$########\n#$ -l h_rt=::30,h_vmem=1.5G # a comment",
			"module load x\n#$ -cwd -j y -o logs/$JOB_NAME.$JOB_ID.$TASK_ID -e ~/e -binding pe linear:1",
		},
		"pbs": {
			"##PBS -q x\n  #PBS -lwalltime=0:90:00 -Vz\n#PBS -l select=2:ncpus=4:mem=8G+1,\\\nplace=scatter:excl",
			"qsub <<EOF\n#PBS -q short\nEOF",
		},
		"torque": {"#PBS -l nodes=2:ppn=4:bigmem,walltime=1:00:00:00 # a day\n#PBS -t 1-3,7 -o $PBS_JOBID.log"},
	} {
		for _, body := range bodies {
			if got := told(readers[reader](submitted(body)).Findings); got != "" {
				t.Errorf("%s %q: %s", reader, body, got)
			}
		}
	}
}

// asked reads "q=gpu t=1h0m0s CPU=4 node=1-2", with " | " between components.
func asked(job script.Job) string {
	var parts []string
	for _, part := range job.Parts {
		ask := part.Ask
		words := []string{"q=" + strings.Join(ask.Queues, ","), "A=" + ask.Account, "qos=" + ask.QOS}
		if ask.Time > 0 {
			words = append(words, "t="+model.Clock(ask.Time))
		}
		for _, resource := range []model.Resource{model.CPUs, model.Memory, model.GPUs, "a100 GPU", "matlab licence"} {
			if total := ask.Total(resource); total > 0 {
				words = append(words, resource.Amount(total))
			}
		}
		if ask.FewestNodes() > 1 {
			words = append(words, model.Plural(ask.FewestNodes(), "node"))
		}
		words = append(words, "unread="+strings.Join(ask.Unread, ","))
		isEmpty := func(word string) bool { return strings.HasSuffix(word, "=") }
		parts = append(parts, strings.Join(slices.DeleteFunc(words, isEmpty), ", "))
	}
	return strings.Join(parts, " | ")
}

func TestDirectivesAreReadAsTheSubmitCommandReadsThem(t *testing.T) {
	for _, c := range []struct{ reader, body, want string }{
		{"slurm", "", "1 CPU"},
		{"slurm", "#SBATCH -pgpu --acco 'Bio' -q high -t 1-2\n#SBATCH --part=a,b",
			"q=a,b, A=bio, qos=high, t=26:00:00, 1 CPU"},
		{"slurm", "#SBATCH -t 1:30 # -p gpu\ntrue\n#SBATCH -c 4", "t=00:02:00, 1 CPU"},
		{"slurm", "#SBATCH -N 2 --tasks-per-node=3 -c 2 --mem=4GB", "12 CPUs, 8G of memory, 2 nodes"},
		{"slurm", "#SBATCH -N 4 -n 2 --mem-per-cpu=1G", "2 CPUs, 2G of memory, 2 nodes"},
		{"slurm", "#SBATCH -w c[01-03]", "3 CPUs, 3 nodes"},
		{"slurm", "#SBATCH -n 2 --tres-per-task=cpu=3,gres/gpu=1", "6 CPUs, 2 GPUs"},
		{"slurm", "#SBATCH -n 64 -O", "1 CPU"},
		{"slurm", "#SBATCH --gres=gpu:a100:2 -L matlab", "1 CPU, 2 GPUs, 2 a100 GPUs, 1 matlab licence"},
		{"slurm", "#SBATCH -G 4 --gpus-per-task=2 --cpus-per-gpu=3 --mem-per-gpu=1G", "12 CPUs, 4G of memory, 4 GPUs"},
		{"slurm", "#SBATCH -G 4 --gpus-per-node=2", "2 CPUs, 4 GPUs, 2 nodes"},
		{"slurm", "#SBATCH -A a -t 5 -p x -c 2\n#SBATCH hetjob\n#SBATCH -n 3",
			"q=x, A=a, t=00:05:00, 2 CPUs | A=a, t=00:05:00, 3 CPUs"},
		{"slurm", "#SBATCH --bb=x --x11 -M far", "1 CPU, unread=--bb=x,--clusters=far,--x11"},
		{"ge", "#$ -q a -P bio\ntrue\n#$ -q b -l h_rt=60 -l h_rt=2::", "q=a,b, A=bio, t=02:00:00, 1 CPU"},
		{"ge", "#$ -pe smp 4-8 -l h_vmem=2G", "4 CPUs, 8G of memory"},
		{"ge", "#$ -soft -l h_rt=5 -q a\n#$ -l gpu=1", "1 CPU, 1 GPU"},
		{"ge", "#$ -q a -l h_rt=5\n#$ -clear -ar 3", "1 CPU, unread=-ar"},
		{"pbs", "#PBS -q a -l walltime=90:00\n#PBS -q b -l walltime=5", "q=b, t=01:30:00"},
		{"pbs", "#PBS -l select=2:ncpus=4:mem=1gb+ncpus=1:ngpus=1", "9 CPUs, 2G of memory, 1 GPU"},
		{"pbs", "#PBS -W stagein=a@b:c,group_list=x", "unread=-W stagein"},
		{"pbs", "#PBS -v A=1,B", "unread=-v B, which is not set now"},
		{"torque", "#PBS -l walltime=5,nodes=2:ppn=4\n#PBS -l walltime=60", "t=00:01:00, 8 CPUs, 2 nodes"},
	} {
		if got := asked(readers[c.reader](submitted(c.body))); got != c.want {
			t.Errorf("%s %q: got %q, want %q", c.reader, c.body, got, c.want)
		}
	}
}

func TestFlagsWinOverTheScript(t *testing.T) {
	larger := model.Amendment{CPUs: 8, Memory: 16 * model.GiB, GPUs: model.Some(2), Time: time.Hour, Queue: "b"}
	const sizes = "q=b, t=01:00:00, 8 CPUs, 16G of memory, 2 GPUs"
	for _, c := range []struct{ reader, body, want string }{
		{"slurm", "#SBATCH -p a -t 5 -c 2 --mem-per-cpu=1G -G a100:1", sizes + ", 2 a100 GPUs"},
		{"slurm", "#SBATCH -n 64", sizes},
		{"slurm", "#SBATCH -N 2 --mem=1G", sizes + ", 2 nodes"},
		{"ge", "#$ -q a -pe smp 2 -l h_vmem=1G,h_rt=5,gpu=1", sizes},
		{"pbs", "#PBS -q a -l select=2:ncpus=1:mem=1gb,walltime=5", sizes},
		{"pbs", "#PBS -l ncpus=1,mem=1gb", sizes},
		{"torque", "#PBS -l nodes=2:ppn=1,pmem=1gb", sizes + ", 2 nodes"},
	} {
		submission := submitted(c.body)
		submission.Wish.Amendment = larger
		if got := asked(readers[c.reader](submission)); got != c.want {
			t.Errorf("%s %q: got %q, want %q", c.reader, c.body, got, c.want)
		}
	}
}

func TestTheEnvironmentWinsAndDefaultsLose(t *testing.T) {
	submission := submitted("#SBATCH -A a -p x --mem-per-cpu=1G\n#$ -l h_rt=60")
	submission.Env = map[string]string{"SBATCH_ACCOUNT": "b", "SBATCH_MEM_PER_NODE": "2G"}
	submission.Defaults = "# a comment\n-l h_rt=5,h_vmem=1G\n-P bio\n"
	for reader, want := range map[string]string{
		"slurm": "q=x, A=b, 1 CPU, 2G of memory",
		"ge":    "A=bio, t=00:01:00, 1 CPU, 1G of memory",
	} {
		if got := asked(readers[reader](submission)); got != want {
			t.Errorf("%s: got %q, want %q", reader, got, want)
		}
	}
}

func TestFilesAreWhereTheSchedulerPutsThem(t *testing.T) {
	uses := map[script.Use]string{script.Writes: "write", script.Reads: "read", script.Enters: "enter",
		script.Runs: "run"}
	for _, c := range []struct{ reader, body, want string }{
		{"slurm", "#SBATCH -D w -J j -a 3-5 -o %u/%x/%2a/%j", "enter w, write w/ann/j/03/%j, run /bin/bash"},
		{"slurm", "#SBATCH -e /l/n-%N/e -i in", "write slurm-%j.out, enter /l/, read in, run /bin/bash"},
		{"ge", "#$ -o l/$JOB_NAME -e $HOME/e", "write /home/ann/l/job.sh, write /home/ann/e"},
		{"ge", "#$ -cwd -j y -o l/ -e none/e -S /bin/zsh", "write l/, run /bin/zsh"},
		{"pbs", "#PBS -j oe -o l/o -e none/e", "write l/o, run /bin/bash"},
		{"torque", "#PBS -d /w -o $PBS_JOBID/o -e far:/e", "enter /w/, enter /w, run /bin/bash"},
	} {
		var files []string
		for _, file := range readers[c.reader](submitted(c.body)).Files {
			files = append(files, uses[file.Use]+" "+file.Path)
		}
		if got := strings.Join(files, ", "); got != c.want {
			t.Errorf("%s %q: got %q, want %q", c.reader, c.body, got, c.want)
		}
	}
}

func TestAPathThatStartsInTheHomeUnaskedSuggestsCwd(t *testing.T) {
	for body, want := range map[string]bool{
		"#$ -o logs/o": true, "#$ -cwd -o logs/o": false, "#$ -o ~/logs/o": false, "#$ -o /logs/o": false, "": false,
	} {
		origin := gridengine.ReadScript(submitted(body)).Files[0].Origin
		if strings.Contains(origin, "-cwd") != want {
			t.Errorf("%q: got %q", body, origin)
		}
	}
}

func TestAPriorityThatOnlyOperatorsMayGiveIsNotJudged(t *testing.T) {
	for body, want := range map[string]int{"#$ -p 100": 1, "#$ -p 0": 0, "#$ -p -100": 0} {
		if unread := gridengine.ReadScript(submitted(body)).Parts[0].Ask.Unread; len(unread) != want {
			t.Errorf("%q: got %q", body, unread)
		}
	}
}

func TestATrialHasNothingThatRunsReadsOrSubmits(t *testing.T) {
	for _, c := range []struct{ reader, body, want string }{
		{"slurm", "#SBATCH --wr=reboot -W --bbf f -F f --export-file=f -o x -t 5 --exclusive", "--exclusive --time=5"},
		{"ge", "#$ -w n -sync y -now y -jsv f -@ f -b n -l h_rt=5 -pe smp 2 -N a", "-l h_rt=5 -N a -pe smp 2"},
	} {
		if got := strings.Join(readers[c.reader](submitted(c.body)).Parts[0].Trial, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.reader, got, c.want)
		}
	}
}

func FuzzReadScript(f *testing.F) {
	f.Add("#!/bin/sh\n#SBATCH -N 2-4 -n8 --mem=1G -t 1-0 -C 'a&b' -o %x/%a -a 1-3 -b 12:00\n#SBATCH hetjob -G a:1\n", 0)
	f.Add("#$ -pe smp 2-4 -l h_vmem=1G,gpu=1 -wd ~/x -o $HOME/$TASK_ID -t 1-3 -a 01011200\ncat <<E\n#$ -q a\nE\n", 4)
	f.Add("\ufeff#PBS -l select=2:ncpus=1+1,\\\nwalltime=1:00 -J 1-3 -W depend=afterok:1\r\n# PBS \u2013q 'x\n", 3)
	f.Fuzz(func(t *testing.T, text string, size int) {
		size = max(0, size%1000)
		wish := model.Amendment{CPUs: size, Memory: model.Bytes(size) * model.MiB}
		lines := strings.Count(text, "\n") + strings.Count(text, "\r") + 1
		for _, name := range slices.Sorted(maps.Keys(readers)) {
			job := readers[name](script.Submission{Text: text, Now: noon, Wish: model.Wish{Amendment: wish}})
			if len(job.Parts) == 0 {
				t.Fatalf("%s: no job", name)
			}
			for _, finding := range job.Findings {
				if finding.Line < 0 || finding.Line > lines || finding.Words == "" || finding.Next == "" {
					t.Fatalf("%s: %+v", name, finding)
				}
			}
		}
	})
}
