package scheduler

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/script"
	"hpcq/scheduler/internal/shell"
)

// fileFault is what keeps a job from using a file. The zero fileFault is none.
type fileFault struct {
	words, next string
	unsure      bool // the check failed, or it looked in a folder that may not be the job's
}

// checkFiles adds what is wrong with the job's files on the login node to its findings.
// It names those that it could not settle.
func (c *Cluster) checkFiles(ctx context.Context, job *script.Job, dir string, dirIsGuess bool) (unsure []string) {
	told := map[string]model.Severity{}
	for _, file := range job.Files {
		isRelative := !path.IsAbs(file.Path)
		file.Path = script.Within(dir, file.Path)
		fault := c.faultOf(ctx, file)
		if fault.words == "" || told[fault.words] == model.Fatal || told[fault.words] == file.Severity {
			continue
		}
		told[fault.words] = file.Severity
		switch {
		case fault.unsure:
			job.Findings.Warn(file.Line, model.BadPath, fault.words, fault.next)
		case isRelative && dirIsGuess:
			job.Findings.Warn(file.Line, model.BadPath,
				fmt.Sprintf("if it is submitted from %s: %s, so %s", dir, fault.words, file.Then),
				"Name the folder that it is submitted from with --dir.")
		default:
			job.Findings.Add(model.Finding{
				Line: file.Line, Severity: file.Severity, Flaw: model.BadPath,
				Words: fault.words + ", so " + file.Then, Next: strings.TrimSpace(file.Origin + " " + fault.next),
			})
			continue
		}
		if file.Severity == model.Fatal {
			unsure = append(unsure, "the path "+script.Clip(file.Path))
		}
	}
	return unsure
}

func (c *Cluster) faultOf(ctx context.Context, file script.File) fileFault {
	const longestPath = 4096
	files := shell.Files{Shell: c.shell}
	switch {
	case len(file.Path) > longestPath:
		return fileFault{words: "the path is over 4096 bytes long", next: "Shorten it."}
	case file.Use == script.Reads || file.Use == script.Runs:
		_, err := files.ReadTail(ctx, file.Path, 0, 0)
		return readFault(file, err)
	}
	report, err := files.CheckPath(ctx, file.Path, file.Use == script.Writes)
	switch {
	case err != nil:
		return unsureOf(file.Path, err)
	case report.Fault == shell.PathMissing && file.MakesFolders:
		// It is enough that the first of the missing folders can be made.
		file.Path = report.Component
		file.MakesFolders = false
		return c.faultOf(ctx, file)
	case report.Fault != shell.PathFine:
		return c.folderFault(file, report)
	case file.Use == script.Enters || file.MayBeFolder:
		return fileFault{}
	}
	if _, err := files.ReadTail(ctx, file.Path, 0, 0); errors.Is(err, shell.ErrFolder) {
		return fileFault{words: err.Error(), next: "Name a file in it."}
	}
	return fileFault{}
}

func unsureOf(file string, err error) fileFault {
	return fileFault{words: file + " could not be checked: " + err.Error(), next: "Check it yourself.", unsure: true}
}

func readFault(file script.File, err error) fileFault {
	isAtFault := errors.Is(err, shell.ErrNoFile) || errors.Is(err, shell.ErrFolder) ||
		errors.Is(err, shell.ErrForbidden)
	switch {
	case err == nil || errors.Is(err, shell.ErrNotRegular):
		return fileFault{}
	case !isAtFault:
		return unsureOf(file.Path, err)
	case file.Use == script.Runs:
		return fileFault{words: "the interpreter " + err.Error(), next: "Give its full path, such as /bin/bash."}
	}
	return fileFault{words: "the input file " + err.Error(), next: "Name a file that you can read."}
}

func (c *Cluster) folderFault(file script.File, report shell.PathReport) fileFault {
	at := report.Component
	switch report.Fault {
	case shell.PathMissing:
		return fileFault{words: "the folder " + at + " does not exist", next: c.howToCreate(file)}
	case shell.PathNotFolder:
		return fileFault{words: at + " is a file, not a folder", next: "Move it away, or choose another path."}
	case shell.PathHung:
		return unsureOf(at, errors.New("it "+shell.ErrHung.Error()))
	}
	return fileFault{words: at + " is closed to " + c.User,
		next: "Choose a path that you may write to, or ask its owner."}
}

func (c *Cluster) howToCreate(file script.File) string {
	folder := file.Path
	if file.Use == script.Writes {
		folder = path.Dir(folder)
	}
	if strings.ContainsAny(folder, "%$~") {
		return "Name a folder that exists before the job starts."
	}
	mkdir := shell.Command{Args: []string{"mkdir", "-p", folder}}
	return "Create it before you submit: " + c.place.Locate(mkdir.String())
}
