package sshlink

import (
	"crypto/rsa"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

const certificateSuffix = "-cert-v01@openssh.com"

// allows reports whether a list of algorithms has one. With no ssh to print the list, it has all.
func (s settings) allows(key, algorithm string) bool {
	return s[key] == nil || slices.Contains(strings.Split(s.get(key), ","), algorithm)
}

// choose keeps those of our algorithms that a setting lists. A weak one is used only where it is listed.
func (s settings) choose(key string, sound, weak []string) []string {
	if s[key] == nil {
		return sound
	}
	isUnlisted := func(algorithm string) bool { return !s.allows(key, algorithm) }
	return slices.DeleteFunc(slices.Concat(sound, weak), isUnlisted)
}

func (s settings) transport() ssh.Config {
	sound, weak := ssh.SupportedAlgorithms(), ssh.InsecureAlgorithms()
	return ssh.Config{
		KeyExchanges: s.choose("kexalgorithms", sound.KeyExchanges, weak.KeyExchanges),
		Ciphers:      s.choose("ciphers", sound.Ciphers, weak.Ciphers),
		MACs:         s.choose("macs", sound.MACs, weak.MACs),
	}
}

// hostKeyAlgorithms is in ssh's order, so that an unknown host shows the fingerprint that ssh would.
func (s settings) hostKeyAlgorithms() []string {
	const key = "hostkeyalgorithms"
	chosen := s.choose(key, ssh.SupportedAlgorithms().HostKeys, ssh.InsecureAlgorithms().HostKeys)
	listed := strings.Split(s.get(key), ",")
	slices.SortStableFunc(chosen, func(a, b string) int { return slices.Index(listed, a) - slices.Index(listed, b) })
	return chosen
}

// unmetAlgorithms names a list of which we have nothing. The library would take that as leave to use its own.
func (s settings) unmetAlgorithms() string {
	transport := s.transport()
	switch {
	case len(transport.KeyExchanges) == 0:
		return "KexAlgorithms"
	case len(transport.Ciphers) == 0:
		return "Ciphers"
	case len(transport.MACs) == 0:
		return "MACs"
	case len(s.hostKeyAlgorithms()) == 0:
		return "HostKeyAlgorithms"
	}
	return ""
}

// signaturesOf lists the algorithms in which a bare key can sign.
func signaturesOf(key ssh.PublicKey) []string {
	if key.Type() == ssh.KeyAlgoRSA {
		return []string{ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256, ssh.KeyAlgoRSA}
	}
	return []string{key.Type()}
}

// acceptedSignatures is empty for a key of the user's that may not be offered.
func (s settings) acceptedSignatures(key ssh.PublicKey) []string {
	// An agent's keys come unparsed.
	key, err := ssh.ParsePublicKey(key.Marshal())
	if err != nil || s.isTooShort(key) {
		return nil
	}
	_, isCertificate := key.(*ssh.Certificate)
	return slices.DeleteFunc(signaturesOf(bareKey(key)), func(algorithm string) bool {
		if isCertificate {
			algorithm = strings.TrimSuffix(algorithm, "@openssh.com") + certificateSuffix
		}
		return !s.allows("pubkeyacceptedalgorithms", algorithm)
	})
}

func (s settings) isTooShort(key ssh.PublicKey) bool {
	const leastEverAccepted = 1024
	plain, ok := bareKey(key).(ssh.CryptoPublicKey)
	if !ok {
		return false
	}
	rsaKey, isRSA := plain.CryptoPublicKey().(*rsa.PublicKey)
	return isRSA && rsaKey.N.BitLen() < max(s.number("requiredrsasize"), leastEverAccepted)
}
