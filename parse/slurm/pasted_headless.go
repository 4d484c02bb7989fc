package slurm

import (
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// Patterns for the cells of a row whose spaces are collapsed.
const (
	jobID      = `\d+(?:\+\d+|_\d+|_\[[\d,:%.-]*\]?)?`
	timeUsed   = `(?:(?:\d+-)?\d+:\d\d(?::\d\d)?|INVALID)`
	timeLimit  = `(?:` + timeUsed + `|UNLIMITED|NOT_SET|infinite|n/a)`
	timeStamp  = `(?:\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d|N/A|Unknown)`
	hostNames  = `[A-Za-z][\w.,\[\]-]*`
	whereOrWhy = `(?:\(.*|` + hostNames + `)`
	nodeWord   = `[a-z_]+[*~#!%$@^+-]?`
	// queueStart is the id, partition, name and user, of which squeue cuts the last three to a width.
	queueStart = `^` + jobID + ` \S{1,9} \S.{0,7} \S{1,8} `
	sinfoStart = `^\S+ (?:up|down|drain|inact) ` + timeLimit + ` `
)

// layout is one of the tables that Slurm prints when it is given no format. A row of it needs no header.
type layout struct {
	command, header string
	row             *lazy.Regexp
}

var layouts = []layout{
	{
		"squeue", "             JOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)",
		lazy.Compile(queueStart + `[A-Z]{1,3} ` + timeUsed + ` \d+ ` + whereOrWhy + `$`),
	},
	{
		"squeue -l",
		"             JOBID PARTITION     NAME     USER    STATE       TIME TIME_LIMI  NODES NODELIST(REASON)",
		lazy.Compile(queueStart + `[A-Z_]{6,8} ` + timeUsed + ` ` + timeLimit + ` \d+ ` + whereOrWhy + `$`),
	},
	{
		"squeue --start",
		"             JOBID PARTITION     NAME     USER ST          START_TIME  NODES " +
			"SCHEDNODES           NODELIST(REASON)",
		lazy.Compile(queueStart + `PD ` + timeStamp + ` \d+ \S+ \(.*$`),
	},
	{
		"sacct", "JobID           JobName  Partition    Account  AllocCPUS      State ExitCode",
		lazy.Compile(`^\d[\w\[\]%,.+-]{0,11} \S.{0,9}( \S{1,10}){0,2} \d+ [A-Z_]{6,9}\+? \d+:\d+$`),
	},
	{
		"sinfo", "PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST",
		lazy.Compile(sinfoStart + `(?:0 n/a|\d+ ` + nodeWord + ` ` + hostNames + `)$`),
	},
	{
		"sinfo -s", "PARTITION AVAIL  TIMELIMIT   NODES(A/I/O/T) NODELIST",
		lazy.Compile(sinfoStart + `\d+/\d+/\d+/\d+ ` + hostNames + `$`),
	},
	{
		"sinfo -l",
		"PARTITION AVAIL  TIMELIMIT   JOB_SIZE ROOT OVERSUBS     GROUPS  NODES       STATE RESERVATION NODELIST",
		lazy.Compile(sinfoStart + `\d\S* (?:yes|no) \S+ \S+ \d+ ` + nodeWord + `(?: \S+)? ` + hostNames + `$`),
	},
	{
		"sinfo -N", "NODELIST   NODES PARTITION STATE",
		lazy.Compile(`^[A-Za-z][\w.-]*\d[\w.-]* 1 \S+ ` + nodeWord + `$`),
	},
	{
		"sinfo -N -l", "NODELIST   NODES PARTITION       STATE CPUS    S:C:T MEMORY TMP_DISK WEIGHT AVAIL_FE REASON",
		lazy.Compile(`^` + hostNames + ` \d+ \S+ ` + nodeWord + ` \d+\+? \d+\+?:\d+\+?:\d+\+?( \d+\+?){3} \S+ .+$`),
	},
	{
		"sinfo -lR", "REASON               USER         TIMESTAMP           STATE  NODELIST",
		lazy.Compile(`^\S.{0,19} \S+\(\d*\)? ` + timeStamp + ` ` + nodeWord + ` ` + hostNames + `$`),
	},
	{
		"sinfo -R", "REASON               USER      TIMESTAMP           NODELIST",
		lazy.Compile(`^\S.{0,19} (?:[a-z][\w.-]{0,8} \d{4}-\d\d-\d\dT[\d:]{8}|(?:root|slurm) Unknown) ` +
			hostNames + `$`),
	},
}

var (
	// hasStateOrTime rules out nearly all other lines quickly.
	hasStateOrTime = lazy.Compile(`\d\s(.*\s)?[A-Z]{1,3}\s|[A-Z]{6}|\d:\d|infinite|Unknown|\s1\s`)
	choosesColumns = lazy.Compile(`^\S*s(queue|acct|info)\b.*\s(-[a-zA-Z]*[oO]|--[fF]ormat)`)
)

// findHeadless finds rows whose header was left out.
func findHeadless(passage saved.Passage) (saved.Block, bool) {
	lines := passage.Lines
	if len(lines) == 0 || len(lines[0]) > maxHeaderLength || !hasStateOrTime.MatchString(lines[0]) {
		return saved.Block{}, false
	}
	if !choosesColumns.MatchString(passage.Command) {
		starts := []string{text.Collapsed(lines[0])}
		if len(lines) > 1 && mayBeWrapped(lines[0], lines[1]) {
			starts = append(starts, text.Collapsed(rejoin(lines[0], lines[1])))
		}
		for _, layout := range layouts {
			if !slices.ContainsFunc(starts, layout.row.MatchString) {
				continue
			}
			if block, found := layout.find(lines); found {
				return block, true
			}
		}
	}
	if block, found := findSelfEvident(lines); found {
		return block, true
	}
	return findUnreadableRows(lines)
}

func (l layout) find(lines []string) (saved.Block, bool) {
	table := newPastedTable(l.header, "")
	proves := func(row string, found pastedRow) bool {
		return l.row.MatchString(text.Collapsed(row)) && table.bearsOut(row, found)
	}
	body := rowScan{table: table, headerLines: 1, proves: proves}.rows(lines)
	return saved.Block{
		Lines: body.taken,
		Name:  l.command + " without its header",
		Text:  text.OfLines(body.rows),
		Read:  l.read,
	}, body.taken > 0
}

func (l layout) read(r io.Reader, zone *time.Location, out *model.Listing) error {
	return readPastedTable(io.MultiReader(strings.NewReader(l.header+"\n"), r), zone, out)
}

// bearsOut reports whether a row is of the table that was guessed for it. A row of squeue that has kept its spacing
// must have that of the table, since sites print the same kinds of cells in other orders.
func (t *pastedTable) bearsOut(row string, found pastedRow) bool {
	if !t.ofJobs {
		return true
	}
	state := t.ByHeading(found.Cells)
	if readState(state("ST")+state("STATE")) == (meaning{}) {
		return false
	}
	isCollapsed := !strings.Contains(strings.TrimSpace(row), "  ")
	return found.isInPlace || isCollapsed || t.fromSacct || hasUsualStart(row)
}

// hasUsualStart reports whether the partition, name and user end where squeue ends them by default.
func hasUsualStart(row string) bool {
	_, rest, _ := strings.Cut(strings.TrimSpace(row), " ")
	const partitionEnd, nameEnd, userEnd = 9, 18, 27
	endsAt := func(end int) bool { return len(rest) > end && rest[end-1] != ' ' && rest[end] == ' ' }
	return endsAt(partitionEnd) && endsAt(nameEnd) && endsAt(userEnd)
}

var (
	rowWithReason = lazy.Compile(`^(` + jobID + `) ([^()]*?) ?\((.+)\)$`)
	rowWithHosts  = lazy.Compile(`^(` + jobID + `) (.*\b(?:R|RUNNING) (?:` + timeLimit + ` ){1,2})` +
		`\d+ (` + hostNames + `)$`)
	anyTime = lazy.Compile(`(^| )` + timeUsed + `( |$)`)
)

// selfEvident is the id, the state, and the reason or nodes of a row of squeue in a format that is not known.
// It is false unless each of those proves itself.
func selfEvident(row string) (record, bool) {
	row = text.Collapsed(row)
	var rec record
	var middle string
	if parts := rowWithReason.FindStringSubmatch(row); parts != nil {
		rec[fieldID], middle, rec[fieldReason] = parts[1], parts[2], parts[3]
		if !knownReason(parts[3]) && !anyTime.MatchString(middle) {
			return rec, false
		}
	} else if parts := rowWithHosts.FindStringSubmatch(row); parts != nil && hasDigit(parts[3]) {
		rec[fieldID], middle, rec[fieldHosts] = parts[1], parts[2], parts[3]
	}
	states := statesAmong(strings.Fields(middle))
	if len(states) != 1 || text.ReadsAsProse(middle) {
		return rec, false
	}
	rec[fieldState] = states[0]
	return rec, true
}

func statesAmong(words []string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return !knownState(word) })
}

func findSelfEvident(lines []string) (saved.Block, bool) {
	rows, taken := runOf(lines, func(row string) bool {
		_, isEvident := selfEvident(row)
		return isEvident
	})
	return saved.Block{
		Lines: taken,
		Name:  "the ids, states and reasons of squeue without its header",
		Text:  text.OfLines(rows),
		Read:  readSelfEvident,
		Whole: "scontrol show job ID",
	}, taken > 0
}

// runOf gives the rows that the lines start with, each on one line, and how many lines they take.
func runOf(lines []string, isRow func(string) bool) (rows []string, taken int) {
	for at, more := 0, true; more; at, more = pastGap(lines, taken) {
		row, end := lines[at], at+1
		for ; !isRow(row); end++ {
			goesOn := end < min(len(lines), at+maxOverflow+1) && mayBeWrapped(lines[end-1], lines[end])
			if !goesOn || !text.StartsWithDigit(row) || isRow(lines[end]) {
				return rows, taken
			}
			row = rejoin(row, lines[end])
		}
		rows, taken = append(rows, row), end
	}
	return rows, taken
}

func readSelfEvident(r io.Reader, zone *time.Location, out *model.Listing) error {
	jobs := ledger{builder: newBuilder(zone), out: out}
	lines := text.NewLines(r)
	for lines.Next() {
		rec, _ := selfEvident(lines.Text)
		if err := jobs.add(&rec); err != nil {
			return err
		}
	}
	return lines.Err()
}

var slurmsOwnState = lazy.Compile(`^(PD|CG|[A-Z_]{6,}\+?)$`)

// findUnreadableRows finds rows that are Slurm's by their ids and states, and whose other cells could be anything.
func findUnreadableRows(lines []string) (saved.Block, bool) {
	isRow := func(line string) bool {
		words := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' || r == '|' })
		if len(words) < 2 || !isPastedID(words[0]) || text.ReadsAsProse(line) {
			return false
		}
		return slices.ContainsFunc(statesAmong(words), slurmsOwnState.MatchString)
	}
	taken := 0
	for taken < len(lines) && isRow(lines[taken]) {
		taken++
	}
	return saved.Block{
		Lines: taken,
		Name:  "rows of squeue or sacct",
		Doubt: "the columns of a table cannot be told apart without its header",
		Whole: "sacct -j ID",
	}, taken > 0
}
