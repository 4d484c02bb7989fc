package faulttest

import (
	"crypto/ed25519"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

const (
	sshdProgram = "/usr/sbin/sshd"
	sshdLog     = "sshd.log"
)

// needOpenSSH skips a test where there is no ssh, or no sshd that starts, as for root without /run/sshd.
func needOpenSSH(t *testing.T) {
	const trial = `ssh -V && ssh-keygen -q -N '' -t ed25519 -f "$1" && "$0" -t -f /dev/null -h "$1"`
	said, err := exec.Command("sh", "-c", trial, sshdProgram, filepath.Join(t.TempDir(), "key")).CombinedOutput()
	if err != nil {
		t.Skipf("needs OpenSSH: %s", said)
	}
}

// keyScript makes the keys that the cases of an ssh config name. The server takes those in "authorized".
const keyScript = `set -e
new() { name=$1; shift; ssh-keygen -q -C '' -N '' -t ed25519 -f "$name" "$@"; }
for name in host key stranger authority certified expired; do new $name; done
new locked -N 'open sesame'
new ecdsa -t ecdsa
new rsa -t rsa -b 2048
new pem -t ecdsa -m PEM
new host_ecdsa -t ecdsa
cp rsa host_rsa; cp rsa.pub host_rsa.pub; cut -d' ' -f2 rsa.pub >blob_rsa.pub
sign() { ssh-keygen -q -s authority -I test "$@"; }
sign -n "$(id -un)" certified.pub
sign -n "$(id -un)" -V 20200101:20200102 expired.pub
cp certified bare
for name in host_elsewhere host_expired; do cp host.pub $name.pub; done
sign -h -n 127.0.0.1,alias host.pub
sign -h -n elsewhere host_elsewhere.pub
sign -h -n 127.0.0.1 -V 20200101:20200102 host_expired.pub
ssh-keygen -q -k -f host.krl host.pub
ssh-keygen -q -k -f stranger.krl stranger.pub
mkdir 'a b'
for name in 'a b/key' key_alias key_cluster key_127.0.0.1 "key_$(id -un)" "key_$(id -u)" key_% unprotected \
	"short_$(uname -n | cut -d. -f1)" "long_$(uname -n)"; do cp key "$name"; done
chmod 644 unprotected
awk '{ printf "%s\r\n", $0 }' key >crlf; printf %s "$(cat key)" >unended; cp key mismatched
cp stranger.pub mismatched.pub; chmod 600 crlf unended
cp key.pub public_only.pub
cp key hardware; sed -i.old 2d hardware
cat key.pub locked.pub ecdsa.pub rsa.pub pem.pub hardware.pub >authorized
echo "alias $(cat host.pub)" | tee hashed 'a b/known_hosts' >known_alias
ssh-keygen -q -H -f hashed >/dev/null 2>&1
`

// makeKeys returns their folder, in which "agent" is the socket of an agent that holds "key".
func makeKeys(t *testing.T) string {
	// The path of t.TempDir can be too long for a socket.
	folder, err := os.MkdirTemp("", "keys")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	// No test has an authenticator, so this is a hardware key's public half, beside a file that nobody can use.
	point := strings.Repeat("k", ed25519.PublicKeySize)
	hardware := ssh.Marshal(struct{ Type, Key, Application string }{ssh.KeyAlgoSKED25519, point, "ssh:"})
	public, err := ssh.ParsePublicKey(hardware)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(folder, "hardware.pub"), ssh.MarshalAuthorizedKey(public), 0o600))
	script := exec.Command("sh", "-c", keyScript)
	script.Dir = folder
	if said, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	private, err := ssh.ParseRawPrivateKey([]byte(textOf(filepath.Join(folder, "key"))))
	must(t, err)
	ring := agent.NewKeyring()
	must(t, ring.Add(agent.AddedKey{PrivateKey: private}))
	serveEach(t, "unix", filepath.Join(folder, "agent"), func(conn net.Conn) { _ = agent.ServeAgent(ring, conn) })
	return folder
}

// serveEach listens until the test ends.
func serveEach(t *testing.T, network, address string, serve func(net.Conn)) net.Addr {
	listener, err := net.Listen(network, address)
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				serve(conn)
				_ = conn.Close()
			}()
		}
	}()
	return listener.Addr()
}

// listenWithSSHD puts the cluster behind OpenSSH's own server, one for each connection, and returns the port.
// The settings come first, and so they win.
func (c *cluster) listenWithSSHD(keys string, settings []string) string {
	c.write(".profile", "PATH='"+c.searchPath()+"'\n")
	isUnset := func(variable string) bool { return strings.HasSuffix(variable, "=") }
	c.write("sshd_config", strings.Join(slices.Concat(settings, []string{
		"HostKey " + keys + "/host", "AuthorizedKeysFile " + keys + "/authorized",
		"TrustedUserCAKeys " + keys + "/authority.pub", "StrictModes no", "PermitUserRC no",
		"PasswordAuthentication no", "KbdInteractiveAuthentication no", "LogLevel DEBUG1",
		"KexAlgorithms curve25519-sha256", // the default takes most of a case's time
		`SetEnv "` + strings.Join(slices.DeleteFunc(slices.Clone(c.env), isUnset), `" "`) + `"`,
	}), "\n")+"\n")
	address := serveEach(c.t, "tcp", "127.0.0.1:0", func(conn net.Conn) {
		socket, err := conn.(*net.TCPConn).File()
		if err != nil {
			return
		}
		defer func() { _ = socket.Close() }()
		sshd := exec.Command(sshdProgram, "-i", "-f", c.path("sshd_config"), "-E", c.path(sshdLog))
		sshd.Stdin = socket
		sshd.Stdout = socket
		_ = sshd.Run() // its log says what went wrong
	})
	_, port, _ := net.SplitHostPort(address.String())
	return port
}
