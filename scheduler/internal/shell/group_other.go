//go:build !linux

package shell

import "syscall"

// ownGroup lets a command be killed with its children.
func ownGroup() *syscall.SysProcAttr { return newGroup() }
