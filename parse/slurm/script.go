package slurm

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/script"
)

// Slurm takes no more components than this.
const maxComponents = 128

var memoryOptions = []string{"mem", "mem-per-cpu", "mem-per-gpu"}

// ReadScript reads a batch script as sbatch would. The environment wins over the script, and the wish over both.
func ReadScript(submission script.Submission) script.Job { return readScript(submission, nil) }

// readScript lays the options of a command line over the environment's.
func readScript(submission script.Submission, line script.Options) script.Job {
	var job script.Job
	carried := script.Options{}
	for i, words := range componentWords(submission.Text, &job.Findings) {
		reader := optionReader{words: words, options: script.Options{}, findings: &job.Findings}
		reader.read()
		checkMemory(reader.options, &job.Findings)
		options := laidOver(laidOver(carried, reader.options), environmentOptions(submission.Env))
		options = laidOver(options, line)
		applyWish(options, submission.Wish, i == 0)
		for _, name := range slices.Sorted(maps.Keys(options)) {
			warnOfValue(options[name], &job.Findings)
		}
		if i == 0 {
			describe(&job, options, submission)
		}
		job.Parts = append(job.Parts, script.Part{Ask: scriptAsk(options, submission), Trial: trialOptions(options)})
		carried = maps.Clone(options)
		maps.DeleteFunc(carried, func(name string, _ script.Option) bool { return !longOptions[name].carries })
	}
	return job
}

// componentWords splits the directives at each "hetjob". There is always one component.
func componentWords(text string, findings *script.Findings) [][]script.Word {
	dialect := script.DialectOf(model.Slurm)
	components := [][]script.Word{nil}
	for _, line := range dialect.Directives(text, findings) {
		words := dialect.Words(line, findings)
		separates := len(words) > 0 && slices.Contains([]string{"hetjob", "packjob"}, strings.ToLower(words[0].Text))
		switch {
		case !separates:
			components[len(components)-1] = append(components[len(components)-1], words...)
		case len(components) < maxComponents:
			components = append(components, words[1:])
		default:
			findings.Fail(line.Number, model.BadDirective, "a job may have 128 components",
				"Split it into several jobs.")
			return components
		}
	}
	return components
}

func checkMemory(options script.Options, findings *script.Findings) {
	given := slices.DeleteFunc(slices.Clone(memoryOptions), func(name string) bool { return !options.Has(name) })
	if len(given) > 1 {
		findings.Fail(max(options[given[0]].Line, options[given[1]].Line), model.BadDirective,
			"sbatch refuses --"+given[0]+" together with --"+given[1], "Keep one of them.")
	}
}

// laidOver is the options of both, where one way to ask for memory replaces another.
func laidOver(under, over script.Options) script.Options {
	options := maps.Clone(under)
	if over.Has(memoryOptions...) {
		options.Drop(memoryOptions...)
	}
	maps.Copy(options, over)
	return options
}

func environmentOptions(env map[string]string) script.Options {
	options := script.Options{}
	for name, known := range longOptions {
		options.Set(name, env[known.variable])
	}
	return options
}

func trialOptions(options script.Options) []string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if role := longOptions[name].role; role != harmless && role != untried {
			words = append(words, optionWord(name, options[name].Value))
		}
	}
	return words
}

// describe sets what the job has as a whole.
func describe(job *script.Job, options script.Options, submission script.Submission) {
	job.Name = cmp.Or(options["job-name"].Value, submission.FileName, "sbatch")
	job.WorkDir = options["chdir"].Value
	job.Output = options["output"].Value
	job.Error = options["error"].Value
	job.Array, _ = model.ParseTasks(strings.Trim(options["array"].Value, "[]"))
	job.Held = options.Has("hold")
	job.Depends = model.Depends(options["dependency"].Value)
	if text.Digits(string(job.Depends)) {
		job.Depends = "afterany:" + job.Depends
	}
	if options.Has("clusters") {
		job.Rewrites = []string{"--clusters=" + script.Clip(options["clusters"].Value)}
	}
	script.CheckInterpreter(submission.Text, &job.Findings)
	job.Files = launchFiles(job, options, submission)
}

// noFile is sbatch's word for /dev/null.
const noFile = "none"

func launchFiles(job *script.Job, options script.Options, submission script.Submission) []script.File {
	needed := func(use script.Use, option script.Option) script.File {
		file := script.File{Use: use, Line: option.Line, Severity: model.Fatal, Then: script.FailsAtLaunch}
		file.Path = script.Within(job.WorkDir, firstPath(option.Value, job, submission.User))
		file.MakesFolders = use == script.Writes && makesFolders(submission.Version)
		return file
	}
	var files []script.File
	if options.Has("chdir") {
		files = append(files, script.File{
			Use: script.Enters, Line: options["chdir"].Line, Path: job.WorkDir,
			Severity: model.Warning, Then: "the job would not run where it should",
		})
	}
	output := cmp.Or(options["output"], script.Option{Value: "slurm-%j.out", Line: options["chdir"].Line})
	for _, option := range []script.Option{output, options["error"]} {
		switch file := needed(script.Writes, option); {
		case strings.HasSuffix(option.Value, "/"):
			job.Findings.Fail(option.Line, model.BadPath, "--"+option.Name+" names a folder, so "+script.FailsAtLaunch,
				"Name a file in it, such as "+script.Clip(option.Value)+"%j.out.")
		case option.Name != "" && option.Value == "":
			job.Findings.Fail(option.Line, model.BadPath, "--"+option.Name+" is empty, so "+script.FailsAtLaunch,
				"Name a file, or remove it.")
		case option.Value == "" || strings.EqualFold(option.Value, noFile):
		case file.MakesFolders:
			files = append(files, file)
		default:
			files = append(files, file.UpTo("%N"))
		}
	}
	if input := options["input"]; input.Value != "" && !strings.EqualFold(input.Value, noFile) {
		files = append(files, needed(script.Reads, input).UpTo("%"))
	}
	if program := script.Interpreter(submission.Text); program != "" && !options.Has("container") {
		files = append(files, needed(script.Runs, script.Option{Value: program, Line: 1}))
	}
	return files
}

// firstPath expands a path's patterns for the first task. The job's id, which no folder can have yet, stays a pattern.
func firstPath(pattern string, job *script.Job, user string) string {
	if strings.Contains(pattern, `\`) {
		return strings.ReplaceAll(pattern, `\`, "")
	}
	values := map[string]string{"%": "%", "u": user, "x": path.Base(job.Name), "n": "0", "t": "0", "s": "batch"}
	if len(job.Array) > 0 {
		values["a"] = strconv.Itoa(job.Array[0].First)
		values["b"] = strconv.Itoa(job.Array[0].First % 10)
	}
	return expandPatterns(pattern, values)
}

var releaseYear = lazy.Compile(`(\d+)\.\d+`)

// makesFolders reports whether Slurm creates the folders of output files, as it does from 23.02.
func makesFolders(version string) bool {
	parts := releaseYear.FindStringSubmatch(version)
	return parts != nil && text.Int(parts[1]).Or(0) >= 23
}

// ScriptIndexes is the --array of a batch script. It is empty if there is none.
func ScriptIndexes(text string) model.TaskSet { return ReadScript(script.Submission{Text: text}).Array }
