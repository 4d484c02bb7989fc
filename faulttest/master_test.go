package faulttest

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"hpcq/internal/await"
)

// borrowed is a user who is logged in to OpenSSH's own server through a ControlMaster.
type borrowed struct {
	*cluster
	master *process
}

// borrow sets the case up, and starts a master with no session of its own on the host.
func borrow(t *testing.T, tried sshCase, host string, options ...string) borrowed {
	needOpenSSH(t)
	c := slurmCluster(t, threeJobs()...)
	tried.client += "; Host " + host + "; ControlPath HOME/master%%"
	c.newKey()
	// One key pair does for the user and the host.
	c.write("host", textOf(c.path(keyFile)))
	c.write("host.pub", textOf(c.path(keyFile+".pub")))
	c.write("authorized", textOf(c.path(keyFile+".pub")))
	tried.setUp(c, c.home)
	c.flags = append(c.flags, strings.Fields(tried.flag)...)
	b := borrowed{c, c.ssh(append(options, "-MN", host)...)}
	b.master.runsUntil("the master listens", b.hasSocket)
	return b
}

func (b borrowed) hasSocket() bool {
	_, err := os.Stat(b.path("master%"))
	return err == nil
}

func (b borrowed) logged(phrase string) int { return strings.Count(textOf(b.path(sshdLog)), phrase) }

func (b borrowed) expectLogins(want int) {
	b.t.Helper()
	if got := b.logged("Accepted publickey"); got != want {
		b.t.Errorf("%d logins, counting the master's; want %d", got, want)
	}
}

// expectNoTrace checks that the master lives, has had nothing to say, and has no session left.
func (b borrowed) expectNoTrace() {
	b.t.Helper()
	allAreClosed := func() bool { return b.logged("Starting session") == b.logged("Close session") }
	await.Until(b.t, "no session is left", allAreClosed)
	if b.master.exited.Load() || b.master.stderr() != "" {
		b.t.Fatalf("the master has exited: %t; it said %q", b.master.exited.Load(), b.master.stderr())
	}
}

func TestAControlMasterOutlivesEveryEndOfHpcq(t *testing.T) {
	t.Parallel()
	for name, flag := range map[string]string{"by itself": "", "with --ssh-command": "--ssh-command"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := borrow(t, sshCase{server: "MaxSessions 1", flag: flag}, "cluster")
			b.listsThreeJobs()
			b.expectNoTrace()
			resume := b.stall("squeue")
			startHung := func() *process {
				before := len(b.unanswered("squeue"))
				list := b.hpcq("list")
				list.runsUntil("squeue hangs", func() bool { return len(b.unanswered("squeue")) > before })
				return list
			}
			for i, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGINT} {
				must(t, syscall.Kill(-startHung().cmd.Process.Pid, signal))
				await.Until(t, "squeue is gone once hpcq is "+signal.String(), func() bool {
					return b.unanswered("squeue")[i].gone
				})
				b.expectNoTrace()
			}

			suspended := startHung()
			must(t, syscall.Kill(-suspended.cmd.Process.Pid, syscall.SIGSTOP))
			answered := b.answersMore("squeue", 1)
			resume()
			await.Until(t, "squeue has answered", answered)
			b.ssh("-O", "check", "cluster").exits(0)
			must(t, syscall.Kill(-suspended.cmd.Process.Pid, syscall.SIGCONT))
			suspended.exits(0, "train")
			b.expectNoTrace()
			b.expectLogins(1)
		})
	}
}

func TestAControlMasterGetsTheUsersVariablesAndNothingElseOfTheConfig(t *testing.T) {
	t.Parallel()
	b := borrow(t, sshCase{
		server: "AcceptEnv SITE_*", env: "SITE_SENT=sent",
		client: `SendEnv SITE_*; SetEnv SITE_SET="a \"b\"" SITE_MORE=c; ` +
			`RemoteCommand false; LocalForward HOME/port x:1`,
	}, "cluster", "-o", "RemoteCommand=none", "-o", "ClearAllForwardings=yes")
	b.appendTo(".profile", `echo "$SITE_SENT $SITE_SET $SITE_MORE" >"$HOME/variables"`+"\n")
	b.listsThreeJobs()
	if got := textOf(b.path("variables")); got != "sent a \"b\" c\n" {
		t.Errorf("the session had %q", got)
	}
	if _, err := os.Stat(b.path("port")); err == nil {
		t.Error("the master was given a forwarding")
	}
	b.expectNoTrace()
	b.expectLogins(1)
}

func TestAProcessOfTheStartUpFilesKeepsNoSessionOpenAndLivesOn(t *testing.T) {
	t.Parallel()
	b := borrow(t, sshCase{server: `ForceCommand srun <&0 & eval "$SSH_ORIGINAL_COMMAND"`}, "cluster")
	b.stall("srun")
	b.appendTo(".profile", "srun &\n")
	b.listsThreeJobs()
	b.expectNoTrace()
	await.Until(t, "both processes have started", func() bool { return len(b.callsOf("srun")) == 2 })
	for _, background := range b.callsOf("srun") {
		if background.gone {
			t.Error("one was killed")
		}
	}
}

func TestAControlMasterThatWillNotShareIsPassedOverAndNamed(t *testing.T) {
	t.Parallel()
	for words, start := range map[string]func(*testing.T) borrowed{
		"no session to spare": func(t *testing.T) borrowed {
			b := borrow(t, sshCase{server: "MaxSessions 1"}, "cluster")
			b.stall("srun")
			b.ssh("cluster", "srun").runsUntil("it has the session", func() bool { return len(b.callsOf("srun")) > 0 })
			return b
		},
		"not allowed to share": func(t *testing.T) borrowed {
			// A second -M has the master ask.
			return borrow(t, sshCase{env: "DISPLAY=none SSH_ASKPASS=false"}, "cluster", "-M")
		},
	} {
		t.Run(words, func(t *testing.T) {
			t.Parallel()
			b := start(t)
			b.listsThreeJobs()
			b.expectLogins(2)
			b.write("sshd_config", "PubkeyAuthentication no\n"+textOf(b.path("sshd_config")))
			b.hpcq("list").exits(1, words, "a separate login failed")
			b.ssh("-O", "check", "cluster").exits(0)
		})
	}
}

func TestThePagerTakesASecondSessionOfAControlMasterOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	b := borrow(t, sshCase{server: "MaxSessions 2"}, "cluster")
	b.write(logFile, "epoch 1\n")
	b.writeProgram("less", "echo paging; read line")
	screen := b.screen()
	seesThreeJobs(t, screen)
	screen.Press("e", "paging")
	screen.Send("\r")
	screen.Sees("running train", "!paging")
	await.Until(t, "the pager's session is over", func() bool { return b.logged("Close session") == 1 })

	b.stall("srun")
	b.ssh("cluster", "srun").runsUntil("it has the session", func() bool { return len(b.callsOf("srun")) > 0 })
	screen.Press("e", "no session to spare")
	b.ssh("-O", "check", "cluster").exits(0)
	b.expectLogins(1)
}

func TestAControlMasterThatDiesGivesWayToALogin(t *testing.T) {
	t.Parallel()
	b := borrow(t, sshCase{}, "cluster")
	screen := b.screen("--interval", "1s")
	seesThreeJobs(t, screen)
	must(t, b.master.cmd.Process.Kill())
	b.master.exitCode()
	b.edit(func(tb *table) { tb.move("102", running) })
	screen.Sees("running eval")
	b.expectLogins(2)
	if !b.hasSocket() {
		t.Error("the stale socket, which is the user's, was removed")
	}
}

func TestAJumpHostsControlMasterIsUsedAndOutlivesARefusal(t *testing.T) {
	t.Parallel()
	b := borrow(t, sshCase{client: "Host cluster; ProxyJump gate", server: "PermitOpen 127.0.0.1:*"}, "gate")
	b.listsThreeJobs()
	b.expectLogins(2)
	b.expectNoTrace()

	b.write(sshConfigFile, "Host cluster\nHostName localhost\n"+textOf(b.path(sshConfigFile)))
	b.hpcq("list").exits(1, "jump host gate cannot reach localhost")
	b.ssh("-O", "check", "gate").exits(0)
	b.expectLogins(2)
}
