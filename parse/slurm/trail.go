package slurm

import (
	"cmp"
	"io"
	"path"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/script"
)

// Trail is what accounting keeps of a job, before Slurm 24.05, from which its output paths can be worked out.
type Trail struct {
	Line     SubmitLine
	readings []SubmitLine // all the ways to read it, the likeliest first
	job      *model.Job
	rawID    string
}

// ReadTrails is ReadAccountingDetails that also gives a Trail, by its id, for each job whose paths were not recorded.
func ReadTrails(r io.Reader, sep Separator, paths PathSource, out *model.Listing) (map[string]Trail, error) {
	trails := map[string]Trail{}
	columns := paths.columns()
	err := readAccounting(r, sep, columns, out, func(rec *record) {
		job := out.Jobs[len(out.Jobs)-1]
		out.Details = append(out.Details, accountedDetail(job, rec, columns))
		delete(trails, job.ID) // of an earlier job with the same number
		if present(rec[fieldStdout]) == "" {
			trails[job.ID] = trailOf(job, rec)
		}
	})
	return trails, err
}

func trailOf(job *model.Job, rec *record) Trail {
	line := ReadSubmitLine(rec[fieldSubmitLine], Recorded{Name: job.Name, WorkDir: job.WorkDir})
	from := &origin{job: job, line: line}
	likeliest := from.fitting(script.Given{})[0]
	return Trail{Line: likeliest, readings: from.readings(), job: job, rawID: rec[fieldRawID]}
}

// ScriptPath is where the script was. It is empty if there was none, or --chdir hides the folder that it was in.
// So it is if the word may be the rest of an exported value, which may be a secret.
func (t Trail) ScriptPath() string {
	if t.Line.mayHaveCutValue() && t.Line.lastOption() == "export" {
		return ""
	}
	file := t.Line.Script
	if file == "" || path.IsAbs(file) {
		return file
	}
	if dir, isSure := t.Line.submittedFrom(t.job.WorkDir); isSure {
		return path.Join(dir, file)
	}
	return ""
}

// Lead is a pair of files that a job may have written.
type Lead struct {
	Stdout, Stderr string
	Origin         string // for model.Detail's OutputOrigin
}

// Copy is a job's script, from somewhere. The zero value is one that could not be had.
type Copy struct {
	Output, Error string // as its directives have them
	Origin        string // where it is from, as in "the script as it is now"
}

// ReadCopy reads the directives of a script.
func ReadCopy(text, origin string) Copy {
	job := ReadScript(script.Submission{Text: text})
	return Copy{Output: job.Output, Error: job.Error, Origin: origin}
}

// Leads has the likeliest first. None is sure: a variable such as SBATCH_OUTPUT leaves no trace.
func (t Trail) Leads(directives Copy) []Lead {
	var leads []Lead
	for _, line := range t.readings {
		leads = append(leads, t.leadsOf(line, directives)...)
	}
	if name := WithQuotes(t.job.Name); name != t.job.Name {
		job := *t.job
		job.Name = name
		t.job = &job
		leads = append(t.Leads(directives), leads...)
	}
	return slices.Compact(leads)
}

// WithQuotes is what a job's name in accounting may have been, since that stores a double quote as a backtick.
func WithQuotes(name string) string { return strings.ReplaceAll(name, "`", `"`) }

func (t Trail) leadsOf(line SubmitLine, directives Copy) []Lead {
	const fromLine = "the submit line"
	stdout, _ := line.Option("output")
	stderr, _ := line.Option("error")
	origin := "the working directory and Slurm's default name"
	if stdout != "" {
		origin = fromLine
	}
	var leads []Lead
	if stdout == "" && directives.Output != "" || stderr == "" && directives.Error != "" {
		both := directives.Origin
		if stdout != "" || stderr != "" {
			both = fromLine + " and " + both
		}
		leads = append(leads, t.lead(cmp.Or(stdout, directives.Output), cmp.Or(stderr, directives.Error), both))
	}
	leads = append(leads, t.lead(stdout, stderr, origin))

	// These may be the wrapped command's own, so they count only if the files above are not there.
	late := optionsAfterWrap(line.Wrap)
	lateStdout, _ := late.Option("output")
	lateStderr, _ := late.Option("error")
	switch lead := t.lead(cmp.Or(lateStdout, stdout), cmp.Or(lateStderr, stderr), fromLine); {
	case lateStdout != "":
		leads = append(leads, lead)
	case lateStderr != "" && strings.Contains(lateStderr, "%"): // a pattern shows that it is sbatch's
		leads = slices.Insert(leads, 0, lead)
	}
	return leads
}

func (t Trail) lead(stdout, stderr, origin string) Lead {
	lead := Lead{Stdout: outputPath(t.job, t.rawID, cmp.Or(stdout, defaultOutput(t.job))), Origin: origin}
	lead.Stderr = cmp.Or(outputPath(t.job, t.rawID, stderr), lead.Stdout)
	return lead
}

// No more words than this are tried for the end of a wrapped command.
const maxLateWords = 100

// optionsAfterWrap is the longest end of a wrapped command that reads as nothing but options of sbatch.
func optionsAfterWrap(wrap string) SubmitLine {
	words := strings.Split(wrap, " ")
	for i := max(1, len(words)-maxLateWords); i < len(words); i++ {
		line := ReadSubmitLine("sbatch "+strings.Join(words[i:], " "), Recorded{})
		if line.Script == "" && len(line.Doubts) == 0 {
			return line
		}
	}
	return SubmitLine{}
}
