package jobless

import (
	"slices"
	"strings"

	"hpcq/parse"
	"hpcq/parse/model"
	"hpcq/parse/script"
	"hpcq/scheduler/internal/kinds"
)

// Script is a job script, read with no cluster and no files.
type Script struct {
	script.Job
	Scheduler model.Scheduler
	// IsOverridden says that it was submitted with options, which win over its own.
	IsOverridden bool
	// IsRetyped says that it has been through a message, which may have changed its dashes and spaces.
	IsRetyped bool
}

// readScript reads it for the scheduler that the rest of the message shows, if it shows one.
func readScript(block parse.Jobless, source Source, scheduler model.Scheduler) Script {
	submission := script.Submission{Text: block.Text, Now: source.Now}
	// Only a file that is nothing but the script still has the line ends and the marks that it was saved with.
	isFile := isAlone(block, source)
	if isFile {
		submission.Text = source.End
	}
	candidates := []model.Scheduler{scheduler}
	switch {
	case scheduler == 0 && block.ScriptFor == model.PBS:
		candidates = []model.Scheduler{model.PBS, model.Torque}
	case scheduler == 0:
		candidates = []model.Scheduler{block.ScriptFor}
	}
	var best Script
	for i, candidate := range candidates {
		job := kinds.Of(candidate).Scripts.Read(submission)
		if i == 0 || len(job.Findings) < len(best.Findings) {
			best = Script{Job: job, Scheduler: candidate, IsRetyped: !isFile}
		}
	}
	// A sender who shows only the directives has left out the first line.
	startsAtTop := strings.HasPrefix(block.Text, "#!")
	best.Findings = slices.DeleteFunc(best.Findings, func(finding model.Finding) bool {
		return finding.Flaw == model.BadInterpreter && !startsAtTop
	})
	slices.SortStableFunc(best.Findings, func(a, b model.Finding) int { return a.Line - b.Line })
	return best
}

func isAlone(block parse.Jobless, source Source) bool {
	firstLine, _, _ := strings.Cut(block.Text, "\n")
	startsWithIt := block.First == 1 && strings.HasPrefix(strings.TrimPrefix(source.End, "\ufeff"), firstLine)
	endsWithIt := strings.Count(strings.TrimSpace(source.End), "\n")+1 == block.Last
	return startsWithIt && endsWithIt && !block.IsCut
}
