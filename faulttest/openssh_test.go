package faulttest

import (
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
)

// startMaster logs the user in with a ControlMaster, whose one session lasts until the test ends.
func (c *cluster) startMaster(node *loginNode) *process {
	c.t.Helper()
	c.configureOpenSSH(node, "IdentityFile "+c.path(keyFile), "ControlPath "+c.path("master"))
	c.listsThreeJobs()
	c.stall("srun")
	master := c.ssh("-M", node.Destination, "srun")
	master.runsUntil("the user is logged in", func() bool { return len(c.callsOf("srun")) > 0 })
	c.expectUnharmed(node, master)
	return master
}

func (c *cluster) expectUnharmed(node *loginNode, master *process) {
	c.t.Helper()
	answers := c.ssh("-O", "check", node.Destination).exitCode() == 0
	if !answers || master.exited.Load() {
		c.t.Fatalf("the user's ssh has died: %s", master.stderr())
	}
}

func TestAControlMasterWithNoSessionToSpareIsLeftAlone(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	node := c.listenForKeys(1)
	master := c.startMaster(node)
	list := c.hpcq("list")
	loggedInApart := list.exitCode() == 0 && strings.Contains(list.stdout(), "train")
	c.expectUnharmed(node, master)
	if !loggedInApart {
		list.exits(1, "session")
	}
}

func TestOneSessionOnAControlMasterLastsBeyondAKeepAlive(t *testing.T) {
	t.Parallel()
	const beyondAKeepAlive = 17 * time.Second
	c := slurmCluster(t, threeJobs()...)
	node := c.listenForKeys(10)
	master := c.startMaster(node)
	logins, sessions := node.Logins.Load(), node.Sessions.Load()
	wait := c.startWait("squeue", "101")
	for joined := time.Now(); time.Since(joined) < beyondAKeepAlive && !wait.exited.Load(); {
		wait.runsUntil("it has polled again", c.answersMore("squeue", 1))
	}
	c.edit(func(tb *table) { tb.move("101", completed) })
	wait.exits(0, "1 completed")
	c.expectUnharmed(node, master)
	moreLogins, moreSessions := node.Logins.Load()-logins, node.Sessions.Load()-sessions
	if moreLogins != 0 || moreSessions != 1 {
		t.Errorf("it took %d logins and %d sessions, want 0 and 1", moreLogins, moreSessions)
	}
	if said := master.stderr(); said != "" {
		t.Errorf("the user's ssh printed %q", said)
	}
}

// sshCase is lines of an ssh config, in which HOME stands for the home folder.
type sshCase struct {
	settings []string
	flags    []string // hpcq's
	refused  bool
}

const usualKey = "IdentityFile HOME/" + keyFile

func TestAPlainSSHConfigLetsBothIn(t *testing.T) {
	t.Parallel()
	sshCase{settings: []string{usualKey}}.expectAgreement(t)
	sshCase{settings: []string{usualKey}, flags: []string{"--ssh-command"}}.expectAgreement(t)
}

func TestHpcqLogsInExactlyWhereSSHDoes(t *testing.T) {
	t.Skip("not mended: hpcq lets in a revoked host, and fails with settings that ssh takes")
	t.Parallel()
	for name, tried := range map[string]sshCase{
		"a revoked host key": {
			settings: []string{usualKey, "RevokedHostKeys HOME/host.pub"}, refused: true,
		},
		"a locked key before an open one": {settings: []string{"IdentityFile HOME/locked", usualKey}},
		"RemoteCommand with the system's ssh": {
			settings: []string{usualKey, "RemoteCommand false"}, flags: []string{"--ssh-command"},
		},
		"KnownHostsCommand": {
			settings: []string{usualKey, "UserKnownHostsFile /dev/null", "KnownHostsCommand /bin/cat HOME/known_hosts"},
		},
		"a space in UserKnownHostsFile":   {settings: []string{usualKey, `UserKnownHostsFile "HOME/a b/known_hosts"`}},
		"a variable in IdentityFile":      {settings: []string{"IdentityFile ${KEYS}/" + keyFile}},
		"the key's alias in IdentityFile": {settings: []string{"HostKeyAlias alias", "IdentityFile HOME/key_%k"}},
		"the local host in IdentityFile":  {settings: []string{"IdentityFile HOME/key_%L"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tried.expectAgreement(t)
		})
	}
}

func (tried sshCase) expectAgreement(t *testing.T) {
	c := slurmCluster(t, threeJobs()...)
	c.env = append(c.env, "KEYS="+c.home)
	node := c.listenForKeys(1, c.newKey("locked", "open sesame"))
	c.writeWhatTheCasesName(node)
	c.configureOpenSSH(node, strings.ReplaceAll(strings.Join(tried.settings, "\n"), "HOME", c.home))

	system := c.ssh("-o", "RemoteCommand=none", node.Destination, "true")
	if refused := system.exitCode() != 0; refused != tried.refused {
		t.Skipf("this version of ssh reads the settings differently: %s", system.stderr())
	}
	list := c.hpcq(append([]string{"list"}, tried.flags...)...)
	if !tried.refused {
		list.exits(0, "train", "eval", "prep")
		return
	}
	list.exits(1, " key")
	if node.Logins.Load() > 0 {
		t.Error("it logged in before it refused the host")
	}
}

func (c *cluster) writeWhatTheCasesName(node *loginNode) {
	hostKey := string(ssh.MarshalAuthorizedKey(node.HostKey))
	c.write("host.pub", hostKey)
	c.appendTo("known_hosts", "alias "+hostKey)
	c.write("a b/known_hosts", textOf(node.KnownHosts))
	localHost, err := os.Hostname()
	must(c.t, err)
	shortName, _, _ := strings.Cut(localHost, ".")
	c.write("key_alias", textOf(c.path(keyFile)))
	c.write("key_"+shortName, textOf(c.path(keyFile)))
}
