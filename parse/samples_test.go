package parse

import (
	"bytes"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"hpcq/parse/model"
)

// sample is a recording that is listed in the SAMPLES.tsv of its folder in testdata.
type sample struct {
	name, text string
	revised    bool   // a later line revises what an earlier, whole one said
	want       string // its tally
}

func samples(t testing.TB) []sample {
	t.Helper()
	indexes, err := filepath.Glob("../testdata/*/SAMPLES.tsv")
	if err != nil || len(indexes) == 0 {
		t.Fatalf("testdata lists no samples: %v", err)
	}
	var all []sample
	for _, index := range indexes {
		folder := filepath.Base(filepath.Dir(index))
		lines := strings.Split(strings.TrimSpace(recording(t, folder+"/SAMPLES.tsv")), "\n")
		for _, line := range lines[1:] {
			cells := strings.Split(line, "\t")
			if len(cells) != 3 {
				t.Fatalf("%s: %q needs three cells, parted by tabs", index, line)
			}
			name := folder + "/" + cells[0]
			all = append(all, sample{name: name, text: recording(t, name), revised: cells[1] == "yes", want: cells[2]})
		}
	}
	return all
}

// tally reads "2 errored, 1 held; 6 down".
func tally(out *model.Listing) string {
	var counts model.Counts
	for _, job := range out.Jobs {
		counts.Add(job)
	}
	parts := []string{counts.String()}
	for state := range model.NodeDown + 1 {
		n := 0
		for _, node := range out.Nodes {
			if node.State == state {
				n++
			}
		}
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", state))
		}
	}
	return strings.TrimPrefix(strings.Join(parts, "; "), "; ")
}

func TestRecordedOutput(t *testing.T) {
	for _, s := range samples(t) {
		if out, err := read(s.text); err != nil || tally(out) != s.want {
			t.Errorf("%s: got %q, %v; want %q", s.name, tally(out), err, s.want)
		}
	}
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

var waysToSave = map[string]func(string) string{
	"CRLF":             crlf,
	"byte-order mark":  func(text string) string { return "\ufeff" + crlf(text) },
	"blank lines":      func(text string) string { return "\n\n" + strings.ReplaceAll(text, "\n", "\n\n") },
	"no final newline": func(text string) string { return strings.TrimRight(text, "\n") },
	"no-break spaces":  func(text string) string { return strings.ReplaceAll(text, "  ", "\u00a0 ") },
	"prompts": func(text string) string {
		return "[alice@login1 ~]$ squeue -o 'JOBID NAME'\n" + text + "[alice@login1 ~]$ "
	},
	"ticket": func(text string) string {
		return "Hello, my jobs are stuck (caf\xe9):\n\nQuota: 81% used\n```\n" + text + "```\n"
	},
	"colours": func(text string) string {
		return "\x1b[1;32m" + strings.ReplaceAll(text, "\n", "\x1b[m\x1b[K\n")
	},
	"UTF-16": func(text string) string {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(text))
		return wide
	},
}

func TestHowTextWasSavedChangesNothing(t *testing.T) {
	for _, s := range samples(t) {
		clean := mustRead(t, s.text)
		for way, save := range waysToSave {
			if way == "UTF-16" && !utf8.ValidString(s.text) {
				continue // the encoder would have to change the text
			}
			got, err := read(save(s.text))
			same := reflect.DeepEqual(got.Jobs, clean.Jobs) && reflect.DeepEqual(got.Nodes, clean.Nodes)
			if err != nil || !same {
				t.Errorf("%s with %s: got %q, %v; want the same as %q", s.name, way, tally(got), err, tally(clean))
			}
		}
	}
}

// A cut between two records cannot be seen. Any other must be reported, or at least leave every job in its true state.
func TestCutOutputIsNeverAnEmptyQueueOrAWrongState(t *testing.T) {
	for _, s := range samples(t) {
		states := map[string]model.State{}
		for _, job := range mustRead(t, s.text).Jobs {
			states[job.Base+"/"+job.Task] = job.State
		}
		for cut := 1; cut < len(s.text); cut += 1 + len(s.text)/37 {
			got, err := read(s.text[:cut])
			if err != nil || s.text[cut-1] == '\n' {
				continue
			}
			if len(got.Jobs)+len(got.Nodes) == 0 {
				t.Errorf("%s cut at %d reads as empty", s.name, cut)
			}
			for _, job := range got.Jobs {
				want, known := states[job.Base+"/"+job.Task]
				if known && job.State != want && job.State != model.Unknown && !s.revised {
					t.Errorf("%s cut at %d: job %s is %s, not %s", s.name, cut, job.ID, job.State, want)
				}
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, s := range samples(f) {
		f.Add([]byte(s.text[:min(len(s.text), 5000)]))
	}
	// There is no recording of Torque.
	f.Add([]byte("<Data><Job><Job_Id>1[2].a</Job_Id><job_state>C</job_state>" +
		"<Resource_List><nodes>2:ppn=4</nodes></Resource_List></Job>" +
		"<Node><name>n</name><state>free</state><np>2</np></Node></Data>"))
	f.Fuzz(func(t *testing.T, input []byte) {
		var out model.Listing
		if Read(bytes.NewReader(input), time.UTC, &out) != nil {
			return
		}
		for _, job := range out.Jobs {
			_, err := job.Hosts.Count()
			if err != nil || job.Tasks.Or(0) < 0 || job.HasID() && model.BaseOf(job.ID) != job.Base {
				t.Errorf("an unsound job was accepted: %+v", *job)
			}
		}
	})
}
