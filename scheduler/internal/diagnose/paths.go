package diagnose

import (
	"cmp"
	"fmt"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

// badPath tells apart a path that is wrong from one that the compute node does not see.
func (r *report) badPath() {
	job := r.job
	role := model.WorkDirPath
	noun := "working directory"
	flag := r.flags.WorkDir
	if job.Cause == model.BadOutput {
		role = model.OutputPath
		noun = "output path"
		flag = r.flags.Output
	}
	then := fmt.Sprintf("submit it again, or choose another %s with %s", noun, flag)
	if job.State == model.Errored {
		then = "clear the error, or give the job another " + noun
		title := "give it another " + noun + " and clear the error"
		if r.Path != nil && r.Path.Fault == shell.PathFine {
			title = "clear the error, or first give it another " + noun
		}
		r.offer(model.Fix{Change: model.Change{Action: model.ClearError}, Asks: role, Title: title})
	}
	if r.Path == nil {
		r.adviseOnCluster("Check that its %s exists and that %s may use it, on the compute nodes too. Then %s.",
			noun, cmp.Or(job.User, "its owner"), then)
		return
	}
	r.checkedPath(then)
}

// checkedPath tells what the login node makes of the path. then is what to do once the path is mended.
func (r *report) checkedPath(then string) {
	job := r.job
	at := r.Path.Component
	switch r.Path.Fault {
	case shell.PathMissing:
		r.say("On the login node, %s does not exist.", at)
		r.adviseOnCluster("Create the missing folder of %s. Then %s.", job.Path, then)
	case shell.PathNotFolder:
		r.say("On the login node, %s is a file, not a folder.", at)
		r.adviseOnCluster("Move that file away and create the folder. Then %s.", then)
	case shell.PathClosed:
		r.say("On the login node, %s is not writable or readable by %s: permission denied.", at, r.Me)
		r.adviseOnCluster("Ask the owner of %s for access. Then %s.", at, then)
	case shell.PathUnwritable:
		r.say("On the login node, %s is not writable by %s.", at, r.Me)
		r.adviseOnCluster("Make %s writable. Then %s.", at, then)
	case shell.PathHung:
		r.say("On the login node, %s does not answer: its file system seems to be hung.", at)
		r.adviseOnCluster("Tell %s. When it is back, %s.", r.admins(), then)
	case shell.PathFine:
		r.unseenPath(then)
	}
	if r.Me != job.User {
		r.say("That check ran as %s, not as the job's owner %s, who may have other rights.", r.Me, job.User)
	}
}

func (r *report) unseenPath(then string) {
	job := r.job
	mount := ""
	if r.Path.Mount != "" {
		mount = fmt.Sprintf(" (mount %s, type %s)", r.Path.Mount, r.Path.MountType)
	}
	r.say("On the login node, %s is fine%s. Unless it was mended since, the compute node does not see it.",
		job.Path, mount)
	if r.Path.InHome {
		r.advise("Compute nodes often lack home folders: run from a scratch folder instead.")
	}
	r.adviseOnCluster("If you have just mended it, %s.", then)
	node := "a compute node"
	if job.Hosts != "" {
		node = "node " + string(job.Hosts)
	}
	ticket := fmt.Sprintf("Job %s could not use %s on %s, though it is fine on the login node%s. Is it mounted there?",
		job.ID, job.Path, node, mount)
	r.advise(`Otherwise send this to %s: "%s"`, r.admins(), ticket)
}
