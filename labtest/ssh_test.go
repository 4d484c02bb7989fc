//go:build lab

package labtest

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestTheListingIsTheSameOverSSH(t *testing.T) {
	// The name of the host differs, and so do the times that move.
	moving := regexp.MustCompile(`"(cluster": "[^/]*|elapsed_seconds": \d+|estimated_start": [^,]*)`)
	listing := func(a account, args ...string) func() string {
		return func() string { return moving.ReplaceAllString(a.hpcq(args...).exits(0).stdout, "") }
	}
	abroad := as(t, "root", "TZ=Asia/Tokyo")
	for _, name := range []string{"alice", "carol"} {
		local := listing(as(t, name), "list", "--json")
		for _, how := range [][]string{nil, {"--ssh-command", "ssh"}} {
			remote := listing(abroad, append(how, "list", "--json", "-F", labConfig, "-H", name+"@lab")...)
			got, want := atRest(remote, local)
			if got != want || !strings.Contains(got, `"user": "`+name) {
				t.Errorf("%s %v: over SSH\n%.2000s\nand locally\n%.2000s", name, how, got, want)
			}
		}
	}
}

func TestTheScreenOverOneSession(t *testing.T) {
	server := startSSHD(t, []string{"MaxSessions 1"}, "User carol")
	for _, job := range as(t, "carol").held("remote") {
		watcher := job
		watcher.owner = as(t, "root")
		screen := watcher.on("-F", server.config, "-H", "own")
		screen.press(enter).sees("until the hold is released", "!Asking")
		screen.strike("x").sees(job.id + " cancelled")
		screen.Close()
		job.reaches("")
	}
	if logins := countIn(server.log, "Accepted"); logins != 2 {
		t.Errorf("%d logins for two runs", logins)
	}
}

func TestAShellOverSSH(t *testing.T) {
	train := as(t, "alice").seeded("slurm", "train")
	train.owner = as(t, "root")
	for _, how := range [][]string{nil, {"--ssh-command"}} {
		screen := train.on(append(how, "-F", labConfig, "-H", "lab")...).strike("t").sees("alice@")
		screen.press("echo in job $SLURM_JOB_ID.\r").sees("in job " + train.id + ".")
		screen.press("exit\r").sees("running train")
		screen.press("?").sees("─ Help")
	}
}

func TestAKilledConnectionRecoversWithNoKeyPressed(t *testing.T) {
	server := startSSHD(t, nil)
	root := as(t, "root")
	screen := root.screen("-F", server.config, "-H", "own", "--interval", "2s").sees("running train", "feat2_pre")
	// The listener is stopped meanwhile, so that the rows are seen to go stale.
	pid := strconv.Itoa(server.process.Process.Pid)
	root.sh(`kill -STOP "$1"; kill $(pgrep -P "$(pgrep -P "$1")")`, pid)
	screen.sees("stale, from", "running train")
	root.sh(`kill -CONT "$1"`, pid)
	screen.sees("!stale", "!no answer", "running train")
}

func TestWaysIn(t *testing.T) {
	root := as(t, "root")
	t.Run("a certificate", func(t *testing.T) {
		keys := scratch(t)
		root.sh(`cd "$1"
			ssh-keygen -q -N '' -t ed25519 -f ca
			ssh-keygen -q -N '' -t rsa -f key
			ssh-keygen -q -s ca -I test -n alice key.pub`, keys)
		onlyCertificates := []string{"AuthorizedKeysFile none", "TrustedUserCAKeys " + keys + "/ca.pub"}
		startSSHD(t, onlyCertificates, "IdentityFile "+keys+"/key").list(t).exits(0, "train")
	})
	for name, setting := range map[string]string{
		"a chain of jump hosts": "ProxyJump lab,bob@lab",
		"a proxy command":       "ProxyCommand ssh -F " + labConfig + " -W %h:%p lab",
	} {
		t.Run(name, func(t *testing.T) {
			before := countIn(labDir+"/sshd.log", "Accepted")
			startSSHD(t, nil, setting).list(t).exits(0, "train")
			if hops := countIn(labDir+"/sshd.log", "Accepted") - before; hops != 1+strings.Count(setting, ",") {
				t.Errorf("%d hops", hops)
			}
		})
	}
	t.Run("a control master", func(t *testing.T) {
		server := startSSHD(t, nil, "ControlPath "+scratch(t)+"/%C")
		root.sh(`ssh -F "$1" -MNf own >/dev/null 2>&1`, server.config)
		defer root.sh(`ssh -F "$1" -O exit own`, server.config)
		server.list(t).exits(0, "train")
		if logins := countIn(server.log, "Accepted"); logins != 1 {
			t.Errorf("%d logins, counting the master's", logins)
		}
	})
	t.Run("a passphrase on the screen and in a command", func(t *testing.T) {
		key := scratch(t) + "/key"
		root.sh(`ssh-keygen -q -t rsa -N 'open sesame' -f "$1"`, key)
		server := startSSHD(t, []string{"AuthorizedKeysFile " + key + ".pub"}, "IdentityFile "+key)
		screen := as(t, "root").screen("-F", server.config, "-H", "own").sees("Passphrase for")
		screen.press("open sesame"+enter).sees("running train", "!sesame")
		command := as(t, "root").screen("list", "train", "-F", server.config, "-H", "own").sees("Passphrase for")
		command.press("open sesame" + enter).sees("running train")
	})
}

func TestEachFailureHasItsOwnLine(t *testing.T) {
	root := as(t, "root")
	bin := scratch(t)
	root.sh(`for program in sh awk id uname date cat tr tail; do ln -s "$(command -v $program)" "$1"; done`, bin)
	changed := startSSHD(t, nil)
	changed.knownBy(t, labDir+"/id_lab.pub")
	closed := startSSHD(t, nil)
	closed.stop()
	bare := root.withConfig(fmt.Sprintf("[clusters.bare]\nhost = 'lab'\nsetup = 'export PATH=%s'\n", bin))
	for want, r := range map[string]result{
		"has changed":            changed.list(t),
		"was refused":            startSSHD(t, []string{"AuthorizedKeysFile none"}).list(t),
		"refused the connection": closed.list(t),
		"found no scheduler":     bare.hpcq("list", "-F", labConfig),
	} {
		r.exits(1, want)
		if r.stdout != "" || strings.Count(r.stderr, "\n") != 1 {
			t.Errorf("%s: printed %q and %q", want, r.stdout, r.stderr)
		}
	}
	root.hpcq("doctor", "-F", closed.config, "-H", "own", "-H", "lab").exits(1, "refused the connection", "lab/slurm")
	root.screen("-F", closed.config, "-H", "own", "-H", "lab").sees("own: ", "refused the connection", "running train")
	if code := root.screen("-F", closed.config, "-H", "own").sees("hpcq: own: ").WaitForExit(); code != 1 {
		t.Errorf("the screen exited %d", code)
	}
}

// pollCommand tells a poll from the squeue that the judge runs for the other users' jobs.
const pollCommand = `"squeue --all --states=all`

// shortestGap prints the least time between two polls in a debug log, in whole seconds.
const shortestGap = `grep -F '` + pollCommand + `' "$1" | cut -c 6-29 | date -f - +%s.%N | awk '
	NR > 1 && (!least || $1 - last < least) { least = $1 - last }
	{ last = $1 }
	END { print int(least) }'`

func TestTheSitesPolicyHoldsHereAndOverSSH(t *testing.T) {
	const siteFile = "/etc/hpcq/config.toml"
	if _, err := os.Stat("/etc/hpcq"); err == nil {
		t.Fatal("/etc/hpcq exists, and this test would replace it")
	}
	must(t, os.Mkdir("/etc/hpcq", 0o755))
	t.Cleanup(func() { _ = os.RemoveAll("/etc/hpcq") })
	must(t, os.WriteFile(siteFile, []byte("min_interval = '3s'\nread_only = true\n"), 0o644))
	for who, args := range map[string][]string{"alice": nil, "root": {"-F", labConfig, "-H", "lab"}} {
		log := scratch(t) + "/log"
		args = append(args, "--scheduler", "slurm", "--interval", "1s", "--debug-log", log)
		screen := as(t, who).screen(args...).sees("running train")
		screen.strike("x").sees("the site has made hpcq read-only")
		eventually(t, "three polls", func() bool { return countIn(log, pollCommand) >= 3 })
		gap := as(t, "root").sh(shortestGap, log)
		if seconds, _ := strconv.Atoi(gap); seconds < 3 {
			t.Errorf("%s: polls came %s s apart", who, gap)
		}
	}
}
