package shell

import "syscall"

// OwnGroup lets a command be killed with its children, and ends it even if hpcq is killed outright.
func OwnGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
