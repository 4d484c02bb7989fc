package gridengine_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	parser "hpcq/parse/gridengine"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/parse/script"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
	"hpcq/scheduler/internal/gridengine"
	"hpcq/scheduler/internal/judge"
)

// now is when the cell was recorded.
var now = time.Date(2026, 12, 29, 20, 10, 0, 0, time.UTC)

func answering(answers ...bt.Answer) (*bt.Script, *gridengine.Backend) {
	commands, runner := bt.Answering(answers...)
	return commands, gridengine.New(runner, func() time.Time { return now })
}

// cell is the lab's Grid Engine under labtest/cell/rules.sh, as the answers to Book in turn. Job 180 of alice has
// 4 slots, both matlab licences and 4 of the 6 tokens; job 181 of bob has both GPUs.
type cell []bt.Answer

// The places of some answers in a cell.
const (
	settingsAnswer    = 3
	accessListsAnswer = 6
)

func fromTheCell(t *testing.T, file string) bt.Answer {
	return bt.Recording(t, "gridengine-cell/"+file)
}

func theCell(t *testing.T) cell {
	const files = "hosts.xml running.xml complexes.txt settings.txt open-hosts.txt references.txt access-lists.txt"
	var c cell
	for file := range strings.FieldsSeq(files) {
		c = append(c, fromTheCell(t, file))
	}
	c[settingsAnswer].Stderr = "no host group list defined\n"
	c[settingsAnswer].Exit = 1
	return c
}

func (c cell) facts(t *testing.T) judge.Facts {
	t.Helper()
	_, b := answering(c...)
	book, err := b.Book(t.Context(), "")
	bt.Same(t, "error of the rules", err, nil)
	_, b = answering(fromTheCell(t, "jobs.xml"))
	entries, err := b.Entries(t.Context(), backend.Query{})
	bt.Same(t, "error of the requests", err, nil)
	return judge.Facts{Now: now, Book: book, Entries: entries}
}

func jobNamed(t *testing.T, facts judge.Facts, name string) *model.Job {
	t.Helper()
	at := slices.IndexFunc(facts.Entries, func(entry rules.Entry) bool { return entry.Job.Name == name })
	if at < 0 {
		t.Fatalf("no job is named %s", name)
	}
	return facts.Entries[at].Job
}

// rulingOn reads "outlook: obstacle | obstacle".
func rulingOn(job *model.Job, facts judge.Facts) string {
	ruling := judge.New(facts).Job(job)
	return string(ruling.Outlook) + ": " + strings.Join(ruling.Phrases(now), " | ")
}

// cellRulings is by the name of each job that waits in the cell. Both "licence" and "tokens" ask for 4 slots and 2 of
// a consumable: matlab is counted for each job, and token for each slot.
var cellRulings = map[string]string{
	"room":       "starts: ",
	"disabled":   "stuck: queue shut.q is disabled, and starts no jobs",
	"unforced":   "stuck: queue big.q takes only jobs that ask for the forced resource highmem",
	"orphan":     "stuck: no queue offers parallel environment orphan",
	"at-quota":   "starts: quota fair/2 allows 4 CPUs per user, and job 180 is using them",
	"no-quota":   "stuck: quota fair/1 allows 0 CPUs in total, and this job asks for 1 CPU",
	"over-quota": "stuck: quota fair/2 allows 4 CPUs per user, and this job asks for 6 CPUs",
	"licence":    "starts: both matlab units are held by job 180",
	"licences":   "stuck: the cluster has 2 matlab units, and this job asks for 3 matlab units",
	"tokens":     "stuck: the cluster has 6 token units, and this job asks for 8 token units",
	"load-value": "starts: it needs 1 GPU on a node, and the most free on any in queue gpu.q is 0; " +
		"the rest is held by job 181",
	"outsider": "stuck: queue long.q is only for access list club, and carol is not on it",
	"too-long": "stuck: queue short.q allows 1h per job, and this job asks for 2h",
}

func TestTheRulesNameEachObstacle(t *testing.T) {
	facts := theCell(t).facts(t)
	for name, want := range cellRulings {
		bt.Same(t, name, rulingOn(jobNamed(t, facts, name), facts), want)
	}
}

func TestOnlyWhatTheSettingsReferToIsAskedFor(t *testing.T) {
	commands, b := answering(theCell(t)...)
	_, err := b.Book(t.Context(), "alice")
	bt.Same(t, "error", err, nil)
	bt.Same(t, "commands", commands.Ran(), "qhost -xml -q -F; qstat -xml -f -r -ext -explain E -s rs -u *; qconf -sc; "+
		"qconf -shgrpl -sprjl -srqs -sq * -se global -ssconf; "+
		"qconf -sobjl exechost user_lists NONE -sobjl exechost xuser_lists NONE; "+
		"qconf -sp mpi -sp pair -sp smp -se vm -sprj genome -sprj optics -sprj probe -suser alice; qconf -su club")
}

var masterIsDown = bt.Answer{Stderr: "unable to contact qmaster", Exit: 1}

func TestRulesThatCannotBeReadLeaveTheOutlookUnknown(t *testing.T) {
	for _, c := range []struct {
		failed    int
		job, want string
	}{
		{settingsAnswer, "unforced",
			"unknown: hpcq cannot see the site's queues and quotas (qconf: unable to contact qmaster)"},
		{accessListsAnswer, "outsider", "unknown: hpcq cannot see whether carol is on access list club"},
		{accessListsAnswer, "licence", cellRulings["licence"]},
	} {
		answers := theCell(t)
		answers[c.failed] = masterIsDown
		facts := answers.facts(t)
		bt.Same(t, c.job, rulingOn(jobNamed(t, facts, c.job), facts), c.want)
	}
}

func TestAQuotaThatTheSchedulerMayMiscountIsADoubt(t *testing.T) {
	facts := theCell(t).facts(t)
	for request, want := range map[string]model.Outlook{
		"carol -pe smp 2 -l h_rt=2:00:00":          model.UnknownOutlook,
		"carol -pe smp 2 -l h_rt=2:00:00 -q gpu.q": model.Starts,
		"carol -pe smp 2 -l h_rt=1:00:00":          model.Starts,
		"carol -l h_rt=2:00:00":                    model.Starts,
		"bob -pe smp 2 -l h_rt=2:00:00":            model.Starts,
	} {
		user, options, _ := strings.Cut(request, " ")
		job := parser.ReadScript(script.Submission{Text: "#$ -P optics " + options + "\n", User: user, Now: now})
		bt.Same(t, request, judge.New(facts).Request(job.Parts[0].Ask).Outlook, want)
	}
}
