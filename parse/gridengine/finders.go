package gridengine

import "hpcq/parse/internal/saved"

// Finders declares the blocks of Grid Engine that package parse looks for in a message.
func Finders() []saved.Finder {
	return nil
}
