package sshlink

import (
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"hpcq/internal/sshtest"
)

func TestTheManualHasTheTableOfKeywords(t *testing.T) {
	titles := map[treatment]string{
		resolved: "Resolved", followed: "Followed", handedOff: "Handed off", handedOffInUse: "Handed off if needed",
		noEffect: "No effect",
	}
	inCode := map[string]string{}
	for treated, names := range keywords {
		for _, name := range names {
			if inCode[name] != "" {
				t.Errorf("%s is in the table twice", name)
			}
			inCode[name] = titles[treated]
		}
	}
	manual, err := os.ReadFile("../../../../docs/ssh.md")
	must(t, err)
	_, section, _ := strings.Cut(string(manual), "\n## Settings\n")
	section, _, _ = strings.Cut(section, "\n## ")
	inManual := map[string]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `(.*?)` \\| (.*?) \\|").FindAllStringSubmatch(section, -1) {
		for name := range strings.SplitSeq(row[1], "`, `") {
			inManual[name] = row[2]
		}
	}
	either := maps.Clone(inCode)
	maps.Copy(either, inManual)
	for name := range either {
		if inCode[name] != inManual[name] {
			t.Errorf("%s is %q in the code and %q in the manual", name, inCode[name], inManual[name])
		}
	}
}

func TestEveryKeywordOfTheInstalledSSHIsInTheTable(t *testing.T) {
	if _, err := exec.LookPath("ssh"); err != nil {
		t.Skip("needs OpenSSH's ssh")
	}
	t.Setenv("SSH_ASKPASS", "")
	s, err := resolve(t.Context(), "cluster", "/dev/null")
	must(t, err)
	for key := range s {
		if !isKeyword(key) {
			t.Errorf("ssh -G prints %s; add it to keywords, and to docs/ssh.md", key)
		}
	}
	must(t, s.beyondUs(t.Context()))
}

func TestAnUnknownKeywordIsHandedOffOnlyIfItIsSet(t *testing.T) {
	// The stand-in prints this for every config, and so as its default.
	sshtest.Start(t, &ssh.ServerConfig{NoClientAuth: true}, "allowplainhosts yes")
	s, err := resolve(t.Context(), "cluster", "")
	must(t, err)
	must(t, s.beyondUs(t.Context()))
	s["allowplainhosts"] = []string{"no"}
	expect(t, s.beyondUs(t.Context()), "allowplainhosts, which hpcq does not know")
}

func TestAnOlderNameOfAKeywordIsFollowed(t *testing.T) {
	_, key := sshtest.NewKey(t)
	sshtest.Start(t, &ssh.ServerConfig{NoClientAuth: true}, "pubkeyacceptedkeytypes rsa-sha2-512")
	s, err := resolve(t.Context(), "cluster", "")
	if accepted := s.acceptedSignatures(key.PublicKey()); err != nil || len(accepted) > 0 {
		t.Errorf("got %v, %v; want the key left out", accepted, err)
	}
}

// ssh makes no such check on loopback, so no server of a test can show it.
func TestCheckHostIPLeavesAnotherKeyUnderTheAddressToSSH(t *testing.T) {
	_, key := sshtest.NewKey(t)
	_, other := sshtest.NewKey(t)
	file := filepath.Join(t.TempDir(), "known_hosts")
	lines := "login " + string(ssh.MarshalAuthorizedKey(key.PublicKey())) +
		"192.0.2.1 " + string(ssh.MarshalAuthorizedKey(other.PublicKey()))
	must(t, os.WriteFile(file, []byte(lines), 0o600))
	s := settings{"hostname": {"login"}, "port": {"22"}, "userknownhostsfile": {file}}
	checkAt := func(ip string) error {
		return newHostKeyChecker(s, nil).check("", &net.TCPAddr{IP: net.ParseIP(ip), Port: 22}, key.PublicKey())
	}
	must(t, checkAt("192.0.2.1"))
	s["checkhostip"] = []string{"yes"}
	must(t, checkAt("192.0.2.2"))
	expect(t, checkAt("192.0.2.1"), "CheckHostIP")
}
