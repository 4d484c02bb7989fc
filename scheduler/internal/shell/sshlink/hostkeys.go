package sshlink

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	xknownhosts "golang.org/x/crypto/ssh/knownhosts"

	"hpcq/parse/model"
)

type asker func(model.Prompt) (string, error)

// hostKeyChecker compares a host's key with the known_hosts files.
type hostKeyChecker struct {
	settings settings
	ask      asker
	address  string // that the key is filed under
	known    *knownhosts.HostKeyDB
}

func newHostKeyChecker(s settings, ask asker) (*hostKeyChecker, error) {
	address := s.address()
	if alias := s.get("hostkeyalias"); alias != "" {
		address = net.JoinHostPort(alias, "22")
	}
	files := slices.Concat(s.paths("userknownhostsfile"), s.paths("globalknownhostsfile"))
	known, err := knownhosts.NewDB(slices.DeleteFunc(files, isMissing)...)
	if err != nil {
		return nil, final(fmt.Errorf("%w; mend that line, or pass --ssh-command", err))
	}
	return &hostKeyChecker{settings: s, ask: ask, address: address, known: known}, nil
}

func isMissing(file string) bool {
	_, err := os.Stat(file)
	return err != nil
}

// name is the host as known_hosts writes it.
func (c *hostKeyChecker) name() string { return knownhosts.Normalize(c.address) }

// algorithms puts those of the known keys first. It is empty for an unknown host, which may use any.
func (c *hostKeyChecker) algorithms() []string {
	algorithms := c.known.HostKeyAlgorithms(c.address)
	if len(algorithms) == 0 {
		return algorithms
	}
	// The others follow, so that a host with a key of another type is reported as changed.
	for _, algorithm := range ssh.SupportedAlgorithms().HostKeys {
		if !slices.Contains(algorithms, algorithm) {
			algorithms = append(algorithms, algorithm)
		}
	}
	return algorithms
}

func (c *hostKeyChecker) lookUp(key ssh.PublicKey) error {
	return c.known.HostKeyCallback()(c.address, &net.TCPAddr{}, key)
}

// check is an ssh.HostKeyCallback.
func (c *hostKeyChecker) check(_ string, _ net.Addr, key ssh.PublicKey) error {
	err := c.lookUp(key)
	// As in ssh, a certificate that no known authority vouches for counts as its bare key.
	unvouched := err != nil && !strings.Contains(err.Error(), "revoked")
	if certificate, ok := key.(*ssh.Certificate); ok && unvouched {
		key = certificate.Key
		err = c.lookUp(key)
	}
	if err == nil {
		return nil
	}
	mismatch, isMismatch := errors.AsType[*xknownhosts.KeyError](err)
	if !isMismatch {
		return final(fmt.Errorf("the host key of %s is refused: %w", c.name(), err))
	}
	if len(mismatch.Want) > 0 {
		return c.changed(key, mismatch.Want[0])
	}
	if err := c.acceptUnknown(key); err != nil {
		return err
	}
	c.remember(key)
	return nil
}

func (c *hostKeyChecker) changed(key ssh.PublicKey, old xknownhosts.KnownKey) error {
	change := fmt.Sprintf("the host key of %s has changed (it is now %s)", c.name(), ssh.FingerprintSHA256(key))
	advice := fmt.Sprintf("if the site changed it, remove %s:%d", old.Filename, old.Line)
	return final(fmt.Errorf("%s, so someone may be in between; %s", change, advice))
}

func (c *hostKeyChecker) acceptUnknown(key ssh.PublicKey) error {
	fingerprint := ssh.FingerprintSHA256(key)
	unknown := fmt.Sprintf("%s is not a known host; its %s key is %s", c.name(), key.Type(), fingerprint)
	switch c.settings.get("stricthostkeychecking") {
	case "false", "no", "off", "accept-new":
		return nil
	case "true", "yes":
		return final(errors.New(unknown + ", and StrictHostKeyChecking is on; add it to known_hosts"))
	}
	answer, err := c.ask(model.Prompt{Notice: unknown + ".", Text: "Trust it from now on (yes/no)?"})
	if err != nil {
		return final(fmt.Errorf("%s, and %w; log in once with ssh to accept it", unknown, err))
	}
	answer = strings.TrimSpace(answer)
	if strings.EqualFold(answer, "yes") || answer == fingerprint {
		return nil
	}
	return final(errors.New(unknown + `, and the answer was not "yes"`))
}

// remember does what it can: where the file cannot be written, the user is only asked again next time.
func (c *hostKeyChecker) remember(key ssh.PublicKey) {
	own := c.settings.paths("userknownhostsfile")
	if len(own) == 0 {
		return
	}
	name := c.name()
	if c.settings.is("hashknownhosts", "yes") {
		name = xknownhosts.HashHostname(name)
	}
	_ = appendLine(own[0], name+" "+string(ssh.MarshalAuthorizedKey(key)))
}

func appendLine(file, line string) error {
	old, _ := os.ReadFile(file)
	if len(old) > 0 && old[len(old)-1] != '\n' {
		line = "\n" + line
	}
	_ = os.MkdirAll(filepath.Dir(file), 0o700)
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = out.WriteString(line)
	return errors.Join(err, out.Close())
}
