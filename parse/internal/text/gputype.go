package text

import "strings"

// NamesGPUType reports whether a site's own resource has a name by which sites usually give the type of a node's GPUs.
func NamesGPUType(resource string) bool {
	switch strings.ToLower(strings.ReplaceAll(resource, "_", "")) {
	case "gputype", "gpumodel", "gpuname", "acceleratormodel":
		return true
	}
	return false
}
