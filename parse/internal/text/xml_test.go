package text

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"hpcq/internal/seeded"
)

// outline spells out what ReadXML makes of a document. Elements named "job" are taken.
func outline(r io.Reader) string {
	var out strings.Builder
	root, err := ReadXML(r, func(e *Element) (bool, error) {
		if e.Name == "job" {
			out.WriteString(spelled(e) + " ")
		}
		return e.Name == "job", nil
	})
	return fmt.Sprint(out.String(), spelled(root), " ", err)
}

func spelled(e *Element) string {
	if e == nil {
		return "none"
	}
	var children strings.Builder
	for _, child := range e.Children {
		children.WriteString(" " + spelled(child))
	}
	return fmt.Sprintf("(%s|%s|%s|%s%s)", e.Name, e.Label, e.Kind, e.Text, &children)
}

func TestReadXML(t *testing.T) {
	const first = "<r><job/>\n" // the decoder reads as far as this
	for rest, want := range map[string]string{
		`<job name="a" dominance='hl'><n> x </n></job><job></job></r>`: "(job|a|hl| (n|||x)) (job|||) (r|||) <nil>",

		"<n>a&lt;b &c <![CDATA[<d>]]>\x01\xff</n></r>": "(r||| (n|||a<b &c <d>␁\ufffd)) <nil>",
		"<n>x</m></r>": "(n|||) the XML is damaged: </m> closes nothing",
		"<n>x</n":      "(n|||) " + ErrCutOff.Error(),
		"<n>\n\n]]></n></r>": "(n|||) the XML is damaged: " +
			"XML syntax error on line 4: unescaped ]]> not in CDATA section",
	} {
		if got := outline(strings.NewReader(first + rest)); got != "(job|||) "+want {
			t.Errorf("%q gave %s, want %s", rest, got, want)
		}
	}
}

var xmlPieces = []string{
	"<job>", "</job>", "<job/>", "<n>", "</n>", "<n>x</n>", `<n name="a b">1</n>`, `<n dominance='l' name="">y</n>`,
	"<x:n>", "</x:n>", "<n ", "name=", "name", `x:name="q"`, "<", "</", ">", "/>", `"`, "'", "=", " ",
	"\n", "\r\n", "\t",
	"a", "1", "-", "]]", "&amp;", "&#1;", "&#x41;", "&", "&no;", "<![CDATA[", "]]>", "<!--", "-->", "<?p ", "?>", "<!D",
	"\x00", "\x1b", "\x7f", "é", "\xff", "\xe6\x97", "\uffff",
}

// A reader that gives a byte at a time leaves nothing in the buffer, and so everything to encoding/xml.
func TestPlainTokensAreReadAsTheDecoderWould(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		for range 20 {
			pieces := rapid.SliceOfN(rapid.SampledFrom(xmlPieces), 0, 12).Draw(t, "pieces")
			document := "<r><job/>" + strings.Join(pieces, "") + "</r>"
			got := outline(strings.NewReader(document))
			want := outline(iotest.OneByteReader(strings.NewReader(document)))
			if got != want {
				t.Fatalf("%q gave %s, want %s", document, got, want)
			}
		}
	})
}

func TestAnEndlessTokenIsRefused(t *testing.T) {
	for _, start := range []string{"", "<", "<n name='", "<![CDATA[", "<!--"} {
		document := "<r><job/>" + start + strings.Repeat("a", 2*MaxLine)
		_, err := ReadXML(strings.NewReader(document), func(*Element) (bool, error) { return false, nil })
		if !errors.Is(err, ErrTooLong) {
			t.Errorf("after %q: %v", start, err)
		}
	}
}

func TestAMovedElementIsNotUsedTwice(t *testing.T) {
	const document = "<r><job><v><v>1</v></v></job><a><b><c>2</c><d>3</d></b></a></r>"
	root, err := ReadXML(strings.NewReader(document), func(e *Element) (bool, error) {
		if e.Name == "job" {
			e.Children = e.Find("v")
		}
		return e.Name == "job", nil
	})
	if got := spelled(root); err != nil || got != "(r||| (a||| (b||| (c|||2) (d|||3))))" {
		t.Error(got, err)
	}
}
