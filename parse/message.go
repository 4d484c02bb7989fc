package parse

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hpcq/parse/internal/message"
)

type (
	// Message is the blocks of output in a text, each read on its own, and the lines that were not read.
	Message = message.Message
	// Jobless is a refusal or a job script in a Message.
	Jobless = message.Jobless
	// Loose is a run of a Message's lines that are in no block.
	Loose = message.Loose
)

// maxText is the longest that a Message's Text is, unless it may hold a site's rules.
const maxText = 1 << 20

// readMessage finds the blocks of output in a message as it was sent, or in clean output. Its jobs and nodes are
// stamped with the cluster, and times without a zone are taken to be in zone.
// If there are none the error says why, and the Message still has its Text and what was Unread.
func readMessage(r io.Reader, zone *time.Location, cluster string) (Message, error) {
	decoded := message.Decode(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	defer decoded.Close()
	input := bufio.NewReaderSize(transform.NewReader(decoded, unpaste{}), headSize)
	head, err := input.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return Message{}, err
	}
	if bytes.Count(head, []byte("\r")) > 1 && !bytes.Contains(head, []byte("\n")) {
		return Message{}, errLoneReturns
	}
	head = bytes.Clone(head)
	options := message.Options{Finders: finders(), Zone: zone, Cluster: cluster, Keep: maxText}
	if holdsRules(string(head)) {
		options.Keep = maxWithRules
	}
	found, err := readWithReports(input, head, options)
	found.IsMail = decoded.IsMail
	if err == nil && len(found.Parts) == 0 {
		err = unrecognised(head)
	}
	return found, err
}
