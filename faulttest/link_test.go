package faulttest

import (
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"

	"golang.org/x/crypto/ssh"

	"hpcq/internal/await"
)

func TestABackgroundProcessOfTheLoginProfileHoldsNothingUp(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	c.overSSH()
	c.listsThreeJobs()
	c.stall("srun") // which makes it a process that lasts as long as the test
	c.appendTo(".profile", "nohup srun >/dev/null &\n")
	list := c.hpcq("list")
	list.runsUntil("the profile has started its process", func() bool { return len(c.callsOf("srun")) > 0 })
	list.exits(0, "train", "eval", "prep")
}

func TestAnAnswerThatTheServerGaveUpOnIsAskedForAgain(t *testing.T) {
	t.Parallel()
	const password = "secret"
	var logins atomic.Int32
	c := slurmCluster(t, threeJobs()...)
	server := c.listen(&ssh.ServerConfig{
		BannerCallback: func(ssh.ConnMetadata) string { return fmt.Sprintf("This is login %d.", logins.Add(1)) },
		PasswordCallback: func(_ ssh.ConnMetadata, given []byte) (*ssh.Permissions, error) {
			if string(given) != password {
				return nil, errRefused
			}
			return nil, nil
		},
	}, 1)
	server.WriteSSH(t, c.path("bin"))
	c.configure("cache = false") // so that rows mean a login

	timely := c.screen()
	timely.Sees("This is login 1.", "Password:")
	timely.Press(password+"\r", "running train")
	timely.Close()

	late := c.screen()
	late.Sees("This is login 2.", "Password:")
	server.Drop() // as sshd does after LoginGraceTime
	late.Press(password+"\r", "!This is login 2.")
	await.Until(t, "it has dealt with the late answer", func() bool {
		return late.Shows("This is login 3.") || late.Shows("running train") || late.Shows("not accepted")
	})
	if late.Shows("not accepted") {
		t.Fatalf("an answer that the server never saw is called wrong:\n%s", late.Text())
	}
	// If it noticed the hang-up at once, the answer has already gone to the next login.
	if late.Shows("Password:") {
		late.Press(password+"\r", "!Password:")
	}
	seesThreeJobs(t, late)
}

func TestACommandThatTimesOutLeavesNoProcessOnTheLoginNode(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	c.overSSH()
	c.configure(`command_timeout = "3s"`)
	// Sites wrap scheduler commands in scripts, which makes the command itself a grandchild.
	squeue, err := exec.LookPath("squeue")
	must(t, err)
	c.write("bin/squeue", "#!/bin/sh\nout=$('"+squeue+`' "$@" | cat)`+"\nprintf '%s\\n' \"$out\"\n")
	must(t, os.Chmod(c.path("bin/squeue"), 0o700))
	screen := c.screen("--interval", "1s")
	seesThreeJobs(t, screen)

	c.stall("squeue")
	await.Until(t, "a poll has timed out and the next begun", func() bool { return len(c.unanswered("squeue")) >= 2 })
	await.Until(t, "the squeue that timed out is gone", func() bool { return c.unanswered("squeue")[0].gone })
}
