package sshlink

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

func sameKey(a, b ssh.PublicKey) bool { return bytes.Equal(a.Marshal(), b.Marshal()) }

// keys lists what to offer, in ssh's order: certificates, the agent's keys, then key files.
func (a *authenticator) keys() []ssh.Signer {
	s := a.settings
	inAgent := a.agentKeys()
	othersInAgent := slices.Clone(inAgent)
	var namedInAgent, fromFiles []ssh.Signer
	for _, file := range s["identityfile"] {
		signer, public := a.loadKey(s.expand(file))
		if at := indexOfKey(othersInAgent, public); at >= 0 {
			namedInAgent = append(namedInAgent, othersInAgent[at])
			othersInAgent = slices.Delete(othersInAgent, at, at+1)
		} else if signer != nil {
			fromFiles = append(fromFiles, signer)
		}
	}
	if s.is("identitiesonly", "yes") {
		othersInAgent = nil
	}
	plain := slices.Concat(namedInAgent, othersInAgent, fromFiles)
	var certified []ssh.Signer
	for _, file := range s.certificateFiles() {
		certified = append(certified, certify(s.expand(file), plain, inAgent)...)
	}
	return append(certified, plain...)
}

// certificateFiles are those beside the keys, unless some are named.
func (s settings) certificateFiles() []string {
	if named := s["certificatefile"]; len(named) > 0 {
		return named
	}
	var files []string
	for _, key := range s["identityfile"] {
		files = append(files, strings.TrimSuffix(key, "-cert.pub")+"-cert.pub")
	}
	return files
}

// indexOfKey is -1 where no signer has the key, or the key is not known.
func indexOfKey(signers []ssh.Signer, key ssh.PublicKey) int {
	if key == nil {
		return -1
	}
	return slices.IndexFunc(signers, func(signer ssh.Signer) bool { return sameKey(signer.PublicKey(), key) })
}

// certify pairs the certificate in a file, if it holds one, with a signer that has its key.
func certify(file string, signers, inAgent []ssh.Signer) []ssh.Signer {
	certificate, ok := readPublicKey(file).(*ssh.Certificate)
	if !ok {
		return nil
	}
	if at := indexOfKey(signers, certificate.Key); at >= 0 {
		if paired, err := ssh.NewCertSigner(certificate, signers[at]); err == nil {
			return []ssh.Signer{paired}
		}
	}
	if at := indexOfKey(inAgent, certificate); at >= 0 {
		return inAgent[at : at+1]
	}
	return nil
}

// agentSocket is empty where the agent is turned off.
func (s settings) agentSocket() string {
	if s["identityagent"] == nil || s.is("identityagent", "SSH_AUTH_SOCK") {
		return os.Getenv("SSH_AUTH_SOCK")
	}
	socket := s.expand(s.get("identityagent"))
	if variable, ok := strings.CutPrefix(socket, "$"); ok {
		return os.Getenv(variable)
	}
	return socket
}

func (a *authenticator) agentKeys() []ssh.Signer {
	conn, err := net.Dial("unix", a.settings.agentSocket())
	if err != nil {
		return nil
	}
	a.close()
	a.agent = conn
	signers, _ := agent.NewClient(conn).Signers() // an agent that fails has no keys
	for _, signer := range signers {
		key, err := ssh.ParsePublicKey(signer.PublicKey().Marshal())
		if err != nil {
			a.lastResort = a.settings.handOff("the agent has a key of a kind that hpcq lacks")
		}
		a.keyring.trouble = cmp.Or(a.keyring.trouble, certificateTrouble("your agent", key))
	}
	return signers
}

func readPublicKey(file string) ssh.PublicKey {
	text, _ := os.ReadFile(file)
	key, _, _, _, _ := ssh.ParseAuthorizedKey(text)
	return key
}

// loadKey returns the key in a file, or nil, and its public half where that is known.
func (a *authenticator) loadKey(file string) (ssh.Signer, ssh.PublicKey) {
	public := readPublicKey(strings.TrimSuffix(file, ".pub") + ".pub")
	pem, err := os.ReadFile(file)
	if err != nil {
		return nil, public
	}
	isPrivate := bytes.Contains(pem, []byte("PRIVATE KEY"))
	if !isPrivate {
		return nil, public
	}
	if isUnprotected(file) {
		a.keyring.trouble = file + " is ignored, since others can read or write it; run chmod 600 on it"
		return nil, public
	}
	if isMangled(pem) {
		return a.foreignKey(file, "has line ends or text that ssh may not take", public), public
	}
	signer, err := ssh.ParsePrivateKey(pem)
	locked, isLocked := errors.AsType[*ssh.PassphraseMissingError](err)
	var own ssh.PublicKey
	if err == nil {
		own = signer.PublicKey()
	} else if isLocked {
		own = locked.PublicKey
	}
	// ssh offers what the .pub holds.
	if own != nil && public != nil && !sameKey(own, bareKey(public)) {
		a.keyring.trouble = file + ".pub belongs to another key; remove it"
		return a.foreignKey(file, "has another key's .pub", public), public
	}
	if err == nil {
		return signer, own
	}
	if own != nil {
		public = own
	}
	inHardware := public != nil && strings.HasPrefix(public.Type(), "sk-")
	if !isLocked || inHardware {
		return a.foreignKey(file, "is a hardware key, or of a kind that hpcq lacks", public), public
	}
	key := lockedKey{auth: a, file: file, pem: pem, public: public}
	if public != nil {
		return key, public
	}
	// An old format hides even its public half, so it is unlocked at once.
	signer, err = key.unlock()
	if err != nil {
		return nil, nil
	}
	return signer, signer.PublicKey()
}

// isMangled reports whether a key in OpenSSH's format has been changed, as by pasting, in a way that only Go forgives.
func isMangled(pem []byte) bool {
	const label = " OPENSSH PRIVATE KEY-----"
	text := string(pem)
	isIntact := strings.HasPrefix(text, "-----BEGIN"+label+"\n") && strings.Contains(text, "\n-----END"+label+"\n")
	return strings.Contains(text, label) && !isIntact
}

// isUnprotected reports whether ssh ignores the key, because it is the user's and others can read or write it.
func isUnprotected(file string) bool {
	var stat syscall.Stat_t
	return syscall.Stat(file, &stat) == nil && int(stat.Uid) == os.Getuid() && stat.Mode&0o077 != 0
}

// foreignKey stands for a key that is left to OpenSSH. Without its public half it can only be the last resort.
func (a *authenticator) foreignKey(file, why string, public ssh.PublicKey) ssh.Signer {
	handOff := a.settings.handOff("IdentityFile " + file + " " + why)
	if public == nil {
		a.lastResort = handOff
		return nil
	}
	return foreignKey{public, handOff}
}

// foreignKey is offered like any other, so that only a server which would take it causes a hand-off.
type foreignKey struct {
	public  ssh.PublicKey
	handOff error
}

func (k foreignKey) PublicKey() ssh.PublicKey { return k.public }

func (k foreignKey) Sign(io.Reader, []byte) (*ssh.Signature, error) { return nil, k.handOff }

// lockedKey asks for its passphrase only once the server has said that it would take the key.
type lockedKey struct {
	auth   *authenticator
	file   string
	pem    []byte
	public ssh.PublicKey
}

func (k lockedKey) unlock() (ssh.Signer, error) {
	if k.auth.promptErr != nil {
		return nil, k.auth.promptErr
	}
	if !k.auth.settings.mayPrompt() {
		k.auth.promptErr = fmt.Errorf("%s is locked, and BatchMode or NumberOfPasswordPrompts forbids asking", k.file)
		return nil, k.auth.promptErr
	}
	got, err := askPassphrase(k.file, k.pem, k.auth.settings.passphraseTries(), func(complaint string) (string, error) {
		k.auth.notice += complaint
		return k.auth.prompt("Passphrase for "+k.file+":", true)
	})
	if err != nil {
		k.auth.promptErr = cmp.Or(k.auth.promptErr, err)
		return nil, err
	}
	// As in ssh, no passphrase passes the key over.
	if got.err == nil || got.passphrase == "" {
		return got.signer, got.err
	}
	k.auth.lastResort = k.auth.settings.handOff("IdentityFile " + k.file + " is locked in a way that hpcq lacks")
	return nil, k.auth.lastResort
}

func (k lockedKey) PublicKey() ssh.PublicKey { return k.public }

func (k lockedKey) Sign(random io.Reader, data []byte) (*ssh.Signature, error) {
	return k.SignWithAlgorithm(random, data, "")
}

func (k lockedKey) SignWithAlgorithm(random io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	signer, err := k.unlock()
	if err != nil {
		return nil, err
	}
	return signWith(signer, random, data, algorithm)
}
