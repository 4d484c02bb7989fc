package pbs

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/internal/pick"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

var jobAttributes = vocabularyOf(`
	job_name job_owner job_state queue server account_name checkpoint ctime depend error_path exec_host exec_port
	exec_vnode exec_gpus execution_time group_list hold_types interactive join_path keep_files mail_points mail_users
	mtime output_path priority qtime rerunable resource_list resources_used resources_released schedselect stagein
	stageout stime obittime session_id shell_path_list jobdir sandbox substate variable_list euser egroup hashname
	queue_rank queue_type comment etime umask run_count run_version eligible_time accrue_type stageout_status
	exit_status submit_arguments submit_args executable argument_list array array_id array_index array_state_count
	array_indices_submitted array_indices_remaining max_run_subjobs estimated history_timestamp project submit_host
	reserve_id user_list start_time start_count walltime fault_tolerant comp_time job_radix total_runtime
	job_array_id job_array_request init_work_dir request_version req_information`)

const jobLabel = "Job Id: "

// jobHeading reads the line "Job Id: 12.srv".
func jobHeading(content string) (id string, ok bool) {
	if !text.HasPrefixFold(content, "Job Id:") {
		return "", false
	}
	id = strings.TrimSpace(content[len("Job Id:"):])
	return idOrUnknown(id), !strings.Contains(id, " ")
}

// findJobRecords takes the records of qstat -f.
func findJobRecords(p saved.Passage) (saved.Block, bool) {
	run := scanRun(p, jobLabel, jobRecordAt, isWholeJob)
	block := saved.Block{Name: "qstat -f", Read: readPastedJobs}
	if run.partial != nil {
		block = partOfJob(run.partial)
	}
	block.Lines, block.Text, block.Foreign = run.lines, run.text, run.foreign
	return block, run.lines > 0
}

func jobRecordAt(lines []string) (pastedRecord, bool) {
	id, ok := jobHeading(lineAt(lines, 0))
	if !ok {
		return pastedRecord{}, false
	}
	rec := scanRecord(lines, jobAttributes, isWholeJob)
	rec.id = id
	if id == model.UnknownID {
		rec.elided, rec.printed = true, nil
	}
	return rec, len(rec.fields) > 0
}

// isWholeJob goes by attributes that every server prints, from the first to the last.
func isWholeJob(r *record) bool {
	isClosed := r.has("project") || r.has("submit_host") || r.has("Submit_arguments") || r.has("submit_args")
	return isClosed && r.has("Job_Name") && r.has("Job_Owner") && r.has("job_state") && r.has("queue") && r.has("mtime")
}

func partOfJob(rec *pastedRecord) saved.Block {
	hasEnded := rec.get("job_state") == "F" || rec.has("obittime") || tellsOfEnd(rec.get("comment"))
	return saved.Block{
		Lines: rec.end, Name: "part of qstat -f", Text: rec.text(jobLabel), Read: readPastedJobs,
		Whole: pick.If(hasEnded, wholeEndedJob, wholeJob),
	}
}

func readPastedJobs(r io.Reader, zone *time.Location, out *model.Listing) error {
	jobs := newJobSet(Options{Zone: zone, Details: true}, out)
	add := func(rec *record) error {
		if rec.partial {
			markCutComment(rec)
		}
		return jobs.add(rec)
	}
	return cmp.Or(readRun(r, idAfter("Job Id:"), isWholeJob, isClosedJob, add), jobs.flush())
}

// findNamelessJob takes attributes of a job that have no "Job Id:" above them.
func findNamelessJob(p saved.Passage) (saved.Block, bool) {
	first, ok := attribute(lineAt(p.Lines, 0))
	if !ok || !jobAttributes.has(first.Name) {
		return saved.Block{}, false
	}
	rec := scanAttributes(p.Lines[:min(len(p.Lines), linesToProve)], 0, jobAttributes)
	if !rec.provesJob() {
		return saved.Block{}, false
	}
	rec = scanAttributes(p.Lines, 0, jobAttributes)
	rec.id = idAskedFor(p.Command)
	rec.elided = true
	block := partOfJob(&rec)
	if rec.repeats() {
		block.Doubt = "these lines are of several jobs, and do not say which"
	}
	return block, true
}

// linesToProve is how soon attributes with no heading must show what they are of.
const linesToProve = 12

var onlyOfJobs = vocabularyOf("job_owner resource_list resources_used hold_types exec_host exec_vnode variable_list")

// provesJob tells a job's attributes from a node's, and from settings in some program that have the same names.
func (p *pastedRecord) provesJob() bool {
	hasExit := text.Int(p.get("Exit_status")).Known() && (len(p.fields) > 1 || p.fields[0].Name == "Exit_status")
	return stateLetter.MatchString(p.get("job_state")) || jobComment.MatchString(p.get("comment")) ||
		hasExit && !p.has("exit_code") ||
		slices.ContainsFunc(p.fields, func(field model.Field) bool { return onlyOfJobs.has(field.Name) })
}

var (
	stateLetter = lazy.Compile(`^` + stateLetters + `$`)
	// jobComment is how the comments of the server and the scheduler begin.
	jobComment = lazy.Compile(`^(Not Running:|Can Never Run:|Job (run at|started on|Array Began|held by|was sent) |` +
		`job held, |Job Array Held|Subjob (finished|failed|terminated)|Job has been moved)`)
	waitComment = lazy.Compile(`^(?:[Cc]omment ?[:=] ?|"comment": ?)?"?((?:Not Running|Can Never Run): .+?)(?:",?)?$`)
	// commentEnd is how the scheduler's sentences end, where they do not in a bracket.
	commentEnd = lazy.Compile(`(\.\.\.|\b(limit|reached|available|complex|top job|in use|queue|started)\.?|` +
		`\b(and|finished|failed|terminated|ncpus|ngpus|mem|walltime|nodes))$`)
)

// endsComment reports whether rest is the end of the scheduler's comment, and not the sender's words below it.
func endsComment(comment, rest string) bool {
	const maxWords = 8
	isShort := strings.Count(rest, " ") < maxWords
	isFinished := strings.HasSuffix(comment, ".")
	return jobComment.MatchString(comment) && !isFinished && isShort && commentEnd.MatchString(rest)
}

// withRest adds to a comment what a mail program broke off it, and returns the line below its last.
func withRest(comment string, lines []string, at int) (string, int) {
	rest := lineAt(lines, at+1)
	width := len(strings.TrimRight(lines[at], " "))
	isRest := closesBracket(comment, rest) || endsComment(comment, rest) || isCutOff(rest) && !isCutOff(comment)
	if rest != "" && wouldOverflow(width, rest) && !looksLikeProse(rest) && isRest && !jobComment.MatchString(rest) {
		return comment + " " + rest, at + 2
	}
	return comment, at + 1
}

// isCutOff reports whether a comment was too long for the table of qstat -s.
func isCutOff(comment string) bool {
	return strings.HasSuffix(comment, "...") || strings.HasSuffix(comment, "…")
}

// findComment takes the scheduler's reason for a wait on a line of its own.
func findComment(p saved.Passage) (saved.Block, bool) {
	content := lineAt(p.Lines, 0)
	if !strings.Contains(content, "Not Running: ") && !strings.Contains(content, "Can Never Run: ") {
		return saved.Block{}, false
	}
	found := waitComment.FindStringSubmatch(content)
	if found == nil {
		return saved.Block{}, false
	}
	comment, end := withRest(found[1], p.Lines, 0)
	words, mayBeHeadline := strings.CutPrefix(content, "Not Running: ")
	_, _, followsQstat := commandWords(p.Command, "qstat")
	if mayBeHeadline && !followsQstat && notRunning(words).cause == model.UnknownReason {
		return saved.Block{}, false
	}
	rec := pastedRecord{end: end, elided: true}
	rec.id = idAskedFor(p.Command)
	rec.fields = []model.Field{{Name: "comment", Value: comment}}
	block := partOfJob(&rec)
	block.Name = "a job's comment from qstat"
	return block, true
}
