package sshlink

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/crypto/ssh"
)

// The lines of known_hosts are matched here, because the library's rules are not ssh's: it gives a wildcard a port,
// revokes a key for every host, and takes an authority's key as the host's own.

// marker is the word before the hosts on a line.
type marker string

const (
	plainKey     marker = ""
	authorityKey marker = "@cert-authority"
	revokedKey   marker = "@revoked"
)

// knownKey is a line of known_hosts.
type knownKey struct {
	marker marker
	key    ssh.PublicKey // nil if it cannot be read
	place  string
}

func (k knownKey) isUnreadable() bool { return k.key == nil }

func (k knownKey) mayRevokeAny() bool { return k.marker == revokedKey && k.isUnreadable() }

// knownKeys is the lines about one host.
type knownKeys []knownKey

func (s settings) knownKeysOf(host string) knownKeys {
	var known knownKeys
	for _, file := range slices.Concat(s.paths("userknownhostsfile"), s.paths("globalknownhostsfile")) {
		text, _ := os.ReadFile(file) // ssh passes over a file that it cannot read
		for i, line := range strings.Split(string(text), "\n") {
			if entry, ok := readKnownKey(line, host); ok {
				entry.place = placeOf(file, strconv.Itoa(i+1))
				known = append(known, entry)
			}
		}
	}
	return known
}

func placeOf(file, line string) string { return "line " + line + " of " + file }

// readKnownKey reports false for a line that is not about the host.
func readKnownKey(line, host string) (knownKey, bool) {
	var entry knownKey
	words := strings.Fields(line)
	if len(words) > 0 && strings.HasPrefix(words[0], "@") {
		entry.marker = marker(words[0])
		words = words[1:]
	}
	if len(words) < 3 || strings.HasPrefix(words[0], "#") || !matchesHost(words[0], host) {
		return entry, false
	}
	blob, _ := base64.StdEncoding.DecodeString(words[2])
	if key, err := ssh.ParsePublicKey(blob); err == nil && key.Type() == words[1] {
		entry.key = key
	}
	return entry, true
}

func matchesHost(patterns, host string) bool {
	if hashed, ok := strings.CutPrefix(patterns, "|1|"); ok {
		salt, hash, _ := strings.Cut(hashed, "|")
		secret, _ := base64.StdEncoding.DecodeString(salt)
		mac := hmac.New(sha1.New, secret)
		mac.Write([]byte(host))
		return base64.StdEncoding.EncodeToString(mac.Sum(nil)) == hash
	}
	matched := false
	for pattern := range strings.SplitSeq(strings.ToLower(patterns), ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if !matchesWildcard(pattern, host) {
			continue
		}
		if negated {
			return false
		}
		matched = true
	}
	return matched
}

// ssh's patterns have only * and ?, and those match a slash too.
var literally = strings.NewReplacer(`\`, `\\`, "[", `\[`, "/", "\x00")

func matchesWildcard(pattern, text string) bool {
	matched, _ := path.Match(literally.Replace(pattern), strings.ReplaceAll(text, "/", "\x00"))
	return matched
}

// marked leaves out the lines that cannot be read.
func (known knownKeys) marked(with marker) knownKeys {
	return slices.DeleteFunc(slices.Clone(known), func(k knownKey) bool { return k.marker != with || k.isUnreadable() })
}

func (known knownKeys) has(with marker, key ssh.PublicKey) bool {
	return slices.ContainsFunc(known.marked(with), func(k knownKey) bool { return sameKey(k.key, key) })
}

func (known knownKeys) hasAuthorityOf(key ssh.PublicKey) bool {
	certificate, ok := key.(*ssh.Certificate)
	return ok && known.has(authorityKey, certificate.SignatureKey)
}

// revocationOf finds the line that revokes a key, or the authority that signed it.
func (known knownKeys) revocationOf(key ssh.PublicKey) (knownKey, bool) {
	certificate, isCertificate := key.(*ssh.Certificate)
	for _, line := range known.marked(revokedKey) {
		if sameKey(bareKey(line.key), bareKey(key)) || isCertificate && sameKey(line.key, certificate.SignatureKey) {
			return line, true
		}
	}
	return knownKey{}, false
}

// expects reports whether a host key of that algorithm could be checked against these lines.
func (known knownKeys) expects(algorithm string) bool {
	bare, isCertificate := strings.CutSuffix(algorithm, certificateSuffix)
	if isCertificate && len(known.marked(authorityKey)) > 0 {
		return true
	}
	signsThatWay := func(k knownKey) bool { return slices.Contains(signaturesOf(k.key), bare) }
	return slices.ContainsFunc(known.marked(plainKey), signsThatWay)
}

// expectedFirst keeps the other algorithms too, so that a key of another type counts as changed.
func (known knownKeys) expectedFirst(algorithms []string) []string {
	var expected, others []string
	for _, algorithm := range algorithms {
		if known.expects(algorithm) {
			expected = append(expected, algorithm)
		} else {
			others = append(others, algorithm)
		}
	}
	return append(expected, others...)
}

func bareKey(key ssh.PublicKey) ssh.PublicKey {
	if certificate, ok := key.(*ssh.Certificate); ok {
		return certificate.Key
	}
	return key
}
