package slurm

import (
	"slices"
	"strings"

	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
)

// otherTable is a table that shares headings with those of jobs or nodes, and whose rows are neither.
type otherTable struct {
	name, doubt, whole string
}

// otherTableOf knows one by the headings that sinfo, or else squeue and sacct, never print.
func otherTableOf(names []string) (otherTable, bool) {
	const ofJob = "scontrol show job ID"
	switch {
	case listsJobs(names):
		isOfPriorities := hasHeading(names, "FAIRSHARE", "JOBSIZE", "AGE") && !hasHeading(names, "ST", "STATE")
		return otherTable{"sprio", "it gives priorities, and no job's state or reason", ofJob}, isOfPriorities
	case hasHeading(names, "STEPID"):
		return otherTable{"squeue --steps", "it lists steps, and not their jobs", ofJob}, true
	case hasHeading(names, "RESV_NAME"):
		return otherTable{"sinfo -T", "it lists reservations, and not the states of their nodes", "sinfo -N -l"}, true
	}
	isOfJobs := slices.ContainsFunc(names, isOfJobsAlone)
	return otherTable{"a table of jobs", "it has no column of job ids", ofJob}, isOfJobs
}

// isOfJobsAlone reports whether a heading is one of squeue's or sacct's that sinfo has not, whole or cut short.
func isOfJobsAlone(name string) bool {
	h, _ := headingOf(name)
	return name == "ST" || name == "NODELIST(REASON)" || slices.Contains([]field{
		fieldName, fieldAccount, fieldQOS, fieldSubmit, fieldStart, fieldEnd, fieldElapsed, fieldExit, fieldPeakMemory,
	}, h.field) && !isStartOfNodeHeading(name)
}

func isStartOfNodeHeading(name string) bool {
	for heading := range nodeHeadings {
		if strings.HasPrefix(heading, name) {
			return name != "TIME"
		}
	}
	return false
}

// block takes the lines under the header that may be its rows, so that no other table is guessed for them.
func (t otherTable) block(headLines int, below []string) saved.Block {
	isRow := func(line string) bool {
		return hasDigit(line) && !text.ReadsAsProse(line) && !IsTableHeader(line) && !strings.Contains(line, "error: ")
	}
	rows := 0
	for rows < len(below) && isRow(below[rows]) {
		rows++
	}
	return saved.Block{Lines: headLines + rows, Name: t.name, Doubt: t.doubt, Whole: t.whole}
}
