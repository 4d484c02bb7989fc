//go:build lab

package labtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const labScript = "../testdata/lab/lab"

var (
	labDir = cmp.Or(os.Getenv("LAB"), "/var/tmp/hpcq-lab")
	binary string
)

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "hpcq-labtest")
	if err == nil {
		binary = filepath.Join(folder, "hpcq")
		err = prepare(folder)
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(folder)
	os.Exit(code)
}

// prepare touches no scheduler unless the lab's own state is there.
func prepare(folder string) error {
	const script = `set -e
[ -f "$2/slurmctld.pid" ] || { echo "the lab is not up; as root, run $3 up"; exit 1; }
chmod 755 "$1"; CGO_ENABLED=0 go build -buildvcs=false -o "$1/hpcq" ..
for user in alice bob carol; do scancel -Q -u $user; done; qdel -u alice,bob,carol || true
for try in $(seq 300); do [ -z "$(squeue -h)$(qstat -u '*')" ] && break; sleep 0.2; done
"$3" seed
# Once alice has used more than her share, bob's job can take the GPUs before hers does, and be over.
for try in $(seq 300); do squeue -h -t R -n train | grep -q . && break; sleep 0.2; done
squeue -h -t PD -n four-gpus | grep -q . || su bob -c 'cd && sbatch -Q -J four-gpus -p gpu --gres=gpu:4 -t 30 --wrap true'
for try in $(seq 300); do
	squeue -h -o %r | grep -q NeverSatisfied && squeue -h -o %r | grep -q PerUser && [ "$(qstat -u alice | grep -c Eqw)" = 2 ] && exit
	sleep 0.2
done
exit 1`
	if out, err := exec.Command("sh", "-c", script, "prepare", folder, labDir, labScript).CombinedOutput(); err != nil {
		return fmt.Errorf("preparing the lab: %w\n%s", err, out)
	}
	return nil
}

// account runs commands as one of the lab's users.
type account struct {
	t    testing.TB
	name string
	env  []string
}

func as(t testing.TB, name string, env ...string) account { return account{t, name, env} }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (a account) command(program string, args ...string) *exec.Cmd {
	who, err := user.Lookup(a.name)
	must(a.t, err)
	uid, _ := strconv.ParseUint(who.Uid, 10, 32)
	gid, _ := strconv.ParseUint(who.Gid, 10, 32)
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.SysProcAttr = who.HomeDir, &syscall.SysProcAttr{Setsid: true, Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	cmd.Env = append([]string{"HOME=" + who.HomeDir, "USER=" + a.name, "PATH=/usr/bin:/bin", "SHELL=/bin/sh", "LANG=C.UTF-8", "TERM=xterm-256color"}, a.env...)
	return cmd
}

type result struct {
	t              testing.TB
	stdout, stderr string
	exit           int
}

func (a account) run(program string, args ...string) result {
	a.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := a.command(program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		a.t.Fatal(err)
	}
	return result{a.t, stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (a account) hpcq(args ...string) result { return a.run(binary, args...) }

// sh runs a script that must succeed, and returns what it printed.
func (a account) sh(script string, args ...string) string {
	a.t.Helper()
	return strings.TrimSpace(a.run("sh", append([]string{"-ec", script, "sh"}, args...)...).exits(0).stdout)
}

// exits checks the exit code, and that each phrase was printed.
func (r result) exits(code int, phrases ...string) result {
	r.t.Helper()
	if r.exit != code {
		r.t.Fatalf("exit %d, want %d:\n%s%s", r.exit, code, r.stdout, r.stderr)
	}
	for _, phrase := range phrases {
		if !strings.Contains(r.stdout+r.stderr, phrase) {
			r.t.Errorf("expected %q in:\n%s%s", phrase, r.stdout, r.stderr)
		}
	}
	return r
}

// record has the fields of every kind of listing that the tests look at.
type record struct {
	Cluster, Scheduler, ID, Name, User, State, Why, Reason, Queue, Fits string

	Tasks, CPUs, GPUs, Running, Waiting int
	CPUsUsed                            int `json:"cpus_used"`
	CPUsFree                            int `json:"cpus_free"`
}

func (r result) records(key string) []record {
	r.t.Helper()
	var listing map[string][]record
	must(r.t, json.Unmarshal([]byte(r.exits(0).stdout), &listing))
	return listing[key]
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

// job is one that a test submitted, or found among the seeded ones.
type job struct {
	owner               account
	scheduler, id, name string
}

// sbatch and qsub submit a job that is cancelled when the test ends.
func (a account) sbatch(args ...string) job {
	a.t.Helper()
	id := a.sh(`sbatch --parsable "$@"`, args...)
	a.t.Cleanup(func() { a.run("scancel", id) })
	return job{a, "slurm", id, args[slices.Index(args, "-J")+1]}
}

func (a account) qsub(args ...string) job {
	a.t.Helper()
	id, _, _ := strings.Cut(a.sh(`qsub -terse -b y "$@"`, args...), ".")
	a.t.Cleanup(func() { a.run("qdel", id) })
	return job{a, "gridengine", id, args[slices.Index(args, "-N")+1]}
}

// held submits a held job to each scheduler.
func (a account) held(name string) []job {
	return []job{a.sbatch("-H", "-J", name+"_s", "--wrap", "true"), a.qsub("-h", "-N", name+"_g", "/bin/true")}
}

func (a account) seeded(scheduler, name string) job {
	script := `squeue -h --me -t all -n "$1" -o %i | sed "s/[_+].*//" | sort -n | tail -n 1`
	if scheduler == "gridengine" {
		script = `qstat -j "$1" | awk '/^job_number/ { print $2 }'`
	}
	return job{a, scheduler, a.sh(script, name), name}
}

// states is the scheduler's own word on the job's tasks, such as "PD R". It is empty once the job has left the queue.
func (j job) states() string {
	script := `squeue -h -r --me -o '%F %t' | awk -v id="$1" '$1 == id && $2 != "CG" { print $2 }' | sort -u`
	if j.scheduler == "gridengine" {
		script = `qstat | awk -v id="$1" '$1 == id && $5 !~ /^d/ { print $5 }' | sort -u`
	}
	return strings.Join(strings.Fields(j.owner.sh(script, j.id)), " ")
}

func (j job) reaches(states string) job {
	j.owner.t.Helper()
	eventually(j.owner.t, fmt.Sprintf("%s job %s is %q", j.scheduler, j.id, states), func() bool { return j.states() == states })
	return j
}

func (j job) hpcq(command string, args ...string) result {
	return j.owner.hpcq(append([]string{command, "--scheduler", j.scheduler, j.id}, args...)...)
}

// scratch is a folder that every user may write to.
func scratch(t testing.TB) string {
	folder, err := os.MkdirTemp("", "hpcq-scratch")
	must(t, err)
	must(t, os.Chmod(folder, 0o777))
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	return folder
}

// withConfig gives the account a config file.
func (a account) withConfig(text string) account {
	folder := scratch(a.t)
	must(a.t, os.Mkdir(folder+"/hpcq", 0o755))
	must(a.t, os.WriteFile(folder+"/hpcq/config.toml", []byte(text), 0o644))
	return as(a.t, a.name, append(a.env, "XDG_CONFIG_HOME="+folder)...)
}

func countIn(file, phrase string) int {
	text, _ := os.ReadFile(file)
	return strings.Count(string(text), phrase)
}
