package faulttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"golang.org/x/crypto/ssh"
)

// guardedNode takes one password, and counts those that it is sent.
type guardedNode struct {
	loginNode
	passwords atomic.Int32
}

// handOffWithPassword leads hpcq to a server through the system's ssh.
func (c *cluster) handOffWithPassword() *guardedNode {
	node := &guardedNode{}
	node.Server = c.listen(&ssh.ServerConfig{
		BannerCallback: func(ssh.ConnMetadata) string { return "Welcome to the cluster.\n" },
		PasswordCallback: func(_ ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
			node.passwords.Add(1)
			if string(password) != "open sesame" {
				return nil, errRefused
			}
			return nil, nil
		},
	}, 1)
	c.configureOpenSSH(&node.loginNode, "RevokedHostKeys /dev/null", "IdentityFile none")
	must(c.t, os.Mkdir(c.path("tmp"), 0o700))
	c.env = append(c.env, "TMPDIR="+c.path("tmp"))
	return node
}

func (c *cluster) writeProgram(name, script string) {
	// A child that another test forked now would hold the file open for writing, and then it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	must(c.t, os.WriteFile(c.path("bin/"+name), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
}

// wrapSSH runs a script in place of ssh, in which $ssh is the real one.
func (c *cluster) wrapSSH(script string) {
	path, err := exec.LookPath("ssh")
	must(c.t, err)
	c.writeProgram("ssh", "ssh="+path+"\n"+script)
}

func TestAHandedOffLoginAsksOnTheScreenEachTime(t *testing.T) {
	t.Parallel()
	for name, wrapper := range map[string]string{
		"today's ssh": `exec "$ssh" "$@"`,
		"an ssh from before SSH_ASKPASS_REQUIRE": `unset SSH_ASKPASS_REQUIRE
			case " $* " in *" -G "*) "$ssh" "$@" | grep -v ^sessiontype;; *) exec "$ssh" "$@";; esac`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := slurmCluster(t, threeJobs()...)
			node := c.handOffWithPassword()
			c.wrapSSH(wrapper)
			screen := c.screen("--interval", "1s")
			screen.Sees("Log in as tester@127.0.0.1", "Welcome to the cluster.", "password:")
			screen.Send("open sesame\r")
			seesThreeJobs(t, screen)
			if left, _ := filepath.Glob(c.path("tmp/*/hpcq-askpass")); len(left) > 0 {
				t.Errorf("the login left %v behind", left)
			}

			c.edit(func(tb *table) { tb.move("102", running) })
			node.Drop()
			screen.Sees("Log in as", "The connection was lost", "password:", "press enter to answer")
			screen.Press("\r", "enter to send")
			screen.Press("open sesame\r", "running eval")
		})
	}
}

func TestAHandedOffCommandAsksOnTheTerminalAndOnlyOnce(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	node := c.handOffWithPassword()
	list := c.screen("list")
	list.Sees("password:")
	list.Send("open sesame\r")
	list.Sees("train", "eval", "prep")

	wait := c.screen("wait", "101")
	wait.Sees("password:")
	wait.Send("wrong\r")
	wait.Sees("Permission denied", "check the password")
	if code := wait.WaitForExit(); code == 0 || node.passwords.Load() != 2 {
		t.Errorf("it exited with %d after %d passwords, want a failure after 2", code, node.passwords.Load())
	}
}

func TestAHandedOffLoginThatNobodyAnswersSendsNoPassword(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	node := c.handOffWithPassword()
	c.hpcq("list").exits(1, "password:", "no terminal")
	if sent := node.passwords.Load(); sent > 0 {
		t.Errorf("the server was sent %d passwords", sent)
	}
}

func TestAHandedOffLoginAsksAgainForAnAnswerThatCameLate(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	node := c.handOffWithPassword()
	list := c.screen("list")
	list.Sees("password:")
	node.Drop()
	list.Send("open sesame\r")
	list.Sees("this is a new login")
	list.Press("open sesame\r", "train", "eval", "prep")
}

func TestTheUsersOwnAskpassAnswers(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	c.handOffWithPassword()
	c.writeProgram("vault", "echo open sesame")
	c.env = append(c.env, "SSH_ASKPASS="+c.path("bin/vault"), "SSH_ASKPASS_REQUIRE=force")
	c.listsThreeJobs()
}

func TestAKeyThatWantsATouchSaysSo(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{nil, {"list"}} {
		c := slurmCluster(t, threeJobs()...)
		node := c.listenForKeys(1)
		c.configureOpenSSH(node, "RevokedHostKeys /dev/null", "IdentityFile "+c.path(keyFile))
		// This is how ssh tells of it.
		c.wrapSSH(`case " $* " in *" -G "*) ;; *)
			SSH_ASKPASS_PROMPT=none "$SSH_ASKPASS" 'Confirm user presence for key' </dev/null >/dev/null &
			until [ -e touched ]; do sleep 0.05; done; kill $!;; esac
			exec "$ssh" "$@"`)
		screen := c.screen(args...)
		screen.Sees("Confirm user presence")
		c.write("touched", "")
		screen.Sees("train", "eval", "prep")
	}
}

func TestDoctorSaysWhichSettingCausedAHandOff(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	node := c.listenForKeys(1)
	c.configureOpenSSH(node, "RevokedHostKeys "+c.path("revoked"), "IdentityFile "+c.path(keyFile))
	for revoked, want := range map[string]string{
		"": "reached in",
		string(ssh.MarshalAuthorizedKey(node.HostKey)): "revoked by file",
	} {
		c.write("revoked", revoked)
		doctor := c.hpcq("doctor")
		doctor.exitCode()
		said := strings.Join(strings.Fields(doctor.stdout()), " ")
		const cause = "system's ssh: for cluster, RevokedHostKeys is set"
		if !strings.Contains(said, want) || !strings.Contains(said, cause) {
			t.Errorf("doctor said:\n%s", doctor.stdout())
		}
	}
}
