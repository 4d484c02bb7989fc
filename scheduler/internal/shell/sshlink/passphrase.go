package sshlink

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"

	"golang.org/x/crypto/ssh"
)

// passphraseTries is as in ssh. A mistake stays on this machine, and so locks no account.
func (s settings) passphraseTries() int { return cmp.Or(s.number("numberofpasswordprompts"), 3) }

// unlocking is what came of a passphrase. err is set where it is empty, or the key is of a kind that hpcq lacks.
type unlocking struct {
	passphrase string
	signer     ssh.Signer
	err        error
}

// askPassphrase asks until an answer is not known to be wrong. ask shows the complaint, if any, before its question.
func askPassphrase(file string, pem []byte, tries int, ask func(complaint string) (string, error)) (unlocking, error) {
	complaint := ""
	for range tries {
		passphrase, err := ask(complaint)
		if err != nil {
			return unlocking{}, err
		}
		signer, err := ssh.ParsePrivateKeyWithPassphrase(pem, []byte(passphrase))
		if passphrase == "" || !errors.Is(err, x509.IncorrectPasswordError) {
			return unlocking{passphrase, signer, err}, nil
		}
		complaint = "That passphrase does not unlock the key. Try again, or give none to pass the key over."
	}
	return unlocking{}, fmt.Errorf("that passphrase does not unlock %s; try again", file)
}
