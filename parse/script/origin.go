package script

import (
	"slices"
	"strings"

	"hpcq/parse/model"
)

// Origin is what a scheduler still knows of how an ended job was submitted. It may hold secrets.
type Origin interface {
	// Launch is what the job ran. What the user has given may settle how the record is read, and wins over it.
	Launch(given Given) Launch
	// Asks is the part of its request that the record is sure of.
	Asks() model.Amendment
	// Repeat works out the commands that submit it again, and runs none of them.
	Repeat(again Repeat) (Resubmission, error)
}

// Given is what the user says of a job's submission.
type Given struct {
	Dir, Script string
	Args        []string // nil if they are not given, and empty if there are none
}

// Launch is what a job runs, and where it is submitted from. A doubt is a clause that holds no secret.
type Launch struct {
	Dir     string // empty if it is not known
	Script  string // empty if it is not known, or if there is a Command; a relative one is in Dir
	Command string // what the job runs in place of a script
	Args    []string

	// ScriptDoubt says why there is no Script, or why it may be the wrong word if there is no such file.
	ScriptDoubt string
	// ArgsDoubt says why the Args, or the Command, are only the likeliest reading.
	ArgsDoubt string
	// ArgsUnrecorded says that nothing tells whether there were any.
	ArgsUnrecorded bool
}

// With lays what the user has given over the launch.
func (l Launch) With(given Given) Launch {
	if given.Dir != "" {
		l.Dir = given.Dir
	}
	if given.Script != "" {
		l.Script = given.Script
		l.Command = ""
		l.ScriptDoubt = ""
	}
	if given.Args != nil {
		l.Args = given.Args
		l.ArgsDoubt = ""
		l.ArgsUnrecorded = false
	}
	return l
}

// ScriptWord is the script as an argument that no command takes for an option.
func (l Launch) ScriptWord() string {
	if strings.HasPrefix(l.Script, "-") {
		return "./" + l.Script
	}
	return l.Script
}

// Repeat is an ended job as it is to be submitted again.
type Repeat struct {
	Submission // today's script and circumstances, and the changes to the request
	Given      Given
	Ended      []*model.Job  // the job, or those of its tasks that have a record
	Tasks      model.TaskSet // empty for a job that is no array
	Step       int           // between the indexes of the first array
	Throttle   int           // the user's, or the one that the array has in the queue; zero for neither
	// Edited says that the script may not be as it was, so that its directives win over the record.
	Edited bool
}

// Began reports whether any of it started, and so had waited for all that it had to.
func (r Repeat) Began() bool {
	return slices.ContainsFunc(r.Ended, func(job *model.Job) bool { return job.Started.Known() })
}

// Resubmission is the commands that submit a job again.
type Resubmission struct {
	Commands []Command
	Job      Job      // what the scheduler would make of the first
	Notes    []string // sentences on what differs from the first submission
	// Overwrites has the files of the ended job that the new one would replace.
	Overwrites []string
	// Caveat, if there is one, is why the script may do the wrong work when it is given only some of its tasks.
	Caveat string
}

// Command submits one job, or one array. It is run in the Launch's folder, and no shell reads it.
type Command struct {
	Args  []string
	Shown []string      // the Args, with the values of variables left out
	Tasks model.TaskSet // those that it submits
	// Follows is the place of the argument that ends in Previous. It is zero if there is none.
	Follows int
}

// Previous stands, at the end of an argument, for the id that the command before has been given.
const Previous = "PREVIOUS_ID"

// Add appends arguments that may be shown.
func (c *Command) Add(args ...string) {
	c.Args = append(c.Args, args...)
	c.Shown = append(c.Shown, args...)
}

// AddVariables appends an argument that is a prefix and then a list such as "ALL,KEY=value".
func (c *Command) AddVariables(prefix, list string) {
	c.Args = append(c.Args, prefix+list)
	c.Shown = append(c.Shown, prefix+withoutValues(list))
}

// withoutValues gives up at the first value, since a value may hold commas and equals signs.
func withoutValues(list string) string {
	if names, _, hasValue := strings.Cut(list, "="); hasValue {
		return names + "=…"
	}
	return list
}

// Mentioned is the first of the variables that a script names. It is empty if there is none.
func Mentioned(text string, variables ...string) string {
	for _, variable := range variables {
		if strings.Contains(text, variable) {
			return variable
		}
	}
	return ""
}

// Tracer is an Origin that lacks the job's folder, and can tell it from the script or from what the job left there.
type Tracer interface {
	// FixedFolder is the one that the script names in full, if it does.
	FixedFolder(submission Submission) string
	// Traces is the files, relative to the folder, that only this job can have written.
	Traces(submission Submission) []string
}

// After is the command with an id in the place of Previous.
func (c Command) After(id string) Command {
	if c.Follows == 0 {
		return c
	}
	c.Args = slices.Clone(c.Args)
	c.Args[c.Follows] = strings.TrimSuffix(c.Args[c.Follows], Previous) + id
	c.Shown = slices.Clone(c.Shown)
	c.Shown[c.Follows] = c.Args[c.Follows]
	return c
}
