// Package refusal finds what sbatch, srun, salloc and qsub say when they take no job, and puts it into plain words.
// The messages are in messages.toml.
package refusal

import (
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/internal/runon"
	"hpcq/parse/internal/saved"
	"hpcq/parse/model"
	"hpcq/parse/slurm"
)

const (
	qsub = "qsub"
	// mostLines bounds a refusal, with the banner that a site's filter may print in it.
	mostLines = 30
	// longestLine bounds the work on a line.
	longestLine = 1000

	slurmsVerdicts      = `Batch job submission failed:|Unable to allocate resources:|Job submit/allocate failed:`
	gridEnginesVerdicts = `Unable to run job:|Unable to read script file because of error:|` +
		`Unable to initialize environment because of error:|Your qsub request could not be scheduled`
	// drmaasVerdict is how a program that submits through that library hears of a refusal.
	drmaasVerdict = `(?:\w+\.)*DeniedByDrmException(?:: |\([ub]?['"])`
)

var (
	opening = lazy.Compile(`(?:^|[\s"'(:/*_[` + "`" + `“‘])((?:(sbatch|srun|salloc|qsub)(?:\.\w+)?: +\S)|` +
		slurmsVerdicts + `|` + gridEnginesVerdicts + `|` + drmaasVerdict + `|^allocation failure: )`)
	drmaasOpening = lazy.Compile(`^` + drmaasVerdict)
	// spacedColon is a program's name as French typography has it.
	spacedColon        = lazy.Compile(`(?:sbatch|srun|salloc|qsub) : `)
	gridEnginesOpening = lazy.Compile(`^(?:` + gridEnginesVerdicts + `)`)
	// verdict proves a refusal, whatever its cause.
	verdict = lazy.Compile(slurmsVerdicts + `|` + gridEnginesVerdicts + `|^sbatch: (?:error|fatal): |^qsub: `)
	// provesItself is a start that no sentence has, as one may have "with qsub: it hangs".
	provesItself = lazy.Compile(`^(?:\w+: (?i:error|fatal|submit error)|Batch job submission|` +
		`Unable to (?:run job|read script file because))`)
	// noRefusal is what these commands say of a job that was made, and what a shell says of them.
	noRefusal = lazy.Compile(`^qsub: +(?:waiting for job|job \S+ (?:ready|completed|apparently)|(?i:warning))|` +
		`^\w+: +(?:[Cc]ommand )?not found|^\w+: +line \d+: `)
	submitted = lazy.Compile(`^(?:Submitted batch job \d|Your job(?:-array)? \d|salloc: Granted job allocation|` +
		`sbatch: Job \d+ to start at)`)
	queued = lazy.Compile(`job \d+ queued and waiting|Pending job allocation`)
	// sequel is a line of a refusal that does not name the program.
	sequel = lazy.Compile(`^(?:Exiting\.|Try "\w+ --help"|error: no suitable queues|warning: .* any queue|` +
		`The initial portion of string|Job \d+ cannot run |Your job(?:-array)? \d)`)
	// usage is a line of the summary of its options, which qsub prints under a refusal.
	usage = lazy.Compile(`^(?:(?i:usage): qsub|\[-\w|qsub --version|depth=<int>)`)
	code  = lazy.Compile(`(?m)^\w+: error: ([A-Z]\w+)$`)
)

// Finder finds refusals. Their blocks have nothing to Read.
func Finder() saved.Finder { return saved.Finder{Find: find} }

func find(passage saved.Passage) (saved.Block, bool) {
	first := asPrinted(passage.Lines[0])
	start, program, ok := openingOf(first)
	if !ok {
		return saved.Block{}, false
	}
	said, taken := gather(first[start:], passage.Lines[1:], program)
	isInProse := start > 0 && !strings.HasSuffix(first[:start], "/")
	hasRemark := false
	if isInProse && len(said) == 1 {
		said = withoutProse(said[0], first[:start], program)
		said[len(said)-1], hasRemark = withoutRemark(said[len(said)-1], program)
	}
	refusal := model.Refusal{Program: program, Lines: said}
	switch {
	case program != qsub:
		refusal.Scheduler = model.Slurm
	case gridEnginesOpening.MatchString(said[0]):
		refusal.Scheduler = model.GridEngine
	}
	explain(&refusal)
	isProved := slices.ContainsFunc(said, verdict.MatchString) && (!isInProse || provesItself.MatchString(said[0]))
	// Within a job srun starts steps, and has messages like these for them.
	isOfAStep := program == "srun" && !isProved && strings.Contains(strings.Join(said, " "), "step")
	wasSubmitted := slices.ContainsFunc(passage.Lines[:min(taken+1, len(passage.Lines))], saysSubmitted)
	refusal.Taken = wasSubmitted && strings.Contains(said[0], "Unable to run job: warning: ")
	if refusal.Why == "" && !isProved || isOfAStep || wasSubmitted && !refusal.Taken {
		return saved.Block{}, false
	}
	if isOnlyWaiting(said) {
		refusal.Taken, refusal.Unsure = true, false
	}
	if drmaasOpening.MatchString(said[0]) {
		refusal.Program = "DRMAA"
	}
	name := "a refusal from " + refusal.Program
	return saved.Block{
		Lines: taken, Name: name, Text: strings.Join(said, "\n"), Refusal: &refusal, HasRemark: hasRemark,
	}, true
}

// isOnlyWaiting reports whether the last that srun or salloc said is that its job is in the queue.
func isOnlyWaiting(said []string) bool {
	return queued.MatchString(said[len(said)-1]) && !slices.ContainsFunc(said, provesItself.MatchString)
}

func asPrinted(line string) string {
	line = strings.TrimSpace(line)
	if len(line) <= longestLine && strings.Contains(line, " : ") && spacedColon.MatchString(line) {
		return strings.ReplaceAll(line, " : ", ": ")
	}
	return line
}

// openingOf finds where in a line a submit command's words start.
func openingOf(line string) (start int, program string, ok bool) {
	clues := []string{"sbatch", "srun", "salloc", "qsub", "Unable to ", "failed:", "failure:", "DeniedByDrm"}
	isThere := func(clue string) bool { return strings.Contains(line, clue) }
	if len(line) > longestLine || !slices.ContainsFunc(clues, isThere) {
		return 0, "", false
	}
	at := opening.FindStringSubmatchIndex(line)
	if at == nil || noRefusal.MatchString(line[at[2]:]) {
		return 0, "", false
	}
	said := line[at[2]:]
	switch {
	case at[4] >= 0:
		program = line[at[4]:at[5]]
	case gridEnginesOpening.MatchString(said), drmaasOpening.MatchString(said):
		program = qsub
	case strings.HasPrefix(said, "Unable"):
		program = "srun"
	case strings.HasPrefix(said, "Job"):
		program = "salloc"
	default:
		program = "sbatch"
	}
	// A sentence may name the command before it quotes it: "I get this from sbatch: sbatch: error: ...".
	if rest, repeats := strings.CutPrefix(said, program+": "); repeats && strings.Contains(rest, program+": ") {
		if inner := strings.Index(rest, program+": "); inner <= 1 {
			return len(line) - len(rest) + inner, program, true
		}
	}
	return at[2], program, true
}

// gather takes the lines of one refusal, and puts those that were wrapped together again.
func gather(first string, rest []string, program string) (said []string, taken int) {
	said = []string{first}
	taken = 1
	for _, raw := range rest[:min(len(rest), mostLines)] {
		line := asPrinted(raw)
		if line == "" || len(line) > longestLine {
			break
		}
		last := &said[len(said)-1]
		start, printer, opens := openingOf(line)
		isOwn := opens && start == 0 && printer == program
		whole, wasWrapped := unwrapped(*last, line, program)
		switch {
		case usage.MatchString(line) || isOwn && line == *last:
		case isOwn && (hasEnded(said) || program == qsub && haveTwoCauses(*last, line)):
			return said, taken // that of the next attempt
		case isOwn || sequel.MatchString(line) || line == program+": error:":
			said = append(said, line)
		case wasWrapped:
			*last = whole
		default:
			return said, taken
		}
		taken++
	}
	return said, taken
}

var lastWords = lazy.Compile(slurmsVerdicts + `|^Exiting\.`)

func hasEnded(said []string) bool { return lastWords.MatchString(said[len(said)-1]) }

// haveTwoCauses tells two attempts apart: qsub stops at the first fault that it finds.
func haveTwoCauses(above, line string) bool {
	first, isFirstKnown := lookUp(above, qsub)
	second, isSecondKnown := lookUp(line, qsub)
	areAlike := first.message == second.message && slices.Equal(first.names, second.names)
	return isFirstKnown && isSecondKnown && !areAlike
}

var (
	endsMidSentence = lazy.Compile(`(?:failed|resources|job|error|rejected|denied):$|\([^)]*$|` +
		`(?:Batch|Batch job|job submission|Unable to|to allocate)$`)
	startsInLowerCase = lazy.Compile(`^[a-z("]`)
)

// unwrapped joins a line to the one above, if that was cut short by a mail program or a terminal.
func unwrapped(above, line, program string) (string, bool) {
	const narrowestMail = 60
	if len(above) > longestLine || submitted.MatchString(line) {
		return "", false
	}
	before, isKnown := lookUp(above, program)
	wholes := []string{above + " " + line}
	if before.end < len(above) { // or else a name at its end would seem to go on
		wholes = append(wholes, above+line)
	}
	for _, whole := range wholes {
		if after, _ := lookUp(whole, program); after.spans(len(above)) {
			return whole, true
		}
	}
	mayGoOn := !isKnown && len(above) >= narrowestMail && !strings.HasSuffix(above, ".") &&
		startsInLowerCase.MatchString(line)
	return above + " " + line, mayGoOn || endsMidSentence.MatchString(above)
}

// withoutProse cuts off what follows a message that is quoted within a line. A program may quote several lines so.
func withoutProse(said, lead, program string) []string {
	closers := map[string]string{`"`: `"`, `'`: `'`, "`": "`", "“": "”", "‘": "’", "[": "]", "*": "*"}
	found, isKnown := lookUp(said, program)
	if isKnown && drmaasOpening.MatchString(said) {
		return []string{said[:found.end]}
	}
	if strings.HasSuffix(lead, "_") { // italics, whose mark a name may hold too
		said = strings.TrimSuffix(said, "_")
		found.end = min(found.end, len(said))
	}
	for opener, closer := range closers {
		end := strings.Index(said[found.end:], closer)
		if strings.HasSuffix(lead, opener) && end >= 0 {
			said = said[:found.end+end]
			break
		}
	}
	return strings.Split(strings.ReplaceAll(strings.TrimSuffix(said, `\n`), `\n`+program, "\n"+program), "\n")
}

// withoutRemark cuts only after a known message, since a site's own may ask a question.
func withoutRemark(said, program string) (string, bool) {
	found, isKnown := lookUp(said, program)
	if !isKnown {
		return said, false
	}
	rest, hasRemark := runon.Cut(said[found.end:])
	return said[:found.end] + rest, hasRemark
}

func saysSubmitted(line string) bool { return submitted.MatchString(strings.TrimSpace(line)) }

// explain prefers the code of a limit, which Slurm prints above a message that fits them all.
func explain(refusal *model.Refusal) {
	said := strings.Join(refusal.Lines, "\n")
	refusal.Unsure = queued.MatchString(said)
	if found, ok := lookUp(said, refusal.Program); ok {
		found.explain(refusal)
		if found.Vague {
			explainVague(refusal)
		}
	}
	for _, named := range code.FindAllStringSubmatch(said, -1) {
		if limit, ok := slurm.ReadRefusalCode(named[1]); ok && limit.Next != "" {
			refusal.Why = limit.Why
			refusal.Next = limit.Next
			refusal.OfRequest = limit.OfRequest
		}
	}
}

// sitesWords is a sentence that a site's filter prints, without its marks.
var sitesWords = lazy.Compile(`^\w+: error: \W*(?:(?i:error): )?(\w+(?: \S+){2,}?)\.?$`)

// explainVague is for a message that fits many limits. The line above it may say which.
func explainVague(refusal *model.Refusal) {
	if len(refusal.Lines) == 1 {
		refusal.Next = "Slurm did not say which limit. " + refusal.Next
		return
	}
	// Of several such lines, any may be a banner.
	var said []string
	for _, line := range refusal.Lines {
		if words := sitesWords.FindStringSubmatch(line); words != nil && !lastWords.MatchString(line) {
			said = append(said, words[1])
		}
	}
	if len(said) == 1 {
		refusal.Why = `the site says "` + said[0] + `"`
		refusal.Next = "Keep to that rule, or ask the admins about it."
	}
}
