package faulttest

import (
	"bytes"
	"encoding/pem"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/crypto/ssh"

	"hpcq/internal/sshtest"
)

// keyFile is the user's key, in the home folder.
const keyFile = "key"

var errRefused = errors.New("refused")

// loginNode is a cluster's SSH server.
type loginNode struct {
	*sshtest.Server
	// While refusing is set it takes no key, as when the home folders are away.
	refusing atomic.Bool
	refusals atomic.Int32
}

// newKey writes the user's key pair to the home folder.
func (c *cluster) newKey() ssh.PublicKey {
	private, signer := sshtest.NewKey(c.t)
	block, err := ssh.MarshalPrivateKey(private, "")
	must(c.t, err)
	c.write(keyFile, string(pem.EncodeToMemory(block)))
	c.write(keyFile+".pub", string(ssh.MarshalAuthorizedKey(signer.PublicKey())))
	return signer.PublicKey()
}

// listen starts a server, and aims hpcq at it.
func (c *cluster) listen(config *ssh.ServerConfig, maxSessions int) *sshtest.Server {
	host := sshtest.Host{Home: c.home, Path: c.searchPath(), Env: c.env, MaxSessions: maxSessions}
	server := sshtest.Listen(c.t, config, host)
	c.flags = append(c.flags, "-H", server.Destination)
	return server
}

// listenForKeys starts a server that takes the user's key.
func (c *cluster) listenForKeys(maxSessions int) *loginNode {
	node := &loginNode{}
	authorized := c.newKey()
	checkKey := func(_ ssh.ConnMetadata, offered ssh.PublicKey) (*ssh.Permissions, error) {
		if node.refusing.Load() || !bytes.Equal(authorized.Marshal(), offered.Marshal()) {
			node.refusals.Add(1)
			return nil, errRefused
		}
		return nil, nil
	}
	node.Server = c.listen(&ssh.ServerConfig{PublicKeyCallback: checkKey}, maxSessions)
	return node
}

// overSSH puts the cluster behind a login. It needs no OpenSSH.
func (c *cluster) overSSH() *loginNode {
	node := c.listenForKeys(1)
	node.WriteSSH(c.t, c.path("bin"))
	return node
}

const sshConfigFile = "ssh_config"

// configureOpenSSH leads the system's ssh, and hpcq, to the server. The settings come first, and so they win.
func (c *cluster) configureOpenSSH(node *loginNode, settings ...string) {
	if _, err := exec.LookPath("ssh"); err != nil {
		c.t.Skip("needs OpenSSH's ssh")
	}
	lines := slices.Concat(settings, node.Address(), []string{
		"UserKnownHostsFile " + node.KnownHosts, "GlobalKnownHostsFile /dev/null", "UpdateHostKeys no",
	})
	c.write(sshConfigFile, strings.Join(lines, "\n")+"\n")
	c.flags = append(c.flags, "-F", c.path(sshConfigFile))
}

// ssh starts the system's ssh, with the config that hpcq has.
func (c *cluster) ssh(args ...string) *process {
	return c.startProgram("ssh", append([]string{"-F", c.path(sshConfigFile), "-o", "BatchMode=yes"}, args...)...)
}
