package pbs_test

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"hpcq/parse"
	"hpcq/parse/model"
)

func recording(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile("../../testdata/openpbs/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func readMessage(message string) (*model.Listing, *parse.Picture, error) {
	out := &model.Listing{}
	picture, err := parse.ReadPicture(strings.NewReader(message), time.UTC, out)
	return out, picture, err
}

// told is the jobs and nodes of a message, in a line.
func told(message string) string {
	out, _, _ := readMessage(message)
	var all []string
	for _, job := range out.Jobs {
		all = append(all, strings.TrimSpace(fmt.Sprintf("%s %s: %s", job.ID, job.State, job.Why)))
	}
	for _, node := range out.Nodes {
		all = append(all, strings.TrimSpace(
			fmt.Sprintf("%s %s %s/%s %s", node.Name, node.State, node.CPUsUsed, node.CPUs, node.Reason)))
	}
	return strings.Join(all, " | ")
}

// checkTold takes each message with what it must come to.
func checkTold(t *testing.T, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		message, want := c[0], c[1]
		if got := told(message); got != want {
			t.Errorf("%q:\n got %q\nwant %q", message, got, want)
		}
	}
}

func eachLine(change func(string) string) func(string) string {
	return func(text string) string {
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			lines[i] = change(line)
		}
		return strings.Join(lines, "\n")
	}
}

func wrappedAt(width int) func(string) string {
	return eachLine(func(line string) string {
		var done string
		for line = strings.TrimRight(line, " "); len(line) > width; {
			cut := strings.LastIndex(line[:width+1], " ")
			if cut < 0 || strings.TrimSpace(line[:cut]) == "" {
				break
			}
			done += strings.TrimRight(line[:cut], " ") + "\n"
			line = strings.TrimLeft(line[cut:], " ")
		}
		return done + line
	})
}

var damages = map[string]func(string) string{
	"nothing":          strings.Clone,
	"lost indents":     eachLine(strings.TrimSpace),
	"collapsed spaces": eachLine(func(line string) string { return strings.Join(strings.Fields(line), " ") }),
	"tabs as spaces":   strings.NewReplacer("\t", "        ").Replace,
	"wrapped at 72":    wrappedAt(72),
	"wrapped at 76":    wrappedAt(76),
}

func TestWhatAMailDoesToOutputChangesNoJobOrNode(t *testing.T) {
	for _, name := range []string{
		"messages/qstat-f.txt", "messages/qstat-f-w.txt", "messages/qstat-ns.txt", "messages/pbsnodes-av.txt",
		"messages/pbsnodes-avSj.txt", "messages/mail-exit-3.txt", "qstat.txt", "qstat-s.txt", "qstat-T.txt",
		"qstat-w-a.txt", "qstat-n-1.txt", "qstat-x.txt", "qstat-t.txt", "pbsnodes-av.txt",
	} {
		text := strings.TrimRight(recording(t, name), "\n")
		clean, _, err := readMessage(text + "\n\n")
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for how, damage := range damages {
			message := "Hello\n" + damage(text) + "\n2 jobs are in Q state\nThanks\n"
			got, _, err := readMessage(message)
			if err != nil || len(got.Jobs) != len(clean.Jobs) || !reflect.DeepEqual(got.Nodes, clean.Nodes) {
				t.Errorf("%s, %s: %v\n got %s\nwant %s", name, how, err, told(message), told(text))
				continue
			}
			for i, job := range got.Jobs {
				want := *clean.Jobs[i]
				// Dots that get a line of their own pass for the sender's.
				if strings.TrimSuffix(want.Reason, " ...") == job.Reason {
					want.Reason = job.Reason
				}
				if *job != want {
					t.Errorf("%s, %s:\n got %+v\nwant %+v", name, how, *job, want)
					break
				}
			}
		}
	}
}

const (
	longHead = "Job ID          Username Queue    Jobname    SessID NDS TSK Memory Time  S Time\n" +
		"--------------- -------- -------- ---------- ------ --- --- ------ ----- - -----\n"
	longRow   = "7.head          carol    workq    huge          --    1  64    --  08:00 Q   -- \n"
	untold    = "unknown: this part of its record does not give its state"
	neverFits = "errored: needs 88 CPUs; only 50 exist"
	folded    = "comment = Can Never Run: Insufficient amount of resource: ncpus (R: 88 A: 5\n"
)

func TestProseIsNoOutput(t *testing.T) {
	checkTold(t, [][2]string{
		{"Job Id: 12.head\nis the one that hangs\n", ""},
		{"Not Running: the three jobs of last night\n", ""},
		{"node04 down\nserver down again\n", ""},
		{"1.my job shows 0 Q status\n", ""},
		{"queue = short\nproject = x\ncomment = hello\n", ""},
		{"Config\nstate = free\n", ""},
		{"Execution terminated\nand I do not know why\n", ""},
		{"{\n\"timestamp\": 5,\n\"nodes\": 4\n}\n", ""},
		{longHead + longRow + "   Can you help me now?\n", "7.head pending: waits to be scheduled"},
		{
			"Job Id: 3.a\n    job_state = Q\n    comment = Not Running: Odd rule\n\tAny idea what that is?\n",
			"3.a pending: Odd rule",
		},
		{"n1\n     state = down\n     np = 4\n     ntype = cluster\nThanks\n", "n1 down 0/4"},
	})
}

func TestPartOfAJobSaysOnlyWhatItProves(t *testing.T) {
	checkTold(t, [][2]string{
		{folded + "\t0 T: 50)\n", "? " + neverFits},
		{folded + "0 T: 50)\nWhy?\n", "? " + neverFits},
		{"$ qstat -f 9.a | grep -A1 comment\n    " + folded + "\t0 T: 50)\n", "9.a " + neverFits},
		{"$ qstat -f 8 9 | grep -A1 comment\n    " + folded + "\t0 T: 50)\n", "? " + neverFits},
		{"Can Never Run: Insufficient amount of resource: ncpus (R: 88 A: 50\nT: 50)", "? " + neverFits},
		{"comment = Not Running: Queue not started. and terminated\n", "? cancelled: deleted before it ran"},
		{"comment = Job run at Mon Mar 02 at 10:00 on (n1:ncpus=1)\n", "? " + untold},
		{"comment = Job run at Mon Mar 02 on (n1) and exceeded resource walltime\n", "? failed: ran out of time"},
		{"comment = Not Running: Queue not started.\ncomment = Not Running: Other\n", ""},
		{"Job Id: 4.a\n    job_state = C\n", "4.a unknown: finished; this part of its record does not say how"},
		{"Job Id: 4.a\n    exit_status = -11\n", "4.a failed: ran out of time"},
		{"Job Id: 4.a\n    Exit_status = -11\n", "4.a " + untold},
		{"Job Id: 4[2].a\n    job_state = X\n    Exit_status = 0\n", "4[2].a completed:"},
		{"Job Id: XXX.a\n    job_state = R   <-- for days\n", "? running:"},
		{"Job Id: 4.a\n    job_state = H\n    ...\n    Hold_Types = u\n", "4.a held: held by its owner or an admin"},
		{
			"Job Id: 4.a\n    job_state = H\n    Hold_Types = s\n",
			"4.a pending: held by the server for another job, or by an admin",
		},
		{longRow + "   Not Running: Queue not started.\n", "7.head pending: its queue is stopped"},
		{"31.head   fit   dana   00:10:02 R workq\n", "31.head running:"},
	})
}

func TestMails(t *testing.T) {
	const torque = "PBS Job Id: 5.a\nJob Name:   fit\nExec host:  n1/0\n"
	const ended = "PBS Job Id: 5.a\nExecution terminated\nExit_status=-11\n"
	recorded := func(name string) string { return recording(t, "messages/mail-"+name+".txt") }
	checkTold(t, [][2]string{
		{recorded("begun"), "2000.head running: it had begun when the mail was sent"},
		{recorded("completed"), "2000.head completed:"},
		{recorded("exit-3"), "2001.head failed: " + model.ExitPhrase(3)},
		{recorded("walltime"), "2002.head failed: ran out of time"},
		{recorded("deleted"), "2003.head cancelled: deleted by root@head"},
		{recorded("undelivered"), "2004.head failed: ran, but its output could not be delivered"},
		{ended, "5.a unknown: ended with status -11, which PBS and Torque use for different things"},

		{ended + "resources_used.ncpus=1\n", "5.a unknown: stopped, to be run again (code -11)"},
		{torque + "Execution terminated\nExit_status=-11\n", "5.a failed: ran out of time"},
		{torque + "Execution terminated\nExit_status=-10\n", "5.a failed: ran out of memory"},
		{"Aborted by PBS Server\nExit_status=-12\n", "? failed: used more CPU than it asked for"},

		{
			torque + "Aborted by PBS Server\nJob cannot be executed\nExit_status=-9\n",
			"5.a failed: could not be started (code -9)",
		},
		{
			torque + "Job deleted at request of root@a\nMOAB_INFO:  job exceeded wallclock limit\n",
			"5.a failed: ran out of time",
		},
		{
			torque + "Job exceeded a memory resource limit (vmem, pvmem, etc.). Job was\naborted\n",
			"5.a failed: ran out of memory",
		},
		{
			"PBS Job Id: 5.a Job Name: fit Aborted by PBS Server Job exceeded resource mem\nThanks\n",
			"5.a failed: ran out of memory",
		},
	})
}

func TestPartOfANodeSaysOnlyWhatItProves(t *testing.T) {
	checkTold(t, [][2]string{
		{recording(t, "messages/pbsnodes-l.txt"), "node04 down / | node03 draining /"},
		{"$ pbsnodes -l\nn4 down,offline bad disk\nserver down again\n", "n4 down / bad disk"},
		{"n1\n     state = free\n     resources_available.ncpus = 8\n", "n1 unknown /8"},
		{"$ pbsnodes n2\n     state = offline\n     comment = new fan\n", "n2 draining / new fan"},
		{"state = offline\npcpus = 8\n", ""},
		{"node01 free 2 2 0 30gb/32gb 3/8 0/0 0/0 0,1\n", "node01 mixed 5/8"},
		{
			recording(t, "messages/pbsnodes-avS.txt") + "\n",
			"head unknown /0 | node04 down /8 | node01 unknown /8 | " +
				"node02 unknown /8 | node03 draining /8 | gpu01 unknown /8",
		},
	})
}

func TestDocumentsEndAtTheirLastBracket(t *testing.T) {
	const xml = "<Data><Job><Job_Id>1.a</Job_Id><job_state>Q</job_state><comment>Not Running: Odd\nrule</comment>" +
		"</Job></Data>\n"
	json := recording(t, "qstat-f-json.txt")
	checkTold(t, [][2]string{
		{"See\n" + xml + "Is <that> bad?\n", "1.a pending: Odd rule"},
		{"See\n" + wrappedAt(72)(json) + "\"Why\": {no}\n", told(json)},
	})
}

func TestRulesAreReadInEachFormUnlessPartial(t *testing.T) {
	jobs := recording(t, "messages/qstat-f.txt")
	printed := recording(t, "messages/qmgr-p-s.txt")
	listed := recording(t, "messages/qstat-Q-f.txt") + recording(t, "messages/qstat-B-f.txt")
	_, want, _ := readMessage(jobs + listed)
	if want.Rules.Book == nil || len(want.Rules.Entries) != 3 {
		t.Fatalf("got %+v from qstat", want.Rules)
	}
	for name, rules := range map[string]string{"qmgr": printed, "no indents": damages["lost indents"](listed)} {
		_, got, err := readMessage("Hello\n" + rules + "And the jobs:\n" + jobs)
		if err != nil || got.Rules.Book == nil {
			t.Fatalf("%s: no rules, %v", name, err)
		}
		for _, entry := range want.Rules.Entries {
			terms, wanted := got.Rules.Book.Terms(*entry.Ask)[0], want.Rules.Book.Terms(*entry.Ask)[0]
			// qmgr does not print what is in use, so only the rules' words are the same.
			if fmt.Sprint(terms.Bounds, terms.Refusals) != fmt.Sprint(wanted.Bounds, wanted.Refusals) {
				t.Errorf("%s, job %s:\n got %+v\nwant %+v", name, entry.Job.ID, terms, wanted)
			}
		}
	}
	for _, part := range []string{
		"Queue: gpu\n    queue_type = Execution\n    total_jobs = 2\n\n", "set queue gpu max_run = [u:PBS_GENERIC=1]\n",
	} {
		if _, got, _ := readMessage(part + jobs); got.Rules.Book != nil {
			t.Errorf("%q passed for all the rules of a queue", part)
		}
	}
}

func TestALongTableKeepsEveryComment(t *testing.T) {
	const jobs = 5000
	var table strings.Builder
	table.WriteString(longHead)
	for id := range jobs {
		reason := strings.Repeat("a ", 1+id/200)
		fmt.Fprintf(&table, "%-15s%s   Not Running: %s\n", fmt.Sprint(id, ".head"), longRow[15:], reason)
	}
	out, picture, err := readMessage(table.String())
	if err != nil || len(out.Jobs) != jobs || picture.IsMessage() {
		t.Fatalf("got %d jobs in %d blocks, %v", len(out.Jobs), len(picture.Message.Parts), err)
	}
	for _, job := range out.Jobs {
		if job.Reason == "" {
			t.Fatalf("job %s lost its comment", job.ID)
		}
	}
}
