//go:build lab

package labtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// account runs commands as one of the lab's users.
type account struct {
	t    testing.TB
	name string
	env  []string
	dir  string // the home folder, unless set
}

func as(t testing.TB, name string, env ...string) account { return account{t: t, name: name, env: env} }

func (a account) command(program string, args ...string) *exec.Cmd {
	who, err := user.Lookup(a.name)
	must(a.t, err)
	uid, _ := strconv.ParseUint(who.Uid, 10, 32)
	gid, _ := strconv.ParseUint(who.Gid, 10, 32)
	cmd := exec.Command(program, args...)
	cmd.Dir = cmp.Or(a.dir, who.HomeDir)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Setsid:     true,
		Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)},
	}
	cmd.Env = append([]string{
		"HOME=" + who.HomeDir,
		"USER=" + a.name,
		"PATH=/usr/bin:/bin",
		"SHELL=/bin/sh",
		"LANG=C.UTF-8",
		"TERM=xterm-256color",
		"HPCQ_CACHE=off", // the accounts are shared between tests; see withCache
	}, a.env...)
	return cmd
}

// withCache gives hpcq a cache of its own, which starts empty.
func (a account) withCache() account {
	a.env = append(slices.Clip(a.env), "HPCQ_CACHE=", "XDG_CACHE_HOME="+a.ownFolder())
	return a
}

func (a account) ownFolder() string { return a.sh(`mktemp -d -p "$1"`, scratch(a.t)) }

type result struct {
	t              testing.TB
	stdout, stderr string
	exit           int
}

func (a account) run(program string, args ...string) result {
	a.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := a.command(program, args...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		a.t.Fatal(err)
	}
	return result{t: a.t, stdout: stdout.String(), stderr: stderr.String(), exit: cmd.ProcessState.ExitCode()}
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

// withConfig gives the account a config file.
func (a account) withConfig(text string) account {
	folder := scratch(a.t)
	must(a.t, os.Mkdir(folder+"/hpcq", 0o755))
	must(a.t, os.WriteFile(folder+"/hpcq/config.toml", []byte(text), 0o644))
	return as(a.t, a.name, append(a.env, "XDG_CONFIG_HOME="+folder)...)
}
