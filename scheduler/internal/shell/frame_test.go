package shell

import (
	"bufio"
	"errors"
	"os"
	"strings"
	"testing"
)

func TestWhatBashrcKeepsPrintingIsPassedOver(t *testing.T) {
	t.Parallel()
	for _, gzip := range []string{"exec " + realGzip(t), "exit 127"} {
		link, remote := newTestLink(t)
		link.install(t, "gzip", gzip)
		const chatter = `while printf '2 x 0\nno newline'; do : >"$HOME/printed"; sleep 0.01; done &`
		link.install(t, "login", chatter+"\nexec sh")
		link.sh = link.path("login")
		text := noise(100_000)
		for range 3 {
			_ = os.Remove(link.path("printed"))
			expectExact(t, remote, printing(t, text), text)
			eventually(t, "it has printed", func() bool {
				_, err := os.Stat(link.path("printed"))
				return err == nil
			})
		}
	}
}

func TestTheGreetingsMarkIsFoundBehindAnyText(t *testing.T) {
	printed := becomeSh("X") + readyScript("hpcqX") + "\nno newline\036hpcqX ready\n"
	g := greeting{stream: deafStream{}, reader: bufio.NewReader(strings.NewReader(printed)), mark: "hpcqX"}
	if rest, err := g.exchange(""); rest != "ready\n" || err != nil {
		t.Errorf("got %q, %v", rest, err)
	}
}

// deafStream drops what it is sent.
type deafStream struct{ Stream }

func (deafStream) Write(p []byte) (int, error) { return len(p), nil }

func TestAFrameIsFoundBehindAnyText(t *testing.T) {
	header, err := readFrameHeader(bufio.NewReader(strings.NewReader(strings.Repeat("x", 10_000) + "\0367 c 3\n")))
	if want := (frameHeader{command: 7, kind: exitFrame, number: 3}); header != want || err != nil {
		t.Errorf("got %+v, %v", header, err)
	}
}

func TestAPayloadThatWasPrintedIntoIsRefused(t *testing.T) {
	err := readPayload(bufio.NewReader(strings.NewReader("ab--cd\037")), make([]byte, len("abcd")))
	if !errors.Is(err, errBadFrame) {
		t.Errorf("got %v", err)
	}
}
