package sshlink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"hpcq/parse/model"
)

type asker func(model.Prompt) (string, error)

// hostKeyChecker compares a host's key with the known_hosts files.
type hostKeyChecker struct {
	settings settings
	ask      asker
	name     string // the host as known_hosts writes it
	known    knownKeys
	trusted  ssh.PublicKey // in the first key exchange, and so in the later ones
}

func newHostKeyChecker(s settings, ask asker) *hostKeyChecker {
	name := cmp.Or(s.get("hostkeyalias"), knownhosts.Normalize(s.address()))
	return &hostKeyChecker{settings: s, ask: ask, name: name, known: s.knownKeysOf(name)}
}

// algorithms is in the order in which ssh would ask for them, which decides the key that the host shows.
func (c *hostKeyChecker) algorithms(ctx context.Context) ([]string, error) {
	const key = "hostkeyalgorithms"
	s := c.settings
	listed := s.hostKeyAlgorithms()
	best, _, _ := strings.Cut(s.get(key), ",")
	knownFirst := c.known.expectedFirst(listed)
	if c.known.expects(strings.TrimSuffix(best, certificateSuffix)) || slices.Equal(knownFirst, listed) {
		return listed, nil
	}
	// ssh keeps to an order that a config spells out, and ssh -G does not tell that from a list with removals.
	unconfigured, err := resolve(ctx, "localhost", os.DevNull)
	extendsDefault := err == nil && strings.HasPrefix(s.get(key), unconfigured.get(key))
	if s[key] == nil || extendsDefault {
		return knownFirst, nil
	}
	return nil, s.handOff("HostKeyAlgorithms prefers a key that is not known")
}

// check is an ssh.HostKeyCallback.
func (c *hostKeyChecker) check(_ string, remote net.Addr, key ssh.PublicKey) error {
	if c.trusted != nil && sameKey(c.trusted, key) {
		return nil
	}
	// A ProxyCommand, such as FreeIPA's, may have written the key by now.
	c.known = c.settings.knownKeysOf(c.name)
	if err := c.judge(key, remote); err != nil {
		return err
	}
	c.trusted = key
	return nil
}

func (c *hostKeyChecker) judge(key ssh.PublicKey, remote net.Addr) error {
	s := c.settings
	if s.isTooShort(key) {
		return final(fmt.Errorf("the host key of %s is shorter than RequiredRSASize; tell the admins", c.name))
	}
	if line, revoked := c.known.revocationOf(key); revoked {
		return c.refuse(fmt.Errorf("the host key of %s is revoked by %s; tell the admins", c.name, line.place))
	}
	if slices.ContainsFunc(c.known, knownKey.mayRevokeAny) {
		return s.handOff("hpcq cannot read a @revoked line of known_hosts")
	}
	if c.isCertified(key, c.known) {
		return nil
	}
	// As in ssh, a certificate that no known authority vouches for counts as its bare key.
	bare := bareKey(key)
	isListed := func(algorithm string) bool { return s.allows("hostkeyalgorithms", algorithm) }
	switch {
	case !slices.ContainsFunc(signaturesOf(bare), isListed):
		return s.handOff("HostKeyAlgorithms takes the host's key only with a certificate that is vouched for")
	case c.differsAtAddress(bare, remote):
		return s.handOff("CheckHostIP finds another key under the address")
	case c.known.has(plainKey, bare):
		return nil
	case c.known.hasAuthorityOf(key):
		return s.handOff("hpcq cannot accept the host's certificate")
	case slices.ContainsFunc(c.known, knownKey.isUnreadable):
		return s.handOff("hpcq cannot read a line of known_hosts")
	}
	if old := c.known.marked(plainKey); len(old) > 0 {
		// ssh looks for a certificate without the port before it falls back on the bare key.
		if _, isCertificate := key.(*ssh.Certificate); isCertificate && c.isKnownWithoutPort(key) {
			return s.handOff("known_hosts has the host without its port, and another key with it")
		}
		return c.refuse(c.changed(bare, old[0]))
	}
	if c.isKnownWithoutPort(key) {
		return nil
	}
	if err := c.acceptUnknown(bare); err != nil {
		return err
	}
	c.remember(bare)
	return nil
}

func (c *hostKeyChecker) isCertified(key ssh.PublicKey, known knownKeys) bool {
	certificate, ok := key.(*ssh.Certificate)
	if !ok || certificate.CertType != ssh.HostCert || !known.hasAuthorityOf(key) {
		return false
	}
	s := c.settings
	principal := cmp.Or(s.get("hostkeyalias"), s.get("hostname"))
	valid := new(ssh.CertChecker).CheckCert(principal, certificate) == nil
	return valid && s.allows("casignaturealgorithms", certificate.Signature.Format)
}

// isKnownWithoutPort is ssh's last look for a host on another port than 22.
func (c *hostKeyChecker) isKnownWithoutPort(key ssh.PublicKey) bool {
	if c.settings.isOn("hostkeyalias") {
		return false
	}
	known := c.settings.knownKeysOf(c.settings.get("hostname"))
	_, revoked := known.revocationOf(key)
	return !revoked && (c.isCertified(key, known) || known.has(plainKey, bareKey(key)))
}

// differsAtAddress is the check of CheckHostIP, which passes over loopback, and a proxy's connection with no address.
func (c *hostKeyChecker) differsAtAddress(key ssh.PublicKey, remote net.Addr) bool {
	address, isTCP := remote.(*net.TCPAddr)
	if !c.settings.isOn("checkhostip") || !isTCP || address.Port == 0 || address.IP.IsLoopback() {
		return false
	}
	known := c.settings.knownKeysOf(knownhosts.Normalize(address.String()))
	return len(known.marked(plainKey)) > 0 && !known.has(plainKey, key)
}

// refuse leaves it to ssh where checking is off: it goes on, and sends no password to such a host.
func (c *hostKeyChecker) refuse(err error) error {
	if c.settings.is("stricthostkeychecking", "false", "no", "off") {
		return c.settings.handOff("StrictHostKeyChecking is off, and the key is changed or revoked")
	}
	return final(err)
}

func (c *hostKeyChecker) changed(key ssh.PublicKey, old knownKey) error {
	change := fmt.Sprintf("the host key of %s has changed (it is now %s)", c.name, ssh.FingerprintSHA256(key))
	return errors.New(change + ", " + adviceOnChangedKey(old.place))
}

func adviceOnChangedKey(place string) string {
	return "so someone may be in between; if the site changed it, remove " + place
}

func (c *hostKeyChecker) acceptUnknown(key ssh.PublicKey) error {
	fingerprint := ssh.FingerprintSHA256(key)
	unknown := fmt.Sprintf("%s is not a known host; its %s key is %s", c.name, key.Type(), fingerprint)
	if len(c.settings.paths("userknownhostsfile")) == 0 {
		return final(errors.New(unknown + ", and UserKnownHostsFile is none; name a file for it"))
	}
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
	name := c.name
	if c.settings.is("hashknownhosts", "yes") {
		name = knownhosts.HashHostname(name)
	}
	_ = appendLine(c.settings.paths("userknownhostsfile")[0], name+" "+string(ssh.MarshalAuthorizedKey(key)))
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
