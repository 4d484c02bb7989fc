package message

import (
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
)

const (
	programs = `squeue|sinfo|sacct|sacctmgr|scontrol|sstat|sprio|sshare|seff|sbatch|srun|salloc|scancel|` +
		`qstat|qacct|qhost|qconf|qsub|qrsh|qlogin|qalter|qdel|qmod|qquota|qrstat|` +
		`qmgr|pbsnodes|pbs_rstat|tracejob|checkjob`

	environment = `(?:\([^()]*\) ?){0,2}`                       // "(base) "
	bracketed   = `\[?[\w.-]+@[^\]]*\] ?|\[[\w.:~/ -]+\] ?`     // "[alice@login1 ~]", whose first bracket is often lost
	login       = `[\w.-]+@[\w.-]+(?::? ?[~/]\S*| \S+|:\S*)? ?` // "alice@login1:~", "alice@mac work "
	shell       = `-?[a-z]*sh-[\d.]+|PS [A-Z]:[^>]*|PS /[^>]*|[A-Z]:\\[^>]*|[\w.-]+:[~/]\S*(?: \w+)? ?`
)

var (
	// surePrompt is one whatever follows it.
	surePrompt = lazy.Compile(`^` + environment +
		`(?:(?:` + bracketed + `|` + login + `|` + shell + `)[$#%>]|[$❯])(?: |$)`)
	// likelyPrompt is one before a scheduler's command. "#" also starts a comment, and "login1%" could be a word.
	likelyPrompt = lazy.Compile(`^` + environment + `(?:(?:[^=]{0,60}?[$#%>❯»] ?|➜ +\S+ +)(?:\d+ )?)` +
		`((?:sudo +)?(?:\S*/)?(?:` + programs + `)(?: .*)?)$`)
	program = lazy.Compile(`(?:^|[\s/"'(:;` + "`" + `])(` + programs + `)(?:$|[\s"'),.:;?` + "`" + `])`)
)

// typedAt returns what was typed, if the line is a prompt.
func typedAt(line string) (command string, isPrompt bool) {
	// PBS folds a job's variables onto lines that start with a tab, and one of them may hold its owner's prompt.
	mayBeFold := strings.HasPrefix(line, "\t") && !mayNameProgram(line)
	line = strings.TrimSpace(line)
	if line == "" || line[0] == '<' || line[0] == '"' || mayBeFold {
		return "", false
	}
	if at := surePrompt.FindStringIndex(line); at != nil {
		return strings.TrimSpace(line[at[1]:]), true
	}
	if line == "%" {
		return "", true
	}
	if text.IsDigit(line[0]) || !mayNameProgram(line) {
		return "", false
	}
	found := likelyPrompt.FindStringSubmatch(line)
	if found == nil || strings.Contains(line[:len(line)-len(found[1])], "  ") && !strings.HasPrefix(line, "➜") {
		return "", false
	}
	return found[1], true
}

var programNames = strings.Split(programs, "|")

func mayNameProgram(line string) bool {
	return slices.ContainsFunc(programNames, func(name string) bool { return strings.Contains(line, name) })
}

// commandTyped returns a typed line from the scheduler's program on. It is empty if it runs none.
func commandTyped(typed string) string {
	at := program.FindStringSubmatchIndex(typed)
	if at == nil {
		return ""
	}
	return typed[at[2]:]
}

// plainArguments are the words of a command that are neither flags nor have a digit in them.
var plainArguments = []string{"show", "job", "jobs", "jobid", "node", "nodes", "partition", "config", "res"}

// commandNamed returns the last command in a line of prose, and whether the line is nothing else.
func commandNamed(prose string) (command string, isAlone bool) {
	if !mayNameProgram(prose) {
		return "", false
	}
	all := program.FindAllStringSubmatchIndex(prose, -1)
	if all == nil {
		return "", false
	}
	start := all[len(all)-1][2]
	before, rest := strings.TrimSpace(prose[:start]), prose[start:]
	if strings.HasSuffix(before, "`") {
		inside, after, _ := strings.Cut(rest, "`")
		return strings.TrimSpace(inside), before == "`" && strings.Trim(after, " :") == ""
	}
	words := strings.Fields(rest)
	taken := argumentsIn(words)
	if before == "" && taken > 1 && slices.Contains(words, "|") {
		return strings.TrimSpace(rest), true
	}
	isMessage := before == "" && strings.HasSuffix(words[0], ":") && len(words) > 1 // "sbatch: error: ..."
	if isMessage {
		return "", false
	}
	return strings.TrimRight(strings.Join(words[:taken], " "), sentenceMarks), before == "" && taken == len(words)
}

const sentenceMarks = `.,:;?!)"'`

// argumentsIn counts the words that belong to the command that the first one starts.
func argumentsIn(words []string) int {
	for i := 1; i < len(words); i++ {
		previous, word := words[i-1], strings.TrimRight(words[i], sentenceMarks)
		endsClause := strings.ContainsAny(previous[len(previous)-1:], sentenceMarks)
		isValue := previous[0] == '-' && (len(word) == 1 && word != "I" || previous == "-u" || previous == "-p")
		isArgument := len(word) > 1 && word[0] == '-' || strings.ContainsAny(word, "0123456789=") ||
			slices.Contains(plainArguments, word)
		if endsClause || !isValue && !isArgument {
			return i
		}
	}
	return len(words)
}
