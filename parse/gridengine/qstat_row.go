package gridengine

import (
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
)

// jobRow is the cells of one job in the table of qstat.
type jobRow struct{ number, priority, name, user, state, at, queue, role, slots, tasks string }

// isWhole reports whether the row reaches the last of the cells that every row has.
func (r jobRow) isWhole() bool { return r.slots != "" || r.role != "" }

// rowLayout is what must be known of a table to read its rows by their words, wherever those stand.
type rowLayout struct {
	headed   bool
	extended bool // -ext has a project and a department, and tickets
	roles    bool // -g t has MASTER or SLAVE in the place of the slots
	classes  bool // Univa has a job class after the queue
	subtasks bool // -t has more after the tasks
}

func layoutOf(header string) rowLayout {
	headings := strings.Fields(strings.ToLower(header))
	has := func(heading string) bool { return slices.Contains(headings, heading) }
	return rowLayout{
		headed: true, extended: has("project"), roles: has("master"), classes: has("jclass"), subtasks: has("task-id"),
	}
}

var (
	isFigure   = lazy.Compile(`^-?\d[\d.]*(e\+\d+)?$`).MatchString
	isPriority = lazy.Compile(`^-?\d+\.\d{5}$`).MatchString
	isShare    = lazy.Compile(`^\d+\.\d\d$`).MatchString
	isDate     = lazy.Compile(`^(\d\d/\d\d/\d{2,4}|\d{4}-\d\d-\d\d)$`).MatchString
	isClock    = lazy.Compile(`^\d\d:\d\d:\d\d(\.\d+)?$`).MatchString
	isTaskList = lazy.Compile(`^\d([\d,:-]*\d)?$`).MatchString
	isName     = lazy.Compile(`^[\w.-]*[A-Za-z][\w.-]*(@[\w.-]*)?$`).MatchString
)

func isRole(word string) bool { return word == "MASTER" || word == "SLAVE" }

func isState(word string) bool { return len(word) <= 6 && strings.Trim(word, stateLetters) == "" }

// mostRowWords is more than the widest of the tables has.
const mostRowWords = 50

// split reads a row, which may be cut short anywhere after its state.
func (l rowLayout) split(line string) (jobRow, bool) {
	words := strings.Fields(line)
	if !startsRow(words) || len(words) > mostRowWords {
		return jobRow{}, false
	}
	r, ok := l.splitWords(words)
	if !ok && !l.headed {
		l.extended = true
		r, ok = l.splitWords(words)
		ok = ok && r.isWhole()
	}
	return r, ok
}

func startsRow(words []string) bool {
	return len(words) > 1 && text.Digits(words[0]) && isFigure(words[1])
}

func (l rowLayout) splitWords(words []string) (jobRow, bool) {
	r := jobRow{number: words[0], priority: words[1]}
	rest := words[2:]
	for len(rest) > 3 && isFigure(rest[0]) && !isState(rest[2]) { // the parts of the priority
		rest = rest[1:]
	}
	owners := 1
	if l.extended {
		owners = 3
	}
	at := 1 + owners
	// A name with spaces in it is told by the date that follows the state.
	if dated := slices.IndexFunc(rest, isDate); dated > at && l.headed {
		at = dated - 1
	}
	if at >= len(rest) || !isState(rest[at]) {
		return r, false
	}
	r.name = strings.Join(rest[:at-owners], " ")
	r.user = rest[at-owners]
	r.state = rest[at]
	r.at, rest = takeTime(rest[at+1:])
	_, rest = takeTime(rest) // the deadline of -urg
	if r.at == "" && !isPriority(r.priority) {
		return r, false
	}
	switch {
	case l.extended:
		share := slices.IndexFunc(rest, isShare)
		if share < 0 {
			return r, !slices.ContainsFunc(rest, isName)
		}
		rest = rest[share+1:]
	case r.at == "":
		return r, len(rest) == 0 || len(rest) == 1 && isDate(rest[0])
	}
	return l.withPlace(r, rest)
}

func takeTime(words []string) (at string, rest []string) {
	if len(words) < 2 || !isDate(words[0]) || !isClock(words[1]) {
		return "", words
	}
	return words[0] + " " + words[1], words[2:]
}

// withPlace reads the end of a row: its queue, class, slots or role, and tasks. Any of them may be blank.
func (l rowLayout) withPlace(r jobRow, words []string) (jobRow, bool) {
	take := func(fits func(string) bool) string {
		if len(words) == 0 || !fits(words[0]) {
			return ""
		}
		word := words[0]
		words = words[1:]
		return word
	}
	r.queue = take(func(word string) bool {
		return isName(word) && !isRole(word) && (strings.Contains(word, "@") || !strings.Contains(r.state, "q"))
	})
	if (l.classes || !l.headed) && len(words) > 1 {
		take(func(word string) bool { return isName(word) && !isRole(word) })
	}
	r.role = take(isRole)
	if r.role == "" && !l.roles {
		r.slots = take(text.Digits)
	}
	r.tasks = take(isTaskList)
	if !r.isWhole() && r.queue != "" {
		// The row ends in its queue instance, so the host's name may be cut.
		queue, _, isInstance := strings.Cut(r.queue, "@")
		r.queue = queue
		return r, isInstance && len(words) == 0
	}
	return r, len(words) == 0 || l.subtasks && r.role != ""
}
