package pbs

import (
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// fateOfDependent is what OpenPBS does with a job when the one that it waits for is deleted.
func fateOfDependent(kind string, leader *model.Job) backend.Fate {
	outlivesLeader := kind == "afterany" || kind == "afternotok"
	switch {
	case leader.InArray():
		return backend.Unsure // the array goes on, and decides when it ends
	case leader.Shape == model.Single && leader.Cause == model.WaitsForJob:
		return backend.Deleted
	case leader.Shape == model.Single && leader.State.Waiting() && outlivesLeader:
		return backend.Forgotten
	case leader.Shape == model.Single && leader.State.Waiting():
		return backend.Stranded
	case leader.Cause == model.WaitsForJob && outlivesLeader:
		return backend.Unsure
	case outlivesLeader:
		return backend.Freed
	}
	return backend.Deleted
}

// withoutCascade drops a qdel's complaints of not finding a job that waited for another of its ids.
// The server takes them in an order of its own, and deletes the one along with the other.
func withoutCascade(complaints []string, step backend.Step) []string {
	if step.Args[0] != "qdel" {
		return complaints
	}
	named := backend.ByBase(step.Jobs)
	isNamed := func(dep model.Dependency) bool { return len(named[model.BaseOf(dep.ID)]) > 0 }
	return slices.DeleteFunc(complaints, func(line string) bool {
		notFound := strings.Contains(line, unknownJob) || strings.Contains(line, finishedJob)
		jobs := named[model.BaseOf(line[strings.LastIndex(line, " ")+1:])]
		return notFound && len(jobs) > 0 && slices.ContainsFunc(jobs[0].Depends.List(), isNamed)
	})
}
