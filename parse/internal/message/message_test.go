package message

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// tables finds a header that starts with ID, and the rows below it that start with a number.
// A line that starts with "+" is the second half of the row above.
var tables = saved.Finder{Find: func(passage saved.Passage) (saved.Block, bool) {
	if !strings.HasPrefix(strings.TrimSpace(passage.Lines[0]), "ID") {
		return saved.Block{}, false
	}
	rows, taken := []string{passage.Lines[0]}, 1
	for i, l := range passage.Lines[1:] {
		bare := strings.TrimSpace(l)
		switch {
		case bare == "":
			continue
		case bare[0] == '+':
			rows[len(rows)-1] += bare[1:]
		case text.IsDigit(bare[0]):
			rows = append(rows, l)
		default:
			return tableBlock(rows, taken), true
		}
		taken = i + 2
	}
	return tableBlock(rows, taken), true
}}

// tableBlock makes a job of every line below the header, as a careless reader would, named by all of that line.
func tableBlock(rows []string, lines int) saved.Block {
	read := func(r io.Reader, out *model.Listing) error {
		all, err := io.ReadAll(r)
		for _, row := range strings.Split(strings.TrimSpace(string(all)), "\n")[1:] {
			if !text.Blank(row) {
				out.Jobs = append(out.Jobs, &model.Job{Name: strings.TrimSpace(row)})
			}
		}
		return err
	}
	return saved.Block{Lines: lines, Text: strings.Join(rows, "\n") + "\n", Read: saved.Zoneless(read)}
}

func mustRead(t *testing.T, input string, lookahead int) Message {
	t.Helper()
	decoded := Decode(strings.NewReader(input))
	defer decoded.Close()
	found, err := Read(decoded, Options{Finders: []saved.Finder{tables}, Lookahead: lookahead, Keep: 1 << 10})
	for _, part := range found.Parts {
		err = errors.Join(err, part.Err)
	}
	if err != nil {
		t.Fatalf("%.200q: %v", input, err)
	}
	return found
}

// rowsOf reads "1 a|2 b" for a block of two rows, with "; " between blocks.
func rowsOf(found Message) string {
	var parts []string
	for _, part := range found.Parts {
		var names []string
		for _, job := range part.Listing.Jobs {
			names = append(names, job.Name)
		}
		parts = append(parts, strings.Join(names, "|"))
	}
	return strings.Join(parts, "; ")
}

func TestWhatIsAroundABlockIsTakenOff(t *testing.T) {
	for _, input := range []string{
		"Hello,\n\nID N\n1 a\n2 b\n\nThanks,\nErin\n",
		"> ID N\n> 1 a\n> 2 b\n3 days now\n",
		">> ID N\n> > 1 a\n>>2 b\n> 3 days now\n",
		"  > ID N\n  >\n  > 1 a\n\n  > 2 b\n",
		"> ID N\n> 1 \n+a\n> 2 b\n",
		"```console\nID N\n1 a\n2 b\n```\n3 days now\n",
		"~~~~\nID N\n1 a\n2 b\n~~~~\n3 days now\n",
		"```ID N\n1 a\n2 b```\n3 days now\n",
		"It says: ```ID N\n1 a\n2 b\n```\n",
		"```\nleft open\n```ID N\n1 a\n2 b``` Any ideas?\n3 days now\n",
		"`ID N\n1 a\n2 b`\n3 days now\n",
		"> ```\n> ID N\n> 1 a\n> 2 b\n> ```\n> 3 days now\n",
		"```\n> ID N\n> 1 a\n> 2 b\n```\n",
		"{code:bash}\nID N\n1 a\n2 b\n{code}\n3 days now\n",
		"{noformat}ID N\n1 a\n2 b{noformat}\n",
		"[code]ID N\n1 a\n2 b[/code]\n3 days now\n",
		"<p>See</p>\n<pre><code>ID N\n1 a\n2 b\n</code></pre>\n<p>3 days now</p>\n",
		"<code>ID N\n1 a\n2 b</code>\n3 days now\n",
		"It says: <pre>ID N\n1 a\n2 b</pre>3 days now\n",
		"<div>Hi</div><div>ID&nbsp;N<br>1&#32;a<br/>2 <b>b</b></div>\n",
		"ID N<br>\n1 a<br>\n2 b<br>\n",
		"&gt; ID N\n&gt; 1 a\n&gt; 2 b\n",
		"ID N\n1 a\n2 b\nerin@login1:~$ \n3 days now\n",
		"ID N\n1 a\n[...]\n2 b\n",
	} {
		if got := rowsOf(mustRead(t, input, 0)); got != "1 a|2 b" {
			t.Errorf("%q gave %q", input, got)
		}
	}
}

func TestAJobsOwnTextStays(t *testing.T) {
	for _, name := range []string{
		"a > b", "`a`", "a`", "a```", "a &amp; b", "<code>", "<b>a</b>", "a<br>b", "a<br>", "x: ```", "x: <pre>", "~~~",
		"a=3D", "[...]", "$ squeue", "{code}",
	} {
		want := "1 " + name + "|2 b &lt; `c`"
		if got := rowsOf(mustRead(t, "ID N\n"+strings.ReplaceAll(want, "|", "\n")+"\n", 0)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestABlockKnowsTheCommandAboveIt(t *testing.T) {
	for above, want := range map[string]string{
		"$ qstat -j 56":                              "qstat -j 56",
		"[erin@login1 ~]$ squeue -u erin | head":     "squeue -u erin | head",
		"erin@login1 ~]$ qstat -s 199":               "qstat -s 199",
		"(base) erin@login1:~/my work$ sinfo":        "sinfo",
		"[root@head log]# /opt/pbs/bin/qstat -f 1.a": "qstat -f 1.a",
		"# sudo scontrol show job 7":                 "scontrol show job 7",
		"login1% qstat -j 5":                         "qstat -j 5",
		"login1:~ 12> qacct -j 5":                    "qacct -j 5",
		"erin@mac work % ssh hpc squeue":             "squeue",
		"➜  work squeue --me":                        "squeue --me",
		`PS C:\Users\erin> ssh hpc sinfo`:            "sinfo",
		"-bash-4.2$ qhost":                           "qhost",
		"> $ qstat -j 56\n":                          "qstat -j 56",
		"`sinfo --Node --long`\n```":                 "sinfo --Node --long",
		"qstat -fx gives this":                       "qstat -fx",
		"I ran qstat -j 56, 57 is the same:":         "qstat -j 56",
		"qstat -explain E -j 30 | grep error":        "qstat -explain E -j 30 | grep error",
		"$ qstat -j 56\n$ cat saved.txt":             "",
		"$ qstat -j 56\nID\n9 z\nAnd the other job:": "",
		"sbatch: error: invalid partition":           "",
	} {
		parts := mustRead(t, above+"\nID N\n1 a\n", 0).Parts
		if got := parts[len(parts)-1].Command; got != want {
			t.Errorf("%q: got %q, want %q", above, got, want)
		}
	}
}

func TestEveryLineIsAccountedFor(t *testing.T) {
	found := mustRead(t, "Hello,\n\nit hangs.\n$ squeue\nID N\n1 a\n<snip>\n2 b\n\nErin wrote:\n"+
		"> ID  N\n> 1  a\n> 2  b\n> Bye\n> ID N\n> 3 c\n", 0)
	var unread []Span
	for _, run := range found.Unread {
		unread = append(unread, run.Span)
	}
	first, second := found.Parts[0], found.Parts[1]
	got := fmt.Sprint(first.Span, first.IsCut, first.Quoted, second.Span, second.IsCut, second.Quoted,
		unread, found.Repeats, found.Cuts)
	if want := "{5 8} true 0 {15 16} false 1 [{1 3} {10 10} {14 14}] [{11 13}] [7]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestARepeatLeavesTheNewestBlockLast(t *testing.T) {
	if got := rowsOf(mustRead(t, "ID\n1 up\nID\n1 down\nID\n1 up\n", 0)); got != "1 down; 1 up" {
		t.Errorf("got %q", got)
	}
}

func TestMarksOfACut(t *testing.T) {
	for _, mark := range []string{
		"...", "[...]", "(...)", "…", "<snip>", "[snip]", "--- snip ---", "[output truncated]",
		"... 200 more lines ...", "<many lines omitted>", "  ......", "> [...]",
	} {
		if found := mustRead(t, "ID N\n1 a\n"+mark+"\n", 0); !found.Parts[0].IsCut || len(found.Unread) > 0 {
			t.Errorf("%q was not taken for a cut", mark)
		}
	}
	for _, other := range []string{"-----", "<job_list>", "(null)", "-- ", "<cut_off>"} {
		if isCutMark(other) {
			t.Errorf("%q was taken for a cut", other)
		}
	}
}

func TestALostIndentIsPutBack(t *testing.T) {
	for input, want := range map[string]int{
		"JOBID PARTITION     NAME ST\n      21     lab01 assembly PD": 3,
		"job-ID  prior\n    -------------\n         12 0.5":           4,
		"JOBID PARTITION     NAME ST\n   21     lab01 assembly PD":    0,
	} {
		indent, isSure := lostIndent(strings.Split(input, "\n"))
		if isSure != (want > 0) || isSure && len(indent) != want {
			t.Errorf("%q: got %q, %v; want %d spaces", input, indent, isSure, want)
		}
	}
}

func TestSavedMailIsDecoded(t *testing.T) {
	const from = "From: erin@example.org\nSubject: stuck\n"
	const parts = from + "Content-Type: multipart/mixed; boundary=X\n\n"
	encoded := base64.StdEncoding.EncodeToString([]byte("ID N\n1 a=b c\n"))
	for _, input := range []string{
		from + "Content-Transfer-Encoding: quoted-printable\n\nID N\n1 a=3Db=\n c\n",
		"From erin Mon Mar  2 10:00:00 2026\n" + from + "Content-Transfer-Encoding: base64\n\n" + encoded,
		from + "Content-Type: text/plain; format=flowed\n\n>> ID N\n>> 1 a=b \n>> c\n-- \nErin\n",
		from + "Content-Type: text/plain; format=flowed; delsp=yes\r\n\r\nID N\r\n1 a= \r\nb c\r\n",
		parts + "--X\n\nSee the file.\n--X\nContent-Type: image/png\n\nID\n9 z\n" +
			"--X\nContent-Type: application/octet-stream\nContent-Transfer-Encoding: base64\n\n" +
			encoded + "\n--X--\n",
		parts + "--X\nContent-Type: multipart/alternative; boundary=Y\n\n--Y\n\nID N\n1 a=b c\n" +
			"--Y\nContent-Type: text/html\n\n<p>ID<br>9 z</p>\n--Y--\n--X--\n",
		parts + "--X\nContent-Type: message/rfc822\n\n" + from + "\nID N\n1 a=b c\n--X--\n",
		strings.Repeat("Hello ", 12) + "you=\n all\nID N\n1 a=3Db c\n",
	} {
		if got := rowsOf(mustRead(t, input, 0)); got != "1 a=b c" {
			t.Errorf("%q gave %q", input, got)
		}
	}
	_, err := io.ReadAll(Decode(strings.NewReader(parts + "--X\n\nID N\n1 a")))
	if err == nil || !strings.Contains(err.Error(), "cut off") {
		t.Errorf("a mail that is cut off gave %v", err)
	}
}

func TestAFailedInputIsNoEnd(t *testing.T) {
	failing := iotest.TimeoutReader(strings.NewReader("ID N\n1 a\n"))
	if _, err := Read(Decode(failing), Options{}); !errors.Is(err, iotest.ErrTimeout) {
		t.Errorf("got %v", err)
	}
}

func TestALongBlockIsReadAsAShortOne(t *testing.T) {
	for name, row := range map[string]string{
		"plain": "%d a\n", "quoted": "> %d a\n", "spaced": "%d a\n\n", "wrapped": "%d a\n+b\n", "indented": "  %d a\n",
	} {
		for _, rows := range []int{60, 127, 128, 129, 700} {
			margin, _, _ := strings.Cut(row, "%")
			input := "Hello\n" + margin + "ID N\n"
			for i := range rows {
				input += fmt.Sprintf(row, i)
			}
			input += margin + "+end\n" + margin + "Regards\n" + margin + "1 Main Street\nID N\n7 z\n"
			short, long := mustRead(t, input, 0), mustRead(t, input, 1<<10)
			sameLines := slices.EqualFunc(short.Parts, long.Parts, func(a, b Part) bool { return a.Span == b.Span })
			if rowsOf(long) != rowsOf(short) || !sameLines || len(long.Parts[0].Listing.Jobs) != rows {
				t.Errorf("%s, %d rows: streamed, it ends in %q", name, rows, rowsOf(long)[len(rowsOf(long))-40:])
			}
		}
	}
}

func TestTheSearchStopsInALongTextWithNoOutput(t *testing.T) {
	found := mustRead(t, "ID N\n1 a\n"+strings.Repeat(strings.Repeat("x", 1023)+"\n", 2000), 0)
	if found.StoppedAt != 1028 || len(found.Parts) != 1 {
		t.Errorf("it stopped at line %d, with %d parts", found.StoppedAt, len(found.Parts))
	}
}
