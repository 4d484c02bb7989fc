package faulttest

const (
	hasTicket = "KRB5CCNAME=FILE:HOME/ticket"
	hasAgent  = "SSH_AUTH_SOCK=KEYS/agent"
	// handOff changes nothing but who connects.
	handOff = "RevokedHostKeys /dev/null; "
	viaGate = "Host cluster; ProxyJump gate; "
	// redHat is like the defaults of RHEL 9.
	redHat = "GSSAPIAuthentication yes; ForwardX11Trusted yes; RequiredRSASize 2048; " +
		"Ciphers aes256-gcm@openssh.com,chacha20-poly1305@openssh.com,aes256-ctr; " +
		"MACs hmac-sha2-256-etm@openssh.com,umac-128-etm@openssh.com,hmac-sha1; " +
		"KexAlgorithms curve25519-sha256,ecdh-sha2-nistp256,diffie-hellman-group18-sha512; " +
		"PubkeyAcceptedAlgorithms ecdsa-sha2-nistp256,ssh-ed25519,rsa-sha2-256,rsa-sha2-512; " +
		"CASignatureAlgorithms ecdsa-sha2-nistp256,ssh-ed25519,rsa-sha2-256"
)

var routeCases = map[string]sshCase{
	"nothing special":    {want: reached},
	"--ssh-command":      {flag: "--ssh-command", want: reachedBySSH},
	"Include":            {client: "Include HOME/included; Port 1", want: reached},
	"Match exec":         {client: "Match exec false; Port 1", want: reached},
	"a misspelt keyword": {client: "Prot 22", want: refused, says: "prot"},
	"IgnoreUnknown":      {client: "IgnoreUnknown UseSomething; UseSomething yes", want: reached},
	"CanonicalizeHostname": {
		client: "CanonicalizeHostname yes; Match canonical; User nobody-here", want: refused,
	},
	"another User":              {client: "User nobody-here", want: refused, says: "was refused"},
	"AddressFamily inet":        {client: "AddressFamily inet", want: reached},
	"AddressFamily inet6":       {client: "AddressFamily inet6", want: refused},
	"ConnectTimeout, Attempts":  {client: "ConnectTimeout 60; ConnectionAttempts 2", want: reached},
	"BindAddress":               {client: "BindAddress 127.0.0.1", want: reachedBySSH},
	"BindInterface, none such":  {client: "BindInterface nosuch0", want: refused},
	"ProxyJump":                 {client: viaGate, want: reached},
	"ProxyJump twice":           {client: "Host cluster; ProxyJump gate,%r@gate2:PORT", want: reached},
	"ProxyJump none":            {client: "ProxyJump none", want: reached},
	"a gate that won't forward": {client: viaGate, server: "AllowTcpForwarding no", want: refused, says: "gate"},
	"a hand-off behind a gate":  {client: viaGate + handOff, want: reachedBySSH},
	"a hand-off at a gate":      {client: viaGate + "Host gate; " + handOff, want: reachedBySSH},
	"a hand-off at a first gate": {
		client: "Host cluster; ProxyJump gate,%r@gate2:PORT; Host gate; " + handOff, want: reachedBySSH,
	},
	"a gate's own gate": {
		client: viaGate + "Host gate; ProxyJump gate2; Host gate2; " + handOff, want: reachedBySSH,
	},
	"a revoked gate": {
		client: viaGate + "Host gate; RevokedHostKeys KEYS/host.pub", want: refusedBySSH, says: "revoked",
	},
	"ProxyCommand": {
		client: "Host cluster; ProxyCommand /usr/sbin/sshd -i -f HOME/sshd_config -E HOME/%n-%h-%p.log", want: reached,
	},
	"a ProxyCommand that fetches the key": {
		client: "ProxyCommand sh -c 'sleep 0.2 && cp HOME/known_hosts HOME/fetched && " +
			"exec /usr/sbin/sshd -i -f HOME/sshd_config -E /dev/null'; UserKnownHostsFile HOME/fetched",
		want: reached,
	},
	"a ProxyCommand that fails": {client: "ProxyCommand false", want: refused},
	"ProxyUseFdpass, no fd": {
		client: "ProxyUseFdpass yes; ProxyCommand /usr/sbin/sshd -i -f HOME/sshd_config -E /dev/null", want: refused,
	},
}

const (
	authority   = "@cert-authority * <authority>"
	certified   = "HostCertificate KEYS/host-cert.pub"
	unknownHost = "elsewhere <host>"
	changedKey  = "NAME <stranger>"
)

var hostKeyCases = map[string]sshCase{
	"an unknown host":             {known: unknownHost, want: refused, says: "not a known host"},
	"an unknown host, strictly":   {known: unknownHost, client: "StrictHostKeyChecking yes", want: refused},
	"an unknown host, accept-new": {known: unknownHost, client: "StrictHostKeyChecking accept-new", want: reached},
	"no checks and no file":       {client: "StrictHostKeyChecking no; UserKnownHostsFile /dev/null", want: reached},
	"a changed key":               {known: changedKey, want: refused, says: "remove line 1 of /"},
	"a changed key, by ssh":       {known: changedKey, client: handOff, want: refusedBySSH, says: "remove line 1 of /"},
	"a changed key, accept-new":   {known: changedKey, client: "StrictHostKeyChecking accept-new", want: refused},
	"a changed key, no checks":    {known: changedKey, client: "StrictHostKeyChecking no", want: reachedBySSH},
	"a key of another type":       {known: "NAME <ecdsa>", client: "StrictHostKeyChecking accept-new", want: refused},
	"an old key beside the new":   {known: changedKey + "; NAME <host>", want: reached},
	"only its second key known":   {known: "NAME <host_ecdsa>", server: "HostKey KEYS/host_ecdsa", want: reached},
	"known without the port":      {known: "127.0.0.1 <host>", want: reached},
	"a wildcard":                  {known: "elsewhere,*.0.0.?]:* <host> a comment of words", want: reached},
	"a negated pattern":           {known: "*,!*127* <host>", want: refused},
	"a damaged line":              {known: "what is this; elsewhere ssh-ed25519 AAAA; NAME <host>", want: reached},
	"only a damaged line":         {known: "NAME ssh-ed25519 AAAA", want: refusedBySSH},
	"@revoked":                    {known: "NAME <host>; @revoked * <host>", want: refused, says: "revoked"},
	"@revoked for another host":   {known: "NAME <host>; @revoked elsewhere <host>", want: reached},
	"an authority's key as its":   {known: "@cert-authority NAME <host>", want: refused},
	"a certificate":               {known: authority, server: certified, want: reached},
	"a certificate for an alias":  {known: authority, server: certified, client: "HostKeyAlias alias", want: reached},
	"a certificate, key known":    {server: certified, want: reached},
	"an authority without the port, an old key with it": {
		known: "@cert-authority 127.0.0.1 <authority>; " + changedKey, server: certified, want: reachedBySSH,
	},
	"a certified key without the port, an old key with it": {
		known: "127.0.0.1 <host>; " + changedKey, server: certified, want: reachedBySSH,
	},
	"a bare key without the port, an old key with it": {
		known: "127.0.0.1 <host>; " + changedKey, want: refused, says: "has changed",
	},
	"an authority, no certificate": {
		known: authority, client: "StrictHostKeyChecking accept-new", want: reached,
	},
	"a revoked authority": {
		known: authority + "; NAME <host>; @revoked * <authority>", server: certified, want: refused, says: "revoked",
	},
	"another host's certificate": {
		known: authority, server: "HostCertificate KEYS/host_elsewhere-cert.pub", want: refusedBySSH,
	},
	"an expired host certificate": {
		known: authority, server: "HostCertificate KEYS/host_expired-cert.pub", want: refusedBySSH,
	},
	"CASignatureAlgorithms": {
		known: authority, server: certified, client: "CASignatureAlgorithms rsa-sha2-512", want: refusedBySSH,
	},
	"HostKeyAlias":            {known: "ALIAS <host>", client: "HostKeyAlias Alias", want: reached},
	"HostKeyAlias, not known": {client: "HostKeyAlias alias", want: refused},
	"a hashed line":           {client: "HostKeyAlias alias; UserKnownHostsFile KEYS/hashed", want: reached},
	"two files":               {client: "UserKnownHostsFile HOME/absent HOME/known_hosts", want: reached},
	"a space in the file's path": {
		client: `HostKeyAlias alias; UserKnownHostsFile "KEYS/a b/known_hosts"`, want: reachedBySSH,
	},
	"a token in the file's path": {client: "HostKeyAlias alias; UserKnownHostsFile KEYS/known_%k", want: reached},
	"UserKnownHostsFile none":    {client: "UserKnownHostsFile none", want: refused},
	"no file to add a new key to": {
		client: "UserKnownHostsFile none; StrictHostKeyChecking accept-new", want: refused, says: "is none",
	},
	"no file and no checks": {
		client: "UserKnownHostsFile none; StrictHostKeyChecking no", want: refused, says: "is none",
	},
	"@revoked, by its signature's name": {
		known: "NAME <host_rsa>; @revoked * rsa-sha2-512 <blob_rsa>", server: rsaHost, want: refusedBySSH,
	},
	"GlobalKnownHostsFile": {
		client: "UserKnownHostsFile none; GlobalKnownHostsFile HOME/known_hosts", want: reached,
	},
	"CheckHostIP":                {client: "CheckHostIP yes", want: reached},
	"RevokedHostKeys":            {client: "RevokedHostKeys KEYS/host.pub", want: refusedBySSH, says: "revoked"},
	"RevokedHostKeys, a KRL":     {client: "RevokedHostKeys KEYS/host.krl", want: refusedBySSH, says: "revoked"},
	"RevokedHostKeys, another's": {client: "RevokedHostKeys KEYS/stranger.krl", want: reachedBySSH},
	"RevokedHostKeys, no file":   {client: "RevokedHostKeys HOME/absent", want: refusedBySSH, says: "absent"},
	"KnownHostsCommand": {
		client: "UserKnownHostsFile /dev/null; KnownHostsCommand /bin/cat HOME/known_hosts", want: reachedBySSH,
	},
	"KnownHostsCommand revokes": {client: "KnownHostsCommand /bin/echo @revoked * <host>", want: refusedBySSH},
	"VerifyHostKeyDNS":          {client: "VerifyHostKeyDNS yes", want: reachedBySSH},
	"NoHostAuthenticationForLocalhost": {
		known: changedKey, client: "NoHostAuthenticationForLocalhost yes", want: reachedBySSH,
	},
}

const rsaHost = "HostKey KEYS/host_rsa"

var algorithmCases = map[string]sshCase{
	"Red Hat's defaults":      {client: redHat, server: "GSSAPIAuthentication yes", want: reached},
	"Ciphers in common":       {client: "Ciphers aes192-ctr", want: reached},
	"no Ciphers in common":    {client: "Ciphers aes192-ctr", server: "Ciphers aes256-ctr", want: refusedBySSH},
	"Ciphers that we lack":    {client: "Ciphers aes256-cbc", server: "Ciphers aes256-cbc", want: reachedBySSH},
	"a weak cipher, listed":   {client: "Ciphers +aes128-cbc", server: "Ciphers aes128-cbc", want: reached},
	"a weak cipher, unlisted": {server: "Ciphers aes128-cbc", want: refusedBySSH, says: "cipher"},
	"a MAC that we lack":      {server: "Ciphers aes128-ctr; MACs umac-128-etm@openssh.com", want: reachedBySSH},
	"no MACs in common": {
		client: "MACs hmac-sha2-512", server: "Ciphers aes128-ctr; MACs hmac-sha1", want: refusedBySSH,
	},
	"an exchange that we lack": {server: "KexAlgorithms sntrup761x25519-sha512@openssh.com", want: reachedBySSH},
	"a weak exchange":          {server: "KexAlgorithms diffie-hellman-group14-sha1", want: refusedBySSH},
	"HostKeyAlgorithms":        {client: "HostKeyAlgorithms rsa-sha2-512", want: refusedBySSH},
	"an order of host keys": {
		known: "NAME <host_ecdsa>", server: "HostKey KEYS/host_ecdsa",
		client: "HostKeyAlgorithms ssh-ed25519,ecdsa-sha2-nistp256", want: refusedBySSH,
	},
	"an order, the known key first": {
		known: "NAME <host_ecdsa>", server: "HostKey KEYS/host_ecdsa",
		client: "HostKeyAlgorithms ecdsa-sha2-nistp256,ssh-ed25519", want: reached,
	},
	"a host key algorithm removed": {
		known: "NAME <host_ecdsa>", server: "HostKey KEYS/host_ecdsa",
		client: "HostKeyAlgorithms -rsa-sha2-256", want: reachedBySSH,
	},
	"only certificates, key known": {
		server: certified, client: "HostKeyAlgorithms ssh-ed25519-cert-v01@openssh.com", want: refusedBySSH,
	},
	"an RSA host": {known: "NAME <host_rsa>", server: rsaHost, want: reached},
	"a host with only SHA-1": {
		known: "NAME <host_rsa>", server: rsaHost + "; HostKeyAlgorithms ssh-rsa", want: refusedBySSH,
	},
	"SHA-1 allowed for it": {
		known: "NAME <host_rsa>", server: rsaHost + "; HostKeyAlgorithms ssh-rsa", client: "HostKeyAlgorithms +ssh-rsa",
		want: reached,
	},
	"RequiredRSASize, the host's": {
		known: "NAME <host_rsa>", server: rsaHost, client: "RequiredRSASize 3072",
		want: refused, says: "RequiredRSASize",
	},
	"RequiredRSASize, the user's": {client: "RequiredRSASize 3072; IdentityFile KEYS/rsa", want: refused},
	"PubkeyAcceptedAlgorithms":    {client: "PubkeyAcceptedAlgorithms -ssh-ed25519", want: refused},
	"a key signed with SHA-1": {
		client: "IdentityFile KEYS/rsa", server: "PubkeyAcceptedAlgorithms ssh-rsa", want: refused,
	},
}

const (
	wrongKey     = "IdentityFile KEYS/stranger; "
	usualKeyToo  = "; IdentityFile KEYS/key"
	tooManyKeys  = wrongKey + "IdentityFile KEYS/authority; IdentityFile KEYS/host" + usualKeyToo
	kerberos     = "GSSAPIAuthentication yes"
	onlyKerberos = kerberos + "; PubkeyAuthentication no"
)

var identityCases = map[string]sshCase{
	"a wrong key":                {client: wrongKey, want: refused, says: "was refused"},
	"a wrong key first":          {client: wrongKey + usualKeyToo, want: reached},
	"a missing key first":        {client: "IdentityFile HOME/absent" + usualKeyToo, want: reached},
	"a locked key":               {client: "IdentityFile KEYS/locked", want: refused, says: "no terminal"},
	"a locked key first":         {client: "IdentityFile KEYS/locked" + usualKeyToo, want: reached},
	"a locked key first, by ssh": {client: handOff + "IdentityFile KEYS/locked" + usualKeyToo, want: reachedBySSH},
	"BatchMode":                  {client: "BatchMode yes; IdentityFile KEYS/locked" + usualKeyToo, want: reached},
	"an RSA key":                 {client: "IdentityFile KEYS/rsa", want: reached},
	"an ECDSA key":               {client: "IdentityFile KEYS/ecdsa", want: reached},
	"a key in PEM":               {client: "IdentityFile KEYS/pem", want: reached},
	"a key that others can read": {client: "IdentityFile KEYS/unprotected", want: refused, says: "chmod 600"},
	"IdentityFile none":          {client: "IdentityFile none", want: refused},
	"a space in IdentityFile":    {client: `IdentityFile "KEYS/a b/key"`, want: reached},
	"a tilde":                    {client: "IdentityFile ~/KEYS/key", want: reached},
	"a variable":                 {client: "IdentityFile ${FOLDER}/key", env: "FOLDER=KEYS", want: reached},
	"a variable that is not set": {client: "IdentityFile ${FOLDER}/key" + usualKeyToo, want: refused},
	"the token k": {
		client: "HostKeyAlias alias; IdentityFile KEYS/key_%k", known: "alias <host>", want: reached,
	},
	"the token n":              {client: "IdentityFile KEYS/key_%n", want: reached},
	"the token h":              {client: "IdentityFile KEYS/key_%h", want: reached},
	"the token r":              {client: "IdentityFile KEYS/key_%r", want: reached},
	"the token i":              {client: "IdentityFile KEYS/key_%i", want: reached},
	"the token L":              {client: "IdentityFile KEYS/short_%L", want: reached},
	"the token l":              {client: "IdentityFile KEYS/long_%l", want: reached},
	"the token C":              {client: "IdentityFile KEYS/%C" + usualKeyToo, want: reachedBySSH},
	"a percent sign":           {client: "IdentityFile KEYS/key_%%", want: reached},
	"a certificate by its key": {client: "IdentityFile KEYS/certified", want: reached},
	"an expired certificate":   {client: "IdentityFile KEYS/expired", want: refused, says: "expired at 2020-01-02"},
	"an expired certificate, by ssh": {
		client: handOff + "IdentityFile KEYS/expired", want: refusedBySSH, says: "expired at 2020-01-02",
	},
	"a missing key": {client: "IdentityFile HOME/absent", want: refused, says: "absent does not exist"},
	"a missing key, by ssh": {
		client: handOff + "IdentityFile HOME/absent", want: refusedBySSH, says: "absent does not exist",
	},
	"a key with CRLF":            {client: "IdentityFile KEYS/crlf", want: refusedBySSH, says: "could not use a key"},
	"a key with no last newline": {client: "IdentityFile KEYS/unended", want: refusedBySSH, says: "unended"},
	"another key's .pub": {
		client: "IdentityFile KEYS/mismatched", want: refused, says: "belongs to another key",
	},
	"too many keys": {
		client: tooManyKeys, server: "MaxAuthTries 2", want: refused, says: "IdentitiesOnly yes",
	},
	"too many keys, by ssh": {
		client: handOff + tooManyKeys, server: "MaxAuthTries 2", want: refusedBySSH, says: "IdentitiesOnly yes",
	},
	"CertificateFile": {
		client: "IdentityFile KEYS/bare; CertificateFile KEYS/certified-cert.pub", want: reached,
	},
	"CertificateFile, another": {
		client: "IdentityFile KEYS/certified; CertificateFile KEYS/expired-cert.pub", want: refused,
	},
	"the agent":      {client: wrongKey, env: hasAgent, want: reached},
	"IdentitiesOnly": {client: wrongKey + "IdentitiesOnly yes", env: hasAgent, want: refused},
	"IdentitiesOnly, a .pub": {
		client: "IdentityFile KEYS/public_only.pub; IdentitiesOnly yes", env: hasAgent, want: reached,
	},
	"IdentityAgent":             {client: wrongKey + "IdentityAgent KEYS/agent", want: reached},
	"IdentityAgent, a variable": {client: wrongKey + "IdentityAgent $AGENT", env: "AGENT=KEYS/agent", want: reached},
	"IdentityAgent none":        {client: wrongKey + "IdentityAgent none", env: hasAgent, want: refused},
	"two keys required": {
		client: "IdentityFile KEYS/ecdsa" + usualKeyToo, server: "AuthenticationMethods publickey,publickey",
		want: reached,
	},
	"PubkeyAuthentication no":  {client: "PubkeyAuthentication no", want: refused, says: "is off"},
	"PreferredAuthentications": {client: "PreferredAuthentications password", want: refused, says: "leaves out"},
	"NumberOfPasswordPrompts 0": {
		client: "NumberOfPasswordPrompts 0; PreferredAuthentications password,publickey",
		server: "PasswordAuthentication yes", want: reached,
	},
	"KbdInteractiveDevices":     {client: "KbdInteractiveDevices pam", want: reachedBySSH},
	"a hardware key it takes":   {client: "IdentityFile KEYS/hardware" + usualKeyToo, want: reachedBySSH},
	"a hardware key, unneeded":  {client: usualKeyToo + "; IdentityFile KEYS/hardware", want: reached},
	"PKCS11Provider":            {client: "PKCS11Provider HOME/absent.so", want: reachedBySSH},
	"Kerberos with no ticket":   {client: kerberos, server: kerberos, want: reached},
	"Kerberos with a ticket":    {client: kerberos, server: kerberos, env: hasTicket, want: reachedBySSH},
	"a ticket of no use there":  {client: kerberos, env: hasTicket, want: reached},
	"a ticket, Kerberos off":    {server: kerberos, env: hasTicket, want: reached},
	"only Kerberos":             {client: kerberos, server: onlyKerberos, want: refusedBySSH, says: "gssapi"},
	"only Kerberos, turned off": {server: onlyKerberos, want: refused, says: "GSSAPIAuthentication"},
	"host-based, not offered":   {client: "HostbasedAuthentication yes", want: reached},
	"host-based, offered": {
		client: "HostbasedAuthentication yes", server: "HostbasedAuthentication yes", want: reachedBySSH,
	},
}

const (
	interactive = "RemoteCommand false; RequestTTY force; SessionType none; StdinNull yes; " +
		"ForkAfterAuthentication yes; PermitLocalCommand yes; LocalCommand touch HOME/ran; LogLevel QUIET"
	// The port is taken, by the server.
	forwarding = "ClearAllForwardings no; ExitOnForwardFailure yes; LocalForward 127.0.0.1:PORT 127.0.0.1:PORT"
	mastering  = "Host *; ControlMaster auto; ControlPersist 5; ControlPath HOME/master"
	// The server runs a command only for a client that sends TICKET.
	wantsVariable = `AcceptEnv TICKET; ForceCommand test "$TICKET" = 7 && eval "$SSH_ORIGINAL_COMMAND"`
)

var sessionCases = map[string]sshCase{
	"an interactive session":         {client: interactive, want: reached},
	"an interactive session, by ssh": {client: handOff + interactive, want: reachedBySSH},
	"RemoteCommand, --ssh-command":   {client: "RemoteCommand false", flag: "--ssh-command", want: reachedBySSH},
	"a quiet refusal, by ssh": {
		client: handOff + wrongKey + "LogLevel QUIET", want: refusedBySSH, says: "denied",
	},
	"a forwarding":            {client: forwarding, want: reached},
	"a forwarding, by ssh":    {client: handOff + forwarding, want: reachedBySSH},
	"ControlMaster":           {client: mastering, want: reached},
	"ControlMaster, by ssh":   {client: handOff + mastering, want: reachedBySSH},
	"ControlMaster at a gate": {client: viaGate + handOff + mastering, want: reachedBySSH},
	"a ControlPath that is too long": {
		// In lower case, plainSession keeps it. The server never sees the hand-off.
		client: "controlpath HOME/%C%C%C", want: refused, says: "ControlPath too long",
	},
	"tuning": {
		client: "Compression yes; IPQoS none; RekeyLimit 1G; EscapeChar none", want: reached,
	},
	"SetEnv":  {client: "SetEnv TICKET=7", server: wantsVariable, want: reached},
	"SendEnv": {client: "SendEnv TICK*", env: "TICKET=7", server: wantsVariable, want: reached},
}
