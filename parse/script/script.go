// Package script holds what the schedulers' readers of job scripts share: which lines are directives, the mistakes
// that any script can have, and the job that comes of it. Nothing of a script is ever run.
package script

import (
	"path"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// Submission is a script with the circumstances in which it is submitted. Only Text is needed.
type Submission struct {
	Text     string // byte for byte as it is saved
	FileName string
	Wish     model.Wish // which wins over the script

	User, Home string
	Dir        string // the folder that it is submitted from
	Version    string // the scheduler's, in its own words
	Now        time.Time
	Env        map[string]string // the variables that the submit command reads
	Exported   []string          // the names of all variables that are set
	Defaults   string            // the options that it reads from files, those that win last
}

// Job is what the scheduler would make of a Submission.
type Job struct {
	Parts   []Part // several if it is heterogeneous
	Name    string
	WorkDir string
	// Output and Error are as written, with their patterns. They are empty where the scheduler chooses.
	Output, Error string
	Array         model.TaskSet
	Held          bool
	Depends       model.Depends
	// After has ids, and patterns of names, of jobs that it waits for only if they are in the queue.
	After []string

	// Rewrites names what may send the job elsewhere, or change its request altogether. Parts is then only a guess.
	Rewrites []string

	Files    []File
	Findings Findings
}

// Part is a job, or one component of a heterogeneous one.
type Part struct {
	Ask rules.Ask
	// Trial asks the submit command for the same. It has no option that would run, read or submit anything.
	Trial []string
}

// Option is one option of the submit command, by its full name.
type Option struct {
	Name, Value string
	Line        int // 0 if it is not from the script
}

// Options holds the option that wins, of each name.
type Options map[string]Option

// Has reports whether any of the options is given.
func (o Options) Has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return o[name].Name != "" })
}

// Set gives an option a value that is not from the script, unless that is empty.
func (o Options) Set(name, value string) {
	if value != "" {
		o[name] = Option{Name: name, Value: value}
	}
}

// Drop removes options.
func (o Options) Drop(names ...string) {
	for _, name := range names {
		delete(o, name)
	}
}

// Use is what a job does with a file when it is launched.
type Use uint8

// The uses of a file.
const (
	Writes Use = iota
	Reads
	Enters
	Runs
)

// File is a path that the job needs.
type File struct {
	Use  Use
	Line int
	Path string // as the scheduler resolves it; a relative one is in the folder that the script is submitted from

	Severity model.Severity
	Then     string // what comes of it if the path is at fault, as a clause
	Origin   string // where the path starts, as a sentence, if that may surprise

	MakesFolders bool // the scheduler creates those that are missing
	MayBeFolder  bool // it then writes a file inside
}

// FailsAtLaunch is the usual File.Then.
const FailsAtLaunch = "the job would fail at launch"

// Within resolves a file against a folder, which is empty for the one that the script is submitted from.
// It does not tidy the path: a last slash matters, and so does the folder before a "..".
func Within(folder, file string) string {
	file = strings.TrimPrefix(file, "./")
	if path.IsAbs(file) || folder == "" || folder == "." {
		return file
	}
	return strings.TrimSuffix(folder, "/") + "/" + file
}

// UpTo gives up the folders from the first that holds one of the marks, which stand for what is settled only at launch.
func (f File) UpTo(marks ...string) File {
	for _, mark := range marks {
		folder, _ := path.Split(f.Path)
		if f.Use != Writes {
			folder = f.Path
		}
		if known, _, found := strings.Cut(folder, mark); found {
			f.Path, _ = path.Split(known)
			f.Use = Enters
		}
	}
	return f
}
