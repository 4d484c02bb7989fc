package sshlink

import (
	"cmp"
	"errors"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
)

const (
	noRetry     = "hpcq does not try again by itself"
	checkTheKey = "check the user name and key with ssh"
	// tooManyFailures is in OpenSSH's last words once MaxAuthTries is used up.
	tooManyFailures = "Too many authentication failures"
	tooManyKeys     = "the server stops listening after a few wrong keys, so in the ssh config " +
		"name the right one with IdentityFile, and set IdentitiesOnly yes"
)

// adviceOnRefusal is the next step where no method was left.
func (a *authenticator) adviceOnRefusal() string {
	isOther := func(method string) bool { return !strings.HasPrefix(method, "gssapi") }
	takesOnlyKerberos := len(a.allowed) > 0 && !slices.ContainsFunc(a.allowed, isOther)
	if takesOnlyKerberos {
		return "set GSSAPIAuthentication yes in the ssh config, and get a ticket with kinit"
	}
	trouble := cmp.Or(a.keyring.trouble, a.settings.keyTrouble())
	switch {
	case trouble != "" && slices.Contains(a.allowed, "publickey"):
		return trouble
	case a.settings.isOn("batchmode"):
		return "BatchMode is on, so nothing was asked; " + checkTheKey
	}
	return checkTheKey
}

// keyTrouble is what the settings and their files show to be wrong with a login by key, and the next step. It is
// empty where they show nothing.
func (s settings) keyTrouble() string {
	if !s.permits("publickey") {
		return "PubkeyAuthentication is off, so no key was offered; turn it on in the ssh config"
	}
	if !slices.Contains(s.methods(), "publickey") {
		return "PreferredAuthentications leaves out publickey, so no key was offered; add it in the ssh config"
	}
	for _, file := range s.certificateFiles() {
		file = s.expand(file)
		if trouble := certificateTrouble(file, readPublicKey(file)); trouble != "" {
			return trouble
		}
	}
	missingKey := s.missingFile("IdentityFile", s.namedIdentities())
	return cmp.Or(missingKey, s.missingFile("CertificateFile", s["certificatefile"]))
}

// namedIdentities is empty where ssh -G has printed its defaults, of which most do not exist.
func (s settings) namedIdentities() []string {
	files := s["identityfile"]
	isUnlisted := func(file string) bool { return !slices.Contains(files, file) }
	if s.get("identityfile") == "" || !slices.ContainsFunc(defaultIdentities, isUnlisted) {
		return nil
	}
	return files
}

func (s settings) missingFile(keyword string, files []string) string {
	isMissing := func(file string) bool {
		_, err := os.Stat(file)
		return errors.Is(err, fs.ErrNotExist)
	}
	for _, file := range files {
		file, isCertain := replaceTokens(file, pathToken, s.pathTokens())
		// The public half is enough for a key that is in the agent.
		if isCertain && isMissing(file) && isMissing(file+".pub") {
			return keyword + " " + file + " does not exist; check its path in the ssh config"
		}
	}
	return ""
}

// certificateTrouble is empty for a certificate that is in date, and for any other key.
func certificateTrouble(place string, key ssh.PublicKey) string {
	certificate, ok := key.(*ssh.Certificate)
	if !ok {
		return ""
	}
	date := func(seconds uint64) string {
		return time.Unix(int64(min(seconds, math.MaxInt64)), 0).Format("2006-01-02 15:04")
	}
	now, it := uint64(time.Now().Unix()), "the certificate in "+place
	switch {
	case now >= certificate.ValidBefore:
		return it + " expired at " + date(certificate.ValidBefore) + "; get a new one"
	case now < certificate.ValidAfter:
		return it + " is not valid until " + date(certificate.ValidAfter) + "; wait until then"
	}
	return ""
}
