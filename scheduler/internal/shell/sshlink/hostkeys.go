package sshlink

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	xknownhosts "golang.org/x/crypto/ssh/knownhosts"

	"hpcq/parse/model"
)

type asker func(model.Prompt) (string, error)

// checkHostKeys makes config check the host's key, and returns the address that the key is filed under.
func checkHostKeys(config *ssh.ClientConfig, s settings, ask asker) (string, error) {
	address := s.address()
	if alias := s.get("hostkeyalias"); alias != "" {
		address = net.JoinHostPort(alias, "22")
	}
	own := strings.Fields(s.get("userknownhostsfile"))
	files := slices.Concat(own, strings.Fields(s.get("globalknownhostsfile")))
	for i := range files {
		files[i] = s.expand(files[i])
	}
	known, err := knownhosts.NewDB(slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		_, err := os.Stat(file)
		return err != nil
	})...)
	if err != nil {
		return "", final(fmt.Errorf("%w; mend that line, or pass --ssh-command", err))
	}
	config.HostKeyAlgorithms = known.HostKeyAlgorithms(address)
	// The others follow, so that a host whose key is now of another type is reported as changed.
	for _, algorithm := range ssh.SupportedAlgorithms().HostKeys {
		if len(config.HostKeyAlgorithms) > 0 && !slices.Contains(config.HostKeyAlgorithms, algorithm) {
			config.HostKeyAlgorithms = append(config.HostKeyAlgorithms, algorithm)
		}
	}
	config.HostKeyCallback = func(_ string, _ net.Addr, key ssh.PublicKey) error {
		check := func(key ssh.PublicKey) error { return known.HostKeyCallback()(address, &net.TCPAddr{}, key) }
		err := check(key)
		// As in ssh, a certificate that no known authority vouches for counts as its bare key.
		if certificate, ok := key.(*ssh.Certificate); ok && err != nil && !strings.Contains(err.Error(), "revoked") {
			key, err = certificate.Key, check(certificate.Key)
		}
		mismatch, isMismatch := errors.AsType[*xknownhosts.KeyError](err)
		switch {
		case err == nil:
			return nil
		case !isMismatch:
			return final(fmt.Errorf("the host key of %s is refused: %w", knownhosts.Normalize(address), err))
		case len(mismatch.Want) > 0:
			return final(fmt.Errorf("the host key of %s has changed (it is now %s), so someone may be in between; if the site changed it, remove %s:%d",
				knownhosts.Normalize(address), ssh.FingerprintSHA256(key), mismatch.Want[0].Filename, mismatch.Want[0].Line))
		}
		if err := acceptUnknown(s, address, key, ask); err != nil || len(own) == 0 {
			return err
		}
		remember(files[0], address, key, s.is("hashknownhosts", "yes"))
		return nil
	}
	return address, nil
}

func acceptUnknown(s settings, address string, key ssh.PublicKey, ask asker) error {
	unknown := fmt.Sprintf("%s is not a known host; its %s key is %s", knownhosts.Normalize(address), key.Type(), ssh.FingerprintSHA256(key))
	switch s.get("stricthostkeychecking") {
	case "false", "no", "off", "accept-new":
		return nil
	case "true", "yes":
		return final(errors.New(unknown + ", and StrictHostKeyChecking is on; add it to known_hosts"))
	}
	answer, err := ask(model.Prompt{Notice: unknown + ".", Text: "Trust it from now on (yes/no)?"})
	if err != nil {
		return final(fmt.Errorf("%s, and %w; log in once with ssh to accept it", unknown, err))
	}
	if answer = strings.TrimSpace(answer); !strings.EqualFold(answer, "yes") && answer != ssh.FingerprintSHA256(key) {
		return final(errors.New(unknown + `, and the answer was not "yes"`))
	}
	return nil
}

// remember does what it can: where the file cannot be written, the user is only asked again next time.
func remember(file, address string, key ssh.PublicKey, hashed bool) {
	name := knownhosts.Normalize(address)
	if hashed {
		name = xknownhosts.HashHostname(name)
	}
	line := name + " " + string(ssh.MarshalAuthorizedKey(key))
	if old, _ := os.ReadFile(file); len(old) > 0 && old[len(old)-1] != '\n' {
		line = "\n" + line
	}
	_ = os.MkdirAll(filepath.Dir(file), 0o700)
	if out, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = out.WriteString(line)
		_ = out.Close()
	}
}
