package sshlink

import (
	"context"
	"maps"
	"slices"
	"strings"
	"syscall"
)

// treatment is what hpcq does about a keyword of ssh_config(5).
type treatment uint8

const (
	resolved       treatment = iota // ssh -G has applied it
	followed                        // by hpcq's own client
	handedOff                       // whenever it is set
	handedOffInUse                  // once the login shows that it matters
	noEffect                        // it serves an interactive session, or tunes what hpcq does its own way
)

// keywords has those of OpenSSH 10.5, and what Debian, Red Hat and Apple add. docs/ssh.md has the same table.
var keywords = map[treatment][]string{
	resolved: {
		"Host", "Match", "Include", "Tag", "IgnoreUnknown", "RefuseConnection", "CanonicalizeHostname",
		"CanonicalDomains", "CanonicalizeFallbackLocal", "CanonicalizeMaxDots", "CanonicalizePermittedCNAMEs",
	},
	followed: {
		"Hostname", "Port", "User", "AddressFamily", "ConnectTimeout", "ConnectionAttempts",
		"ProxyJump", "ProxyCommand", "ControlPath", "SendEnv", "SetEnv",
		"Ciphers", "KexAlgorithms", "MACs", "HostKeyAlgorithms", "CASignatureAlgorithms", "PubkeyAcceptedAlgorithms",
		"RequiredRSASize",
		"UserKnownHostsFile", "GlobalKnownHostsFile", "HostKeyAlias", "HashKnownHosts", "StrictHostKeyChecking",
		"CheckHostIP",
		"IdentityFile", "CertificateFile", "IdentitiesOnly", "IdentityAgent",
		"PreferredAuthentications", "PubkeyAuthentication", "KbdInteractiveAuthentication", "PasswordAuthentication",
		"BatchMode", "NumberOfPasswordPrompts",
	},
	handedOff: {
		"RevokedHostKeys", "KnownHostsCommand", "VerifyHostKeyDNS", "NoHostAuthenticationForLocalhost",
		"PKCS11Provider", "GSSAPIKeyExchange", "KbdInteractiveDevices", "UseKeychain",
		"BindAddress", "BindInterface", "ProxyUseFdpass", "VersionAddendum",
	},
	handedOffInUse: {
		"GSSAPIAuthentication", "GSSAPIDelegateCredentials", "GSSAPITrustDns", "GSSAPIClientIdentity",
		"GSSAPIServerIdentity", "GSSAPIKexAlgorithms", "GSSAPIRenewalForcesRekey",
		"HostbasedAuthentication", "HostbasedAcceptedAlgorithms", "EnableSSHKeysign",
		"SecurityKeyProvider",
	},
	noEffect: {
		"RemoteCommand", "RequestTTY", "SessionType", "StdinNull", "ForkAfterAuthentication", "LocalCommand",
		"PermitLocalCommand", "ChannelTimeout", "ControlMaster", "ControlPersist",
		"LocalForward", "RemoteForward", "DynamicForward", "ClearAllForwardings", "ExitOnForwardFailure",
		"GatewayPorts", "PermitRemoteOpen", "StreamLocalBindMask", "StreamLocalBindUnlink", "Tunnel", "TunnelDevice",
		"ForwardX11", "ForwardX11Timeout", "ForwardX11Trusted", "XAuthLocation",
		"ServerAliveInterval", "ServerAliveCountMax", "LogLevel",
		"ForwardAgent", "AddKeysToAgent", "UpdateHostKeys", "Compression", "TCPKeepAlive", "IPQoS", "RekeyLimit",
		"EscapeChar", "EnableEscapeCommandline", "ObscureKeystrokeTiming", "FingerprintHash", "VisualHostKey",
		"WarnWeakCrypto", "LogVerbose", "SyslogFacility",
	},
}

// formerNames gives today's name for what an older ssh -G prints.
var formerNames = map[string]string{
	"pubkeyacceptedkeytypes": "pubkeyacceptedalgorithms",
	"hostbasedkeytypes":      "hostbasedacceptedalgorithms",
	"rsaminsize":             "requiredrsasize",
}

func isKeyword(key string) bool {
	for _, names := range keywords {
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, key) }) {
			return true
		}
	}
	return false
}

// beyondUs says which of the settings only the system's ssh can honour, or is nil.
func (s settings) beyondUs(ctx context.Context) error {
	for _, name := range keywords[handedOff] {
		if s.isOn(strings.ToLower(name)) {
			return s.handOff(name + " is set")
		}
	}
	if key := s.changedUnknown(ctx); key != "" {
		return s.handOff(key + ", which hpcq does not know, is set")
	}
	if name := s.unclearValue(); name != "" {
		return s.handOff("hpcq cannot be sure how to read " + name)
	}
	if name := s.unmetAlgorithms(); name != "" {
		return s.handOff("hpcq has none of the " + name)
	}
	if len(s.get("controlpath")) >= len(syscall.RawSockaddrUnix{}.Path) {
		return s.handOff("ControlPath is too long for a socket")
	}
	if hasOwnAskpass() {
		return s.handOff("SSH_ASKPASS is to answer the prompts")
	}
	return nil
}

// changedUnknown finds a keyword that is not in the table, and that a config file has moved from its default.
// Whatever it means, it may restrict the login.
func (s settings) changedUnknown(ctx context.Context) string {
	unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(s)), isKeyword)
	if len(unknown) == 0 {
		return ""
	}
	unconfigured, _ := resolve(ctx, "localhost", "/dev/null") // without it, each counts as changed
	for _, key := range unknown {
		if !slices.Equal(s[key], unconfigured[key]) {
			return key
		}
	}
	return ""
}
