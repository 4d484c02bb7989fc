package faulttest

import (
	"strconv"
	"strings"
	"syscall"
	"testing"

	"hpcq/internal/await"
)

func TestAMistypedPassphraseIsAskedForAgain(t *testing.T) {
	t.Parallel()
	needOpenSSH(t)
	keys := makeKeys(t)
	for name, client := range map[string]string{"by itself": "", "by ssh": handOff} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := slurmCluster(t, threeJobs()...)
			sshCase{client: client + "IdentityFile KEYS/locked"}.setUp(c, keys)
			screen := c.screen()
			screen.Sees("assphrase for")
			screen.Press("open sesam\r", "does not unlock the key")
			screen.Send("open sesame\r")
			seesThreeJobs(t, screen)

			c.write(sshConfigFile, "NumberOfPasswordPrompts 1\n"+textOf(c.path(sshConfigFile)))
			list := c.screen("list")
			list.Sees("assphrase for")
			list.Press("open sesam\r", "that passphrase does not unlock")
		})
	}
}

func TestThePagerGivesItsSessionBackWhenHpcqIsKilled(t *testing.T) {
	t.Parallel()
	for name, flag := range map[string]string{"by itself": "", "with --ssh-command": "--ssh-command"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := borrow(t, sshCase{flag: flag}, "cluster")
			b.write(logFile, "epoch 1\n")
			b.writeProgram("less", "echo paging; read line")
			// The terminal's own hang-up must not be what ends ssh.
			b.wrapSSH(`case " $* " in *" -t "*) echo $PPID >"` + b.path("pid") + `"; exec setsid "$ssh" "$@";; esac
				exec "$ssh" "$@"`)
			screen := b.screen()
			seesThreeJobs(t, screen)
			screen.Press("e", "paging")
			hpcq, err := strconv.Atoi(strings.TrimSpace(textOf(b.path("pid"))))
			must(t, err)
			await.Until(t, "both sessions are open", func() bool { return b.logged("Starting session") == 2 })
			must(t, syscall.Kill(hpcq, syscall.SIGKILL))
			b.expectNoTrace()
		})
	}
}

func TestAControlMasterThatIsSilentIsNamedWhileHpcqWaits(t *testing.T) {
	t.Parallel()
	b := borrow(t, sshCase{}, "cluster")
	must(t, b.master.cmd.Process.Signal(syscall.SIGSTOP))
	list := b.screen("list")
	list.Sees("no answer yet through your ControlMaster")
	must(t, b.master.cmd.Process.Signal(syscall.SIGCONT))
	list.Sees("train", "eval", "prep")
	b.expectLogins(1)
}
