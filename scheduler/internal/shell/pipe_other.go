//go:build !linux

package shell

import "os"

func widen(*os.File) {}
