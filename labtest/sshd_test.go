//go:build lab

package labtest

import (
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

var labConfig = labDir + "/ssh_config"

// sshd is a server of the test's own, with the lab's keys.
type sshd struct {
	folder, config, log, port string
	process                   *exec.Cmd
}

// startSSHD writes an ssh config in which the server is "own". settings are more lines for that entry.
func startSSHD(t testing.TB, options []string, settings ...string) *sshd {
	folder := scratch(t)
	s := &sshd{folder: folder, config: folder + "/config", log: folder + "/log", port: freePort(t)}
	options = append(options,
		"ListenAddress 127.0.0.1:"+s.port,
		"PidFile none",
		"AuthorizedKeysFile "+labDir+"/id_lab.pub",
		"StrictModes no",
		"PasswordAuthentication no",
		"KbdInteractiveAuthentication no",
	)
	args := []string{"-D", "-f", "/dev/null", "-h", labDir + "/host_key", "-E", s.log}
	for _, option := range options {
		args = append(args, "-o", option)
	}
	s.process = exec.Command("/usr/sbin/sshd", args...)
	must(t, s.process.Start())
	t.Cleanup(s.stop)
	eventually(t, "sshd listens", func() bool { return countIn(s.log, "listening") > 0 })
	s.knownBy(t, labDir+"/host_key.pub")
	s.writeConfig(t, settings)
	return s
}

func freePort(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	port := listener.Addr().(*net.TCPAddr).Port
	must(t, listener.Close())
	return strconv.Itoa(port)
}

// knownBy makes a public key the one that clients expect of the server.
func (s *sshd) knownBy(t testing.TB, keyFile string) {
	key, err := os.ReadFile(keyFile)
	must(t, err)
	entry := "[127.0.0.1]:" + s.port + " " + string(key)
	must(t, os.WriteFile(s.folder+"/known", []byte(entry), 0o644))
}

func (s *sshd) writeConfig(t testing.TB, settings []string) {
	labEntries, err := os.ReadFile(labConfig)
	must(t, err)
	settings = append(settings,
		"HostName 127.0.0.1",
		"Port "+s.port,
		"User alice",
		"UserKnownHostsFile "+s.folder+"/known",
		"IdentityFile "+labDir+"/id_lab",
	)
	text := "Host own\n" + strings.Join(settings, "\n") + "\n" + string(labEntries)
	must(t, os.WriteFile(s.config, []byte(text), 0o644))
}

func (s *sshd) stop() {
	_ = s.process.Process.Kill()
	_ = s.process.Wait()
}

func (s *sshd) list(t testing.TB) result {
	return as(t, "root").hpcq("list", "-F", s.config, "-H", "own")
}
