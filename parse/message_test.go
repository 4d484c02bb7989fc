package parse

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"math/rand/v2"
	"mime/quotedprintable"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"hpcq/parse/internal/message"
	"hpcq/parse/model"
)

// prose is what people write around output. Much of it is meant to look like a row.
var prose = []string{
	"Hello,", "Hi all", "Thanks", "Best regards,", "Erin", "-- ", "Any thoughts?", "No idea what the cause is",
	"My job 4711 has been PENDING for 3 days now.", "2 of my jobs are stuck", "node down again", "still idle",
	"On Mon, Mar 2, 2026 at 10:00 AM Erin <erin@example.org> wrote:", "Phone: +1 555 0100", "12 Main Street, Room 4",
	"Research Computing | Example University | example.org", "1. the version is 19", "## Actual behaviour",
	"The state is R but nothing happens", "I set mem=4G and time=1:00:00", "Sent from my phone",
}

var prompts = []string{
	"$ ", "[erin@login1 ~]$ ", "(base) erin@login1:~/work$ ", "[root@head log]# ", "login1% ", "-bash-4.2$ ",
	`PS C:\Users\erin> ssh hpc `,
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func someProse(random *rand.Rand) string {
	var lines string
	for range 1 + random.IntN(4) {
		lines += pick(random, prose) + pick(random, []string{"\n", "\n\n"})
	}
	return lines
}

func prefixed(prefix, text string) string {
	var all strings.Builder
	for line := range strings.Lines(text) {
		all.WriteString(prefix + line)
	}
	return all.String()
}

func fenced(open, end string) func(string) string {
	return func(text string) string { return open + strings.TrimSuffix(text, "\n") + end }
}

func asItIs(text string) string { return text }

// way is a change that a text may undergo. Each list of them has the ways for one step of sending it.
type way struct {
	name   string
	change func(string) string
}

var (
	waysToIndent = []way{
		{"flush", asItIs},
		{"indented", func(text string) string { return prefixed("    ", text) }},
		{"tabbed", func(text string) string { return prefixed("\t", text) }},
		{"first indent lost", func(text string) string { return strings.TrimLeft(prefixed("    ", text), " ") }},
		{"double-spaced", func(text string) string { return strings.ReplaceAll(text, "\n", "\n\n") }},
	}
	waysToFence = []way{
		{"bare", asItIs},
		{"bare", asItIs},
		{"backticks", fenced("```text\n", "\n```\n")},
		{"tildes", fenced("~~~\n", "\n~~~\n")},
		{"Jira", fenced("{code}\n", "\n{code}\n")},
		{"tags", func(text string) string {
			return fenced("<pre><code>", "</code></pre>\n")(html.EscapeString(text))
		}},
	}
	waysToSend = []way{
		{"unquoted", asItIs},
		{"quoted", func(text string) string { return prefixed("> ", text) }},
		{"quoted twice", func(text string) string { return "Any news?\n\n" + prefixed(">> ", text) }},
		{"repeated", func(text string) string { return text + "\nErin wrote:\n" + prefixed("> ", text) }},
		{"quoted-printable", func(text string) string {
			var mail strings.Builder
			mail.WriteString("Subject: stuck\nContent-Transfer-Encoding: quoted-printable\n\n")
			body := quotedprintable.NewWriter(&mail)
			_, _ = io.WriteString(body, text)
			_ = body.Close()
			return mail.String()
		}},
	}
)

// sent puts output into a message, and says how.
func sent(random *rand.Rand, output string) (text, how string) {
	indent, fence, send := pick(random, waysToIndent), pick(random, waysToFence), pick(random, waysToSend)
	text = indent.change(output)
	if random.IntN(2) == 0 {
		text = pick(random, prompts) + "cat saved.txt\n" + text
	}
	text = send.change(someProse(random) + fence.change(text) + someProse(random))
	return text, strings.Join([]string{indent.name, fence.name, send.name}, ", ")
}

func sameJobsAndNodes(a, b *model.Listing) bool {
	return reflect.DeepEqual(a.Jobs, b.Jobs) && reflect.DeepEqual(a.Nodes, b.Nodes)
}

func TestOutputInAMessageGivesTheSameJobsAndNodes(t *testing.T) {
	const ticketsOfEach = 5
	for i, s := range samples(t) {
		random := rand.New(rand.NewPCG(18, uint64(i)))
		clean := mustRead(t, s.text)
		for range ticketsOfEach {
			text, how := sent(random, s.text)
			if got, err := read(text); err != nil || !sameJobsAndNodes(got, clean) {
				t.Errorf("%s (%s): got %q, %v; want the same as %q, from one that ends in %q",
					s.name, how, tally(got), err, tally(clean), text[max(0, len(text)-200):])
			}
		}
	}
}

func TestProseAloneGivesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(18, 0))
	for range 200 {
		text, _ := sent(random, someProse(random))
		got, err := read(text)
		asks := errors.Is(err, ErrUnrecognised) && strings.Contains(err.Error(), "ask the sender")
		if !asks || len(got.Jobs)+len(got.Nodes) > 0 {
			t.Fatalf("%q: got %q, %v", text, tally(got), err)
		}
	}
}

// A small window makes a long block of every larger recording.
func TestStreamingChangesNothing(t *testing.T) {
	for i, s := range samples(t) {
		random := rand.New(rand.NewPCG(81, uint64(i)))
		text := someProse(random) + pick(random, waysToFence).change(s.text) + someProse(random)
		text = prefixed(pick(random, []string{"", "> ", "  "}), text)
		var listings [2]model.Listing
		for j, lookahead := range []int{0, 6 << 10} {
			options := message.Options{Finders: finders(), Zone: time.UTC, Lookahead: lookahead}
			found, err := message.Read(strings.NewReader(text), options)
			for _, part := range found.Parts {
				listings[j].Jobs = append(listings[j].Jobs, part.Listing.Jobs...)
				listings[j].Nodes = append(listings[j].Nodes, part.Listing.Nodes...)
				err = errors.Join(err, part.Err, part.Listing.Incomplete())
			}
			if err != nil {
				t.Errorf("%s, looking %d bytes ahead: %v", s.name, lookahead, err)
			}
		}
		if !sameJobsAndNodes(&listings[0], &listings[1]) {
			t.Errorf("%s: streamed, it gives %q and not %q", s.name, tally(&listings[1]), tally(&listings[0]))
		}
	}
}

// heapWatch notes the most memory in use while it is read.
type heapWatch struct {
	io.Reader
	unwatched int
	peak      uint64
}

func (h *heapWatch) Read(p []byte) (int, error) {
	n, err := h.Reader.Read(p)
	h.unwatched += n
	if h.unwatched > 4<<20 {
		h.unwatched = 0
		h.peak = max(h.peak, heapInUse())
	}
	return n, err
}

func heapInUse() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestALongListingInATicketIsNotHeldAndEndsAtTheSignature(t *testing.T) {
	const rows = 20_000
	padding := strings.Repeat(" ", 1000)
	input := &heapWatch{Reader: synthetic("Hello,\n> NODELIST"+padding+"STATE\n", "> cn#"+padding+"  idle\n",
		"> Regards,\n> still idle\n", rows)}
	before := heapInUse()
	found, err := readMessage(input, time.UTC, "")
	if err != nil || len(found.Parts) != 1 || len(found.Parts[0].Listing.Nodes) != rows || len(found.Unread) != 2 {
		t.Fatalf("got %d parts, the unread lines %v, %v", len(found.Parts), found.Unread, err)
	}
	nodes := heapInUse() - min(before, heapInUse())
	runtime.KeepAlive(found)
	if beside := int64(input.peak) - int64(before+nodes); beside > 12<<20 {
		t.Errorf("20 MB of text took %d MB beside its nodes", beside>>20)
	}
}

func FuzzReadMessage(f *testing.F) {
	random := rand.New(rand.NewPCG(18, 1))
	// Each seed is run with coverage before any fuzzing starts, so they are few and short.
	const seeds, longest = 30, 500
	all := samples(f)
	f.Add([]byte(squeueHeader+"*"+runningRow+"* <-- this one\n"), uint16(0))
	for i := range seeds {
		s := all[i*len(all)/seeds]
		text, _ := sent(random, s.text[:min(len(s.text), longest)])
		f.Add([]byte(text), uint16(random.IntN(2)*300))
	}
	f.Fuzz(func(t *testing.T, input []byte, lookahead uint16) {
		decoded := message.Decode(bytes.NewReader(input))
		defer decoded.Close()
		options := message.Options{Finders: finders(), Zone: time.UTC, Lookahead: int(lookahead)}
		found, err := message.Read(decoded, options)
		if err != nil {
			return
		}
		spans := slices.Clone(found.Repeats)
		for _, part := range found.Parts {
			spans = append(spans, part.Span)
		}
		for _, run := range found.Unread {
			spans = append(spans, run.Span)
		}
		slices.SortFunc(spans, func(a, b message.Span) int { return a.First + a.Last - b.First - b.Last })
		last := 1
		for _, span := range spans {
			if span.First < last || span.Last < span.First {
				t.Fatalf("its lines are told as %v", spans)
			}
			last = span.Last // tags can put several on one line
		}
	})
}

// BenchmarkMessage reads each shape at two sizes. Its time is linear if the MB/s are the same for both.
func BenchmarkMessage(b *testing.B) {
	const usual = 64 << 10
	const header = "JOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)\n"
	const row = "    #       cpu    align     erin PD       0:00      1 (Priority)\n"
	for _, shape := range []struct{ name, head, each string }{
		{"listing", "Hello,\n" + header, row},
		{"quoted-listing", "> " + header, "> " + row},
		{"thread", "", "Any news of job #?\n\n> $ squeue\n> " + header + "> " + row + "\n"},
		{"prose", "", "My job # has been PENDING for 3 days now.\n"},
		{"headers", "", header},
		{"nearly-headers", "", "JOBID PARTITION is #\njob-ID prior\nJob Id:\nJobId=x#\nqname #\nJob ID Name\n"},
		{"deep-quoting", "", strings.Repeat("> ", 200) + "job #\n"},
		{"changing-quoting", "", "job #\n> job #\n>> job #\n"},
		{"stairs", "", " job #\n  job #\n   job #\n\t job #\n"},
		{"fences", "", "```\njob # `a` `b`\n"},
		{"one-line-of-tags", "<div>", "job #<br>"},
		{"one-line-of-backticks", "", "`job #` "},
	} {
		for _, times := range []int{1, 10} {
			text, _ := io.ReadAll(synthetic(shape.head, shape.each, "Thanks\n", times*usual/(len(shape.each)+4)))
			b.Run(fmt.Sprintf("%s/%dx", shape.name, times), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					if _, err := readMessage(bytes.NewReader(text), time.UTC, ""); err != nil &&
						!errors.Is(err, ErrUnrecognised) {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
