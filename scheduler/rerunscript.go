package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/script"
	"hpcq/scheduler/internal/shell"
)

// todaysScript is what a new submission would run.
type todaysScript struct {
	script.Submission
	launch script.Launch
	given  script.Given
	path   string // empty for a command
	isRead bool   // the Text is that of the job's script file
	// unedited says that the file is known to be as it was submitted.
	unedited bool
}

// wrapScript stands for the script that a scheduler makes of a command.
const wrapScript = "#!/bin/sh\n"

var usesArguments = regexp.MustCompile(`\$\{?[1-9@*]|\$argv|sys\.argv|argparse|commandArgs|@ARGV|\bgetopts\b`)

// findScript reads today's script. With a question about its arguments, it still returns it.
func (d *draft) findScript(ctx context.Context) (todaysScript, error) {
	found := todaysScript{given: d.options.given()}
	found.launch = d.origin.Launch(found.given)
	launch := &found.launch
	if launch.Script == "" && launch.Command == "" {
		return found, &RerunQuestion{Missing: MissingScript, Why: launch.ScriptDoubt}
	}
	if launch.Dir != "" && !path.IsAbs(launch.Dir) {
		return found, errors.New("the folder must be a full path on the cluster, starting with /")
	}
	if launch.Dir == "" {
		dir, err := d.traceFolder(ctx, launch.Script)
		if err != nil {
			return found, err
		}
		launch.Dir = dir
	}
	file := Script{Name: "wrap", Text: wrapScript + launch.Command + "\n", Dir: launch.Dir}
	if launch.Command == "" {
		var err error
		found.path = script.Within(launch.Dir, launch.Script)
		file.Name = launch.Script
		file.Text, err = d.cluster.ReadScript(ctx, launch.Dir, launch.Script)
		isAbsent := errors.Is(err, shell.ErrNoFile) || errors.Is(err, shell.ErrFolder)
		if isAbsent && d.options.Script == "" {
			return found, &RerunQuestion{Missing: MissingScript, Why: cmp.Or(launch.ScriptDoubt, err.Error())}
		}
		if err != nil {
			return found, err
		}
		found.isRead = true
	}
	var err error
	found.Submission, err = d.cluster.submissionFrom(ctx, file)
	if err != nil {
		found.isRead = false
		return found, err
	}
	found.unedited = !found.isRead || d.isUnedited(ctx, found)
	switch {
	case launch.ArgsDoubt != "":
		return found, &RerunQuestion{Missing: MissingArgs, Why: launch.ArgsDoubt, Likely: launch.Args}
	case launch.ArgsUnrecorded && usesArguments.MatchString(found.Text):
		return found, &RerunQuestion{Missing: MissingArgs, Why: "its script seems to take some, and none are recorded"}
	}
	return found, nil
}

// submissionFrom is the circumstances of a script whose folder is known.
func (c *Cluster) submissionFrom(ctx context.Context, file Script) (script.Submission, error) {
	if c.Origin == Simulated {
		return script.Submission{Text: file.Text, FileName: path.Base(file.Name), User: c.User, Dir: file.Dir}, nil
	}
	submission, _, err := c.submission(ctx, file)
	return submission, err
}

// isUnedited goes by the scheduler's own copy or, with none, by the time of the file.
func (d *draft) isUnedited(ctx context.Context, today todaysScript) bool {
	if d.kept.Script != "" {
		return today.Text == d.kept.Script
	}
	recorded := d.origin.Launch(script.Given{})
	isOtherFile := recorded.Script != "" && path.Base(recorded.Script) != path.Base(today.path)
	if isOtherFile || d.cluster.Origin != Live {
		return !isOtherFile
	}
	modified := model.Time(d.cluster.files().Modified(ctx, today.path))
	first := slices.MinFunc(d.ends.parts, func(a, b *model.Job) int { return cmp.Compare(a.Submitted, b.Submitted) })
	return modified.Known() && modified <= first.Submitted
}

func (c *Cluster) files() shell.Files { return shell.Files{Shell: c.shell} }

// traceFolder finds the folder of a job whose record has none, by the output that it left there.
func (d *draft) traceFolder(ctx context.Context, file string) (string, error) {
	question := &RerunQuestion{Missing: MissingWorkDir, Why: d.cluster.Scheduler.Title() + " does not keep it"}
	tracer, canTrace := d.origin.(script.Tracer)
	if !path.IsAbs(file) || !canTrace {
		return "", question
	}
	text, err := d.cluster.ReadScript(ctx, "", file)
	if err != nil {
		return "", err
	}
	submission, err := d.cluster.submissionFrom(ctx, Script{Name: file, Text: text, Dir: path.Dir(file)})
	if err != nil {
		return "", err
	}
	if fixed := tracer.FixedFolder(submission); fixed != "" {
		return fixed, nil
	}
	for _, dir := range withNew(nil, path.Dir(file), cmp.Or(d.options.LocalDir, submission.Home), submission.Home) {
		for _, trace := range tracer.Traces(submission) {
			if _, err := d.cluster.backend.ReadTail(ctx, path.Join(dir, trace), 0, 0); err == nil {
				d.note("Its folder is not recorded; %s is where it left %s.", dir, trace)
				return dir, nil
			}
		}
	}
	question.Likely = []string{path.Dir(file)}
	return "", question
}

// checkUnchanged fails if the script is no longer the one that was judged and shown.
func (c *Cluster) checkUnchanged(ctx context.Context, today todaysScript) error {
	if !today.isRead {
		return nil
	}
	text, err := c.ReadScript(ctx, "", today.path)
	if err == nil && text != today.Text {
		return fmt.Errorf("%s has changed since it was checked; ask again", today.path)
	}
	return err
}
