package pbs

import "hpcq/parse/internal/saved"

// Finders declares the blocks of PBS and Torque that package parse looks for in a message.
func Finders() []saved.Finder {
	return nil
}
