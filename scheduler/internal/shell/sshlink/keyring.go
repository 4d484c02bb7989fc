package sshlink

import (
	"io"

	"golang.org/x/crypto/ssh"
)

// keyring goes on to the next key where one cannot sign, as ssh does. The library gives up on them all.
type keyring struct {
	rest    []ssh.Signer // those after a key that could not sign
	failure error        // why it could not
	trouble string       // what is wrong with one of the keys, and the next step
}

// offer leaves out what the settings do not accept.
func (k *keyring) offer(s settings, signers []ssh.Signer) ssh.AuthMethod {
	k.rest = nil
	var offers []ssh.Signer
	for i, signer := range signers {
		if algorithms := s.acceptedSignatures(signer.PublicKey()); len(algorithms) > 0 {
			offers = append(offers, offeredKey{Signer: signer, algorithms: algorithms, ring: k, rest: signers[i+1:]})
		}
	}
	return ssh.PublicKeys(offers...)
}

// offeredKey is an ssh.MultiAlgorithmSigner.
type offeredKey struct {
	ssh.Signer
	algorithms []string
	ring       *keyring
	rest       []ssh.Signer
}

func (k offeredKey) Algorithms() []string { return k.algorithms }

func (k offeredKey) SignWithAlgorithm(random io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	signature, err := signWith(k.Signer, random, data, algorithm)
	if err != nil {
		k.ring.rest = k.rest
		k.ring.failure = err
	}
	return signature, err
}

func signWith(signer ssh.Signer, random io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	if flexible, ok := signer.(ssh.AlgorithmSigner); ok {
		return flexible.SignWithAlgorithm(random, data, algorithm)
	}
	return signer.Sign(random, data)
}
