package shell

import "syscall"

// ownGroup lets a command be killed with its children, and ends it even if hpcq is killed outright.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
