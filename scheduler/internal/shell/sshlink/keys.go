package sshlink

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

func sameKey(a, b ssh.PublicKey) bool { return bytes.Equal(a.Marshal(), b.Marshal()) }

// keys lists what to offer, in ssh's order: certificates, the agent's keys, then key files.
func (a *authenticator) keys() []ssh.Signer {
	s := a.settings
	fromAgent := a.agentKeys()
	var namedInAgent, fromFiles []ssh.Signer
	certificates := slices.Clone(s["certificatefile"])
	for _, file := range s["identityfile"] {
		certificates = append(certificates, file+"-cert.pub")
		signer, public := a.loadKey(s.expand(file))
		if at := indexOfKey(fromAgent, public); at >= 0 {
			namedInAgent = append(namedInAgent, fromAgent[at])
			fromAgent = slices.Delete(fromAgent, at, at+1)
		} else if signer != nil {
			fromFiles = append(fromFiles, signer)
		}
	}
	var certified []ssh.Signer
	everyKey := slices.Concat(namedInAgent, fromAgent, fromFiles)
	for _, file := range certificates {
		certified = append(certified, certify(s.expand(file), everyKey)...)
	}
	if s.is("identitiesonly", "yes") {
		fromAgent = nil
	}
	return slices.Concat(certified, namedInAgent, fromAgent, fromFiles)
}

// indexOfKey is -1 where no signer has the key, or the key is not known.
func indexOfKey(signers []ssh.Signer, key ssh.PublicKey) int {
	if key == nil {
		return -1
	}
	return slices.IndexFunc(signers, func(signer ssh.Signer) bool { return sameKey(signer.PublicKey(), key) })
}

// certify pairs the certificate in a file, if it holds one, with each signer that has its key.
func certify(file string, signers []ssh.Signer) []ssh.Signer {
	certificate, ok := readPublicKey(file).(*ssh.Certificate)
	if !ok {
		return nil
	}
	var certified []ssh.Signer
	for _, signer := range signers {
		if !sameKey(signer.PublicKey(), certificate.Key) {
			continue
		}
		if paired, err := ssh.NewCertSigner(certificate, signer); err == nil {
			certified = append(certified, paired)
		}
	}
	return certified
}

func (a *authenticator) agentKeys() []ssh.Signer {
	socket := os.Getenv("SSH_AUTH_SOCK")
	if set := a.settings["identityagent"]; len(set) > 0 && set[0] != "SSH_AUTH_SOCK" {
		socket = os.ExpandEnv(a.settings.expand(a.settings.get("identityagent")))
	}
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return nil
	}
	a.close()
	a.agent = conn
	signers, _ := agent.NewClient(conn).Signers() // an agent that fails has no keys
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
		a.systemOnly = true
		return nil, public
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

// lockedKey asks for its passphrase only once the server has said that it would take the key.
type lockedKey struct {
	auth   *authenticator
	file   string
	pem    []byte
	public ssh.PublicKey
}

func (k lockedKey) unlock() (ssh.Signer, error) {
	passphrase, err := k.auth.prompt("Passphrase for "+k.file+":", true)
	if err != nil {
		return nil, err
	}
	signer, err := ssh.ParsePrivateKeyWithPassphrase(k.pem, []byte(passphrase))
	// As in ssh, no passphrase passes the key over.
	if err != nil && passphrase != "" {
		k.auth.promptErr = fmt.Errorf("that passphrase does not unlock %s", k.file)
	}
	return signer, err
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
	if flexible, ok := signer.(ssh.AlgorithmSigner); ok {
		return flexible.SignWithAlgorithm(random, data, algorithm)
	}
	return signer.Sign(random, data)
}
