package sshlink

import (
	"testing"

	"golang.org/x/crypto/ssh"

	"hpcq/internal/sshtest"
)

// Whether ssh then falls back on the bare key depends on its version.
func TestAKnownKeyIsLeftToSSHWhereOnlyCertificatesAreListed(t *testing.T) {
	_, signer := sshtest.NewKey(t)
	key := signer.PublicKey()
	onlyCertificates := settings{"hostkeyalgorithms": {ssh.CertAlgoED25519v01}}
	checker := hostKeyChecker{settings: onlyCertificates, known: knownKeys{{key: key}}}
	if err := checker.judge(&ssh.Certificate{Key: key, SignatureKey: key}, nil); !isHandOff(err) {
		t.Errorf("got %v", err)
	}
}
