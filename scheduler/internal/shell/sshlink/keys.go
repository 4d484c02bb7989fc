package sshlink

import (
	"bytes"
	"crypto/x509"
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
		if _, err := ssh.ParsePublicKey(signer.PublicKey().Marshal()); err != nil {
			a.lastResort = a.settings.handOff("the agent has a key of a kind that hpcq lacks")
		}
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
		a.keyring.unprotected = file
		return nil, public
	}
	signer, err := ssh.ParsePrivateKey(pem)
	if err == nil {
		return signer, signer.PublicKey()
	}
	locked, isLocked := errors.AsType[*ssh.PassphraseMissingError](err)
	if isLocked && locked.PublicKey != nil {
		public = locked.PublicKey
	}
	inHardware := public != nil && strings.HasPrefix(public.Type(), "sk-")
	if !isLocked || inHardware {
		return a.foreignKey(file, public), public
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

// isUnprotected reports whether ssh ignores the key, because it is the user's and others can read or write it.
func isUnprotected(file string) bool {
	var stat syscall.Stat_t
	return syscall.Stat(file, &stat) == nil && int(stat.Uid) == os.Getuid() && stat.Mode&0o077 != 0
}

// foreignKey stands for a key that only OpenSSH can use. Without its public half it can only be the last resort.
func (a *authenticator) foreignKey(file string, public ssh.PublicKey) ssh.Signer {
	handOff := a.settings.handOff("IdentityFile " + file + " is a hardware key, or of a kind that hpcq lacks")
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
	passphrase, err := k.auth.prompt("Passphrase for "+k.file+":", true)
	if err != nil {
		return nil, err
	}
	signer, err := ssh.ParsePrivateKeyWithPassphrase(k.pem, []byte(passphrase))
	// As in ssh, no passphrase passes the key over.
	switch {
	case err == nil, passphrase == "":
		return signer, err
	case errors.Is(err, x509.IncorrectPasswordError):
		k.auth.promptErr = fmt.Errorf("that passphrase does not unlock %s", k.file)
		return nil, err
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
