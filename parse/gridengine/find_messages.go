package gridengine

import (
	"strings"

	"hpcq/internal/lazy"
)

// The rest of a wrapped message is told from prose by its words: it has only Grid Engine's, and values.
var (
	noteWords = setOfWords(`a access advance alarm all any are array as assigned at available based batch
		be because been
		by calendar can cannot checkpointing ckpt clean collecting concurrency contained correct dependencies disable
		disabled does dropped due dynamical error every exceeds excluded execd execution finished for forced found full
		global globally hard has have hold host hosts if in information instance instances interactive invalid is it
		its job jobs limit limitations list load long may no non not object of off offers on only or overload
		overloaded parallel pe permission previous project queue queues range reached request requestable requested
		requests reservation reserved resource resources rule run runtime scheduler scheduling sec slots soon started
		state suspend suspended task tasks temporarily the threshold time to too total turned type unknown until up
		user value was will with allowed attribute complex cluster max_aj_instances np_load_avg`)
	errorWords = setOfWords(`a account active_jobs additional argument as be can't cannot chdir configured connected
		create denied device died directory disk does dummy either endpoint entry epilog error exceeded execvlp execvp
		exist exit_status exited failed file find for fork format get group handle id input input/output invalid is
		job left make nfs nis no not of on open operation or output password permission permitted pe_start pe_stop
		prolog quota read-only script set shell shepherd signal space stale stat status stderr_path stdout_path such
		system the through tmpdir to transport unable user with write kill term xcpu usr1 usr2 exec
		dir dire direc direct directo director`)
	// A name in quotes, a host, a path, a number, a comparison or a setting.
	isValue = lazy.Compile(`^[(\[]?(["'/]|-[lq]\b|[\d.:/\]]+[\s):,]*$|[<>=!+*]+$|[\w:.,-]+=|exec\w+\(|` +
		`[\w.-]+@[\w.-]+$|[a-z][\w.-]*\d[\w.-]*$)`).MatchString
)

// couldSay reports whether the line has only words of the set, and values.
func (s wordSet) couldSay(line string) bool {
	for word := range strings.FieldsSeq(line) {
		if !s[strings.ToLower(strings.Trim(word, "():.,"))] && !isValue(word) {
			return false
		}
	}
	return line != "" && !isElision(line) && !isRule(line)
}

const noteStarts = `queue instance( "|$)|cannot run (in|at|on|because|globally)\b|\(-l |\((no )?project\b|` +
	`has no permission for|does not request|All queues dropped|[Jj]ob (is in (error|hold) state|dropped because)|` +
	`[Nn]ot all array tasks? may|\(Collecting of|[Ee]xecution time not reached|` +
	`[Ss]cheduler job information not`

var (
	noteStart = lazy.Compile(`^(Job \d+ )?(` + noteStarts + `)`)
	// Such a note goes on, though its next line starts as a note would.
	danglingNote = lazy.Compile(`(^(Job \d+ )?\((-l|no project|project)[^)]*\)?|\b(in|of|for|because))$`)
	finishedNote = lazy.Compile(`(it is (full|disabled|suspended|temporarily not available)|(error|hold) state|` +
		`\d"? slots|(?i:pe) list|\(-q\)|only \w\w:\S+=\S+|[<>]= \S+|overload or full|turned off\))$`)
	// Such an error does not go on with a path.
	errorWithPath = lazy.Compile(`\s"?/\S+(: .*)?$`)
)

// note puts together a line of scheduling info that starts with first, and whose rest would be at a line.
func (p pasted) note(first string, at int) (note string, end int) {
	note = first
	end = p.within(at, mostWraps, func(line string) bool {
		startsAnother := note != "" && noteStart.MatchString(line) && !danglingNote.MatchString(note)
		goesOn := noteWords.couldSay(line) && !startsAnother
		if goesOn && !finishedNote.MatchString(note) && !isDetailLabel(line) {
			note = strings.TrimSpace(note + " " + line)
			return true
		}
		return false
	})
	return note, end
}

// errorReason is like note, for the message of a job that could not be started.
func (p pasted) errorReason(first string, at int) (reason string, end int) {
	reason = first
	end = p.within(at, mostWraps, func(line string) bool {
		isAnother := errorStamp.MatchString(line) && reason != "" || furtherReason.MatchString(line) ||
			strings.HasPrefix(line, "/") && errorWithPath.MatchString(reason)
		if isAnother || isDetailLabel(line) || !errorWords.couldSay(line) {
			return false
		}
		reason = strings.TrimSpace(reason + " " + line)
		return true
	})
	return reason, end
}
