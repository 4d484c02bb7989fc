package scheduler

import (
	"os"
	"path"
	"path/filepath"
)

// Locate starts relative paths at hpcq's own folder, where that is on the cluster.
// A script that is not there is left to be found in the job's folder.
func (r *Rerun) Locate(options RerunOptions) RerunOptions {
	here, err := os.Getwd()
	if err != nil || r.cluster.IsRemote() || r.cluster.Origin != Live {
		return options
	}
	options.LocalDir = here
	if options.WorkDir != "" && !path.IsAbs(options.WorkDir) {
		options.WorkDir = filepath.Join(here, options.WorkDir)
	}
	if _, err := os.Stat(options.Script); err == nil && !path.IsAbs(options.Script) {
		options.Script = filepath.Join(here, options.Script)
	}
	return options
}
