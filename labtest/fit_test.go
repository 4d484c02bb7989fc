//go:build lab

package labtest

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

// Each script ends by making a file, so that a job which was launched can be told from one that was not.
var fitScripts = map[string][]string{
	"slurm": {
		"#SBATCH --ti 1",
		"#SBATCH --tim=1",
		"#SBATCH --part=cpu --time 1:00 -J 'a b' # a comment",
		"#SBATCH -t 3-0",
		"#SBATCH -t 3-0\n#SBATCH -t 1",
		"true\n#SBATCH -t 3-0",
		"#SBACTH -t 3-0",
		"#SBATCH --tiem=1",
		"#SBATCH \u2013time=1",
		"#SBATCH -c 4096",
		"#SBATCH -p none",
		"#SBATCH -A none",
		"#SBATCH --mail-type=sometimes",
		"#SBATCH --array=1-100000000",
		"#SBATCH --array=1-2",
		"#SBATCH -o logs/%j.out",
		"#SBATCH -o none/%j.out",
		"#SBATCH -o logs",
		"#SBATCH -e $HOME/e",
		"#SBATCH -i none",
		"#SBATCH -i absent",
		"#SBATCH -t 1\r",
		"#SBATCH hetjob\n#SBATCH -c 4096",
		"cat <<EOF\n#SBATCH -t 3-0\nEOF",
	},
	"gridengine": {
		"#$ -l h_rt=0:1:0 -N a # a comment",
		"#$ -l h_rt=1:30",
		"#$ -l h_vmem=4GB",
		"#$ -l h_vmem=4000",
		"#$ -l none=1",
		"#$ -cdw",
		"# $ -q none",
		"true\n#$ -q none",
		"#$ -pe none 2",
		"#$ -P none",
		"#$ -t 0-1",
		"#$ -t 1-2",
		"#$ -o logs",
		"#$ -o none/o",
		"#$ -j y -e none/e",
		"#$ -o ${HOME}/o",
		"#$ -wd logs",
		"#$ -S /bin/none",
	},
}

var fitHeaders = map[string]string{"slurm": "#SBATCH --mem=50M -t 1", "gridengine": "#$ -cwd"}

func TestFitOfAScriptIsWhatTheSchedulerThenDoes(t *testing.T) {
	for scheduler, bodies := range fitScripts {
		for _, body := range bodies {
			t.Run(scheduler+" "+body, func(t *testing.T) {
				bob, folder := as(t, "bob"), scratch(t)
				text := "#!/bin/sh\n" + fitHeaders[scheduler] + "\n" + body + "\n: >" + folder + "/ran\n"
				must(t, os.WriteFile(folder+"/job.sh", []byte(text), 0o644))
				bob.sh(`mkdir "$1/logs"`, folder)
				fit := bob.hpcq("fit", "--scheduler", scheduler, "--json", "--dir", folder, folder+"/job.sh")
				var answer struct {
					Queues []struct{ Fits, Outlook string }
				}
				must(t, json.Unmarshal([]byte(fit.stdout), &answer))
				if _, err := os.Stat(folder + "/ran"); err == nil || len(answer.Queues) != 1 {
					t.Fatalf("fit ran the script, or gave no answer:\n%s%s", fit.stdout, fit.stderr)
				}
				wantOutlook, wantExit := "stuck", 1
				if bob.launches(scheduler, folder) {
					wantOutlook, wantExit = "starts", 0
				}
				if answer.Queues[0].Outlook != wantOutlook || fit.exit != wantExit {
					t.Errorf("want %s, and got exit %d with:\n%s", wantOutlook, fit.exit, fit.stdout)
				}
			})
		}
	}
}

// launches submits the folder's script, and waits until its job has run or plainly will not.
func (a account) launches(scheduler, folder string) bool {
	submit, cancel := "sbatch --parsable", "scancel"
	if scheduler == "gridengine" {
		submit, cancel = "qsub -terse", "qdel"
	}
	submitted := a.run("sh", "-c", `cd "$0" && `+submit+" job.sh", folder)
	if submitted.exit != 0 {
		return false
	}
	id, _, _ := strings.Cut(strings.TrimSpace(submitted.stdout), ".")
	defer a.run(cancel, id)
	queued := job{owner: a, scheduler: scheduler, id: id}
	eventually(a.t, "job "+id+" has ended or is stuck", func() bool {
		if scheduler == "slurm" && strings.Contains(a.sh(`squeue -h -j "$1" -o %r || true`, id), "Partition") {
			return true
		}
		states := queued.states()
		return states == "" || states == "Eqw"
	})
	_, err := os.Stat(folder + "/ran")
	return err == nil
}

func TestFitChecksAScriptsFoldersThroughSSH(t *testing.T) {
	root, folder := as(t, "root"), scratch(t)
	fit := func(output string, args ...string) result {
		must(t, os.WriteFile(folder+"/job.sh", []byte("#!/bin/sh\n#SBATCH -o "+output+"\n"), 0o644))
		return root.hpcq(append([]string{"fit", "-F", labConfig, "-H", "lab", folder + "/job.sh"}, args...)...)
	}
	fit(folder+"/out").exits(0, "in queue cpu")
	fit(folder+"/logs/out").exits(1, "job.sh:2: error", "mkdir -p "+folder+"/logs on lab")
	fit("/etc/out").exits(1, "/etc is closed to alice")
	fit("none/out").exits(0, "unknown", "--dir")
	fit("none/out", "--dir", folder).exits(1, folder+"/none does not exist")
}
