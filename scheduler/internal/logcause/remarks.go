package logcause

import (
	"strings"
	"sync"
)

// remark is what a line with no signature says of a failure above it.
type remark uint8

const (
	filler   remark = iota // nothing: a frame of a stack, a rule, a launcher's notice or a script's goodbye
	detail                 // it may be the rest of a long message
	work                   // the job went on
	trouble                // the job met another error
	epilogue               // the site's report on the job starts here
)

func anyOf(expressions ...string) func(*line) bool {
	compiled := sync.OnceValue(func() []pattern {
		var patterns []pattern
		for _, expression := range expressions {
			patterns = append(patterns, mustCompile(expression))
		}
		return patterns
	})
	return func(l *line) bool {
		for _, p := range compiled() {
			if p.mayMatch(l.lower) && p.MatchString(l.text) {
				return true
			}
		}
		return false
	}
}

var (
	isWarning = anyOf(
		`(?i)^(?:[^:]*:){0,2}[\[ ]*\w*warn(?:ing)?(?: messages?)?[:\]!]`,
		`^Warning in `,
		`^[^a-z]*(?:\S+ ){0,3}\W*(?:WARN|WARNING|INFO|DEBUG|NOTE)\b`,
		`^\S+ [\d:.]+: [IWE] \S+:\d+\] |^\[?[IW]\d{0,4} [\d:. ]*\S+:\d+\] `, // TensorFlow and PyTorch
		`\[W::`,
		`^Use of uninitialized|isn't numeric in|^Wide character`,
		`(?:redefined|deprecated|experimental|possible typo) at `,
		`(?i)\b(?:retrying|will retry|trying again|falling back|fall back to|ignor(?:ing|ed)|skipping|continuing)\b`,
		`(?i)\bnon-?fatal\b`,
	)
	isFrame = anyOf(
		`^(?:at |#\d+ |@ |\[ *\d+\]:?(?: |$)|\.\.\. \d+ |frame #\d|from \S+:\d|\[\S+:\d+\] |\d+ +\|)`,
		`^(?:Stacktrace:|Backtrace|Error termination|Calls: |Execution halted)`,
		`^(?:in expression starting)`,
		`^Error in \S+ \(line`,
		`^(?:In addition: |In .* :$|compilation terminated|Exception raised from )`,
		`^(?:Current thread |Extension modules:|Image +PC +Routine|\S+ +[0-9A-F]{16} |[\w./+-]+\(.*\) ?\[0x)`,
		`^(?:During handling of the above|The above exception was|\S*RemoteTraceback|Node\.js v)`,
		`^[^\pL]*$`,
	)
	isNotice = anyOf(
		`^(?:srun|slurmstepd[\w.-]*|mpirun|mpiexec|prterun|make(?:\[\d+\])?|collect2|tar|ninja)[: ]`,
		`^\[(?:mpiexec|proxy|warn)|^=  |^YOUR APPLICATION|^This typically refers|^Please see the FAQ`,
		`^\[\S+\] error: |torch[./]distributed[./]elastic|Broken pipe|Terminated|SIGTERM|KeyboardInterrupt`,
		`^wandb: |conda run .* failed|HYDRA_FULL_ERROR=1|^Last error:$`,
		`^(?:real|user|sys)\s+\d|^[\d.]+user |^Command (?:exited|terminated) |^logout$`,
		`^rsync error: some files/attrs were not transferred`,
	)
	// A script's own word that something failed or ended, which tells no cause.
	isGoodbye = anyOf(
		`(?i)\b(?:exit(?:ed|ing)?|return(?:ed)?|rc)\b.{0,25}\b\d+\W*$|\b(?:status|code)[ :=]+\d+\W*$`,
		`(?i)^\W*(?:error:? )?(?:\S+ )?failed\W*$|^\W*(?:exiting|aborting|stopping)\W*$`,
		`(?i)^(?:\S+ ){0,4}(?:job|step|stage|script|task|run|command|program|pipeline)(?: \S+)? (?:has )?failed[^:]*$`,
		`(?i)^(?:\S+ ){0,3}\W*(?:done|finished|end(?:ed)?|complete[d]?|elapsed|runtime)\b`,
		`(?i)^\W*(?:clean(?:ing)? ?up|copying .*(?:back|results)|removing .*(?:te?mp|scratch))`,
		`(?i)^(?:error|failure) (?:on|at|in) line \d+`,
		`^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? .*\d\d:\d\d`,
	)
	isEpilogue = anyOf(
		`(?i)^(?:\S+ ){0,4}\W*(?:resources? (?:usage|used)|job (?:stat(?:istic)?s|summary|report)|epilog)`,
	)
	isTrouble = anyOf(
		`(?i)(?:^|[\s\[:])(?:error|fatal|critical|panic)(?: error)? ?[:\]!]`,
		`^(?:\S+ ){0,3}\W*(?:ERROR|FATAL|CRITICAL)\b|\[E::`,
	)
	isProgress = anyOf(`(?i)\b(?:start|began|begin|running|epoch|step|iter|loss|progress|process(?:ing|ed)|loaded)`)
	isField    = anyOf(`^[A-Z][\w /()-]{1,30}[:=]`)
)

func (l *line) remark() remark {
	const wordsOfProse = 10
	switch {
	case l.isCode || l.isIgnored || l.isBoxed:
		return filler
	case isEpilogue(l):
		return epilogue
	case isFrame(l) || isNotice(l) || isGoodbye(l):
		return filler
	case isWarning(l):
		return l.remarkOfWarning()
	case isTrouble(l):
		return trouble
	case l.indented:
		return detail
	case !isProgress(l) && (isField(l) || strings.Count(l.text, " ") >= wordsOfProse):
		return detail
	}
	return work
}

var saysItGoesOn = anyOf(`(?i)retry|again|fall(?:ing)? back|ignor|skip|continu|\bINFO\b|\bDEBUG\b`)

// remarkOfWarning allows for the warnings that a program gives as it shuts down.
func (l *line) remarkOfWarning() remark {
	if saysItGoesOn(l) && !strings.Contains(l.text, "NCCL INFO") {
		return work
	}
	return filler
}
