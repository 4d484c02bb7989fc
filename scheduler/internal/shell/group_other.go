//go:build !linux

package shell

import "syscall"

// OwnGroup lets a command be killed with its children.
func OwnGroup() *syscall.SysProcAttr { return newGroup() }
