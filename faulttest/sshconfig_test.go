package faulttest

import (
	"cmp"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// sshCase is a way to set up a login. Its texts are lines, split at "; ". In them HOME and KEYS are folders,
// PORT is the server's, NAME is the server as known_hosts writes it, and <host> is the text of KEYS/host.pub.
type sshCase struct {
	client string // before the usual settings; the usual key is left out if it names one
	server string
	known  string // known_hosts; by default it has the server's key
	env    string
	flag   string // hpcq's
	want   login
	says   string // in hpcq's refusal
}

// login is what comes of a case.
type login struct{ reached, handedOff bool }

var (
	reached      = login{reached: true}
	refused      = login{}
	reachedBySSH = login{reached: true, handedOff: true}
	refusedBySSH = login{handedOff: true}
)

func TestHpcqLogsInExactlyWhereSSHDoes(t *testing.T) {
	t.Parallel()
	needOpenSSH(t)
	keys := makeKeys(t)
	for _, cases := range []map[string]sshCase{routeCases, hostKeyCases, algorithmCases, identityCases, sessionCases} {
		for name, tried := range cases {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				tried.expectAgreement(t, keys)
			})
		}
	}
}

func (tried sshCase) expectAgreement(t *testing.T, keys string) {
	c := slurmCluster(t, threeJobs()...)
	tried.setUp(c, keys)
	known := textOf(c.path("known_hosts"))
	system := c.ssh(slices.Concat(plainSession(tried.client), []string{"cluster", "echo", "in"})...)
	if isIn := system.exitCode() == 0 && system.stdout() == "in\n"; isIn != tried.want.reached {
		t.Skipf("this OpenSSH takes the case otherwise: %s%.500s", system.stderr(), textOf(c.path(sshdLog)))
	}
	c.write("known_hosts", known)
	c.write(sshdLog, "")
	// The master is a jump host's, and ends by itself.
	for _, trace := range []string{"ran", "master", "fetched"} {
		_ = os.Remove(c.path(trace))
	}

	list := c.hpcq(append([]string{"list"}, strings.Fields(tried.flag)...)...)
	if tried.want.reached {
		list.exits(0, "train", "eval", "prep")
	} else {
		list.exits(1, tried.says)
	}
	log := textOf(c.path(sshdLog))
	if handedOff := strings.Contains(log, "remote software version OpenSSH"); handedOff != tried.want.handedOff {
		t.Errorf("handed off: %t, want %t", handedOff, tried.want.handedOff)
	}
	hasJumpHost := strings.Contains(tried.client, "gate")
	if !tried.want.reached && !hasJumpHost && strings.Contains(log, "Accepted publickey") {
		t.Error("it logged in before it refused")
	}
	for _, trace := range []string{"ran", "master"} {
		if _, err := os.Stat(c.path(trace)); err == nil {
			t.Errorf("it left %s behind", trace)
		}
	}
}

// plainSession has ssh run a command and leave nothing behind, whatever the config wants of its session.
func plainSession(config string) []string {
	options := []string{"-T"}
	for _, option := range strings.Fields(`RemoteCommand=none SessionType=default ForkAfterAuthentication=no
		ControlPath=none ClearAllForwardings=yes`) {
		if keyword, _, _ := strings.Cut(option, "="); strings.Contains(config, keyword) {
			options = append(options, "-o", option)
		}
	}
	return options
}

var publicKeyName = regexp.MustCompile(`<\w+>`)

func (tried sshCase) setUp(c *cluster, keys string) {
	me, err := user.Current()
	must(c.t, err)
	fromHome, err := filepath.Rel(me.HomeDir, keys)
	must(c.t, err)
	fill := strings.NewReplacer("; ", "\n", "HOME", c.home, "~/KEYS", "~/"+fromHome, "KEYS", keys).Replace
	port := c.listenWithSSHD(keys, strings.Split(fill(tried.server), "\n"))
	fillAll := func(text string) string {
		text = strings.NewReplacer("PORT", port, "NAME", "[127.0.0.1]:"+port).Replace(text)
		return publicKeyName.ReplaceAllStringFunc(fill(text), func(name string) string {
			return strings.TrimSpace(textOf(filepath.Join(keys, strings.Trim(name, "<>")+".pub")))
		})
	}
	usual := "Host *; HostName 127.0.0.1; Port PORT; UserKnownHostsFile HOME/known_hosts; " +
		"GlobalKnownHostsFile /dev/null; UpdateHostKeys no; "
	if !strings.Contains(tried.client, "IdentityFile") {
		usual += "IdentityFile KEYS/key; "
	}
	c.write(sshConfigFile, fillAll(tried.client+"; "+usual))
	c.write("included", "Port "+port+"\n")
	c.write("known_hosts", fillAll(cmp.Or(tried.known, "NAME <host>")+"; "))
	// Whether there is a Kerberos ticket is up to the case, and not to whoever runs the tests.
	must(c.t, os.Symlink(programPath(c.t, tried.env == hasTicket), c.path("bin/klist")))
	c.env = append(slices.Clone(c.env), strings.Fields(fill(tried.env))...)
	c.flags = append(c.flags, "-F", c.path(sshConfigFile), "-H", "cluster")
}

// programPath finds true or false.
func programPath(t *testing.T, succeeds bool) string {
	path, err := exec.LookPath(strconv.FormatBool(succeeds))
	must(t, err)
	return path
}
