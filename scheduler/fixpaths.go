package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/shell"
)

const (
	pathsAtOnce = 8
	// However many paths there are, and however many of them hang.
	pathChecksLast = 30 * time.Second
)

// PathError is a path with which a job would only error again.
type PathError struct {
	Role  model.PathRole // of the path to give in its place
	isNew bool           // the user gave it
	words string
}

func (e *PathError) Error() string { return e.words }

// pathUse is a folder to enter, or a file or folder to write to.
type pathUse struct {
	cluster, path string
	write         bool
}

// jobPath is a path that a job will need.
type jobPath struct {
	pathUse
	role  model.PathRole
	isNew bool
}

type pathFinding struct {
	shell.PathReport
	err error
}

// CheckPaths walks, on the login node, the paths that errored jobs will have once they are fixed, each only once.
// A job that would error again is not proposed.
func (f *Fixes) CheckPaths(ctx context.Context) {
	pathsOf := map[*model.Job][]jobPath{}
	var all []jobPath
	for _, remedy := range f.Fixable {
		if actions[remedy.Fix.Action].takesPaths {
			pathsOf[remedy.Job] = f.pathsAfter(remedy.Job, f.changeFor(*remedy.Fix))
			all = append(all, pathsOf[remedy.Job]...)
		}
	}
	findings := f.fleet.walk(ctx, all)
	f.pathFaults = map[*model.Job]*PathError{}
	f.mended = map[*model.Job]bool{}
	for _, remedy := range f.Fixable {
		if fault := f.weighPaths(remedy, pathsOf[remedy.Job], findings); fault != nil {
			f.pathFaults[remedy.Job] = fault
		}
	}
}

// PathFault is the first that CheckPaths found, if that leaves nothing to fix or is in a path that the user gave.
func (f *Fixes) PathFault() (Remedy, *PathError) {
	for _, remedy := range f.Fixable {
		fault := f.pathFaults[remedy.Job]
		if fault != nil && (fault.isNew || len(f.pathFaults) == len(f.Fixable)) {
			return remedy, fault
		}
	}
	return Remedy{}, nil
}

// pathsAfter leaves out a working directory that was not at fault, which only the nodes may have.
func (f *Fixes) pathsAfter(job *model.Job, change model.Change) []jobPath {
	kept := f.pathsKept(job)
	workDir := cmp.Or(change.WorkDir, kept.WorkDir)
	var paths []jobPath
	add := func(name string, write bool, role model.PathRole, isNew bool) {
		// A folder with a variable in it differs from one task or host to the next.
		if path.IsAbs(name) && !strings.Contains(path.Dir(name), "$") {
			paths = append(paths, jobPath{pathUse{job.Cluster, name, write}, role, isNew})
		}
	}
	if change.WorkDir != "" || job.Cause == model.BadWorkDir {
		add(workDir, false, model.WorkDirPath, change.WorkDir != "")
	}
	if change.Output != "" {
		add(change.Output, true, model.OutputPath, true)
		return paths
	}
	if len(paths) == 0 && job.Cause != model.BadOutput {
		return nil
	}
	// A relative path is the output's own fault, unless the directory that it starts from is in question.
	roleOfRelative := pick.If(len(paths) == 0, model.OutputPath, model.WorkDirPath)
	for _, output := range kept.Outputs {
		if path.IsAbs(output) {
			add(output, true, model.OutputPath, false)
		} else {
			add(workDir+"/"+strings.TrimSuffix(output, "."), true, roleOfRelative, change.WorkDir != "")
		}
	}
	return paths
}

// pathsKept is those in the job's record or, with none, what its error names.
func (f *Fixes) pathsKept(job *model.Job) rules.Paths {
	if book := f.records[job.Cluster]; book != nil {
		for _, record := range book.of(job) {
			if located, ok := record.(rules.Located); ok {
				return located.Paths()
			}
		}
	}
	if job.Cause == model.BadOutput {
		return rules.Paths{WorkDir: job.WorkDir, Outputs: []string{job.Path}}
	}
	return rules.Paths{WorkDir: cmp.Or(job.Path, job.WorkDir)}
}

func (f *Fleet) walk(ctx context.Context, paths []jobPath) map[pathUse]*pathFinding {
	ctx, cancel := shell.WithTimeout(ctx, pathChecksLast)
	defer cancel()
	findings := map[pathUse]*pathFinding{}
	slots := make(chan struct{}, pathsAtOnce)
	var group sync.WaitGroup
	for _, needed := range paths {
		if findings[needed.pathUse] != nil {
			continue
		}
		finding := &pathFinding{}
		findings[needed.pathUse] = finding
		slots <- struct{}{}
		group.Go(func() {
			finding.PathReport, finding.err = f.Cluster(needed.cluster).backend.CheckPath(ctx, needed.path,
				needed.write)
			if ctx.Err() != nil {
				finding.err = errors.New("there was no time left; fix fewer jobs at once")
			}
			<-slots
		})
	}
	group.Wait()
	return findings
}

var pathFaultWords = map[shell.PathFault]string{
	shell.PathMissing:    "does not exist",
	shell.PathNotFolder:  "is a file, not a folder",
	shell.PathClosed:     "may not be entered",
	shell.PathUnwritable: "is not writable",
	shell.PathHung:       "does not answer",
}

// weighPaths returns the first fault in a job's paths. With none, it notes whether its error is known to be mended.
func (f *Fixes) weighPaths(remedy Remedy, paths []jobPath, findings map[pathUse]*pathFinding) *PathError {
	job := remedy.Job
	// What hpcq may do with a path says nothing of what another user may.
	isOwn := job.User == f.fleet.Cluster(job.Cluster).User
	for _, needed := range paths {
		found := findings[needed.pathUse]
		isOfRights := found.Fault == shell.PathClosed || found.Fault == shell.PathUnwritable
		fault := &PathError{Role: needed.role, isNew: needed.isNew}
		switch {
		case found.err != nil:
			fault.words = fmt.Sprintf("%s could not be checked: %v", needed.path, found.err)
			return fault
		case found.Fault != shell.PathFine && (isOwn || !isOfRights):
			fault.words = "on the login node " + found.Component + " " + pathFaultWords[found.Fault] +
				", so the job would error again"
			return fault
		}
	}
	// A path that was there all along is one that the node did not see, and may not see now.
	isMended := func(needed jobPath) bool {
		madeSince := job.Submitted.Known() && model.Time(findings[needed.pathUse].Made) > job.Submitted
		return needed.isNew || madeSince
	}
	f.mended[job] = isOwn && remedy.Fix.Asks != model.NoPath && slices.ContainsFunc(paths, isMended)
	return nil
}
