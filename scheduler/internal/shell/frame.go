package shell

import (
	"bufio"
	"errors"
	"io"
	"strconv"
	"strings"
)

// frameKind is the letter by which session.sh says what a frame holds.
type frameKind string

const (
	stdoutFrame frameKind = "o"
	stderrFrame frameKind = "e"
	guardFrame  frameKind = "p"
	exitFrame   frameKind = "c"
	lastFrame   frameKind = "x"
	lossFrame   frameKind = "f"
	tokenFrame  frameKind = "t"
	echoFrame   frameKind = "k"
)

const maxPayload = 4096

// A process that ~/.bashrc has started shares the session's stdout. These bytes tell frames from what it prints.
const frameStart, payloadEnd = '\036', '\037'

var errBadFrame = errors.New("something else on the host printed into an answer; if " + startUpFiles +
	" start a program in the background, send its output to /dev/null")

type frameHeader struct {
	command int
	kind    frameKind
	number  int // the length of the payload, a process id or an exit code
}

func readFrameHeader(reader *bufio.Reader) (frameHeader, error) {
	if err := skipToFrame(reader); err != nil {
		return frameHeader{}, err
	}
	line, err := reader.ReadSlice('\n')
	if err != nil {
		return frameHeader{}, err
	}
	words := strings.Fields(string(line))
	if len(words) != 3 {
		return frameHeader{}, errBadFrame
	}
	command, errCommand := strconv.Atoi(words[0])
	number, errNumber := strconv.Atoi(words[2])
	if errCommand != nil || errNumber != nil {
		return frameHeader{}, errBadFrame
	}
	kind := frameKind(words[1])
	hasPayload := kind == stdoutFrame || kind == stderrFrame
	if hasPayload && (number < 1 || number > maxPayload) {
		return frameHeader{}, errBadFrame
	}
	return frameHeader{command: command, kind: kind, number: number}, nil
}

func skipToFrame(reader *bufio.Reader) error {
	for {
		_, err := reader.ReadSlice(frameStart)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// readPayload fails if anything was printed into the midst of it.
func readPayload(reader *bufio.Reader, payload []byte) error {
	if _, err := io.ReadFull(reader, payload); err != nil {
		return err
	}
	end, err := reader.ReadByte()
	if err == nil && end != payloadEnd {
		return errBadFrame
	}
	return err
}
