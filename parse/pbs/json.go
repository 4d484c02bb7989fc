package pbs

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// ReadJSON reads qstat -f -F json or pbsnodes -F json. One job's name or environment can make that invalid JSON
// (007, .5, a lone backslash), so it is read leniently, and every value as text.
func ReadJSON(r io.Reader, options Options, out *model.Listing) error {
	jobs, nodes := newJobSet(options, out), newNodeSet(options.Zone)
	j := &lenientJSON{Reader: bufio.NewReader(r)}
	listed := false
	err := j.object(func(section string) error {
		switch section {
		case "Jobs":
			listed = true
			return j.records(jobs.add)
		case "nodes":
			listed = true
			return j.records(func(rec *record) error { return nodes.add(rec, out) })
		case "Queue", "Server":
			return errors.New("this describes queues or a server, not jobs or nodes; " +
				"save the output of qstat -f -w -t instead")
		}
		return j.value(&record{}, section, 0)
	})
	if errors.Is(err, io.EOF) {
		return text.ErrCutOff
	}
	if !listed {
		out.Warning = "it lists nothing, which is also what PBS prints when its server is down or a job is unknown"
	}
	return cmp.Or(err, jobs.flush(), nodes.finish(out))
}

var errDamaged = errors.New("the JSON is damaged; save the output of qstat -f -w -t instead")

type lenientJSON struct{ *bufio.Reader }

// peek is the next byte that is not white space or a comma.
func (j *lenientJSON) peek() (byte, error) {
	for {
		b, err := j.ReadByte()
		if err != nil || strings.IndexByte(" \t\r\n,", b) < 0 {
			return b, cmp.Or(err, j.UnreadByte())
		}
	}
}

// take consumes the next byte if it is the wanted one.
func (j *lenientJSON) take(wanted byte) (bool, error) {
	b, err := j.peek()
	if err == nil && b == wanted {
		_, err = j.Discard(1)
	}
	return b == wanted, err
}

func (j *lenientJSON) expect(wanted byte) error {
	if ok, err := j.take(wanted); err != nil || ok {
		return err
	}
	return errDamaged
}

// sequence reads what stands between two brackets, by calling item until the closing one comes.
func (j *lenientJSON) sequence(opening, closing byte, item func() error) error {
	if err := j.expect(opening); err != nil {
		return err
	}
	for {
		closed, err := j.take(closing)
		if closed || err != nil {
			return err
		}
		if err := item(); err != nil {
			return err
		}
	}
}

// object calls member to read the value after each name.
func (j *lenientJSON) object(member func(name string) error) error {
	return j.sequence('{', '}', func() error {
		name, err := j.quoted()
		if err != nil {
			return err
		}
		if err := j.expect(':'); err != nil {
			return err
		}
		return member(name)
	})
}

// records reads an object that holds a record under each id.
func (j *lenientJSON) records(each func(*record) error) error {
	return j.object(func(id string) error {
		rec := record{id: id}
		if err := j.value(&rec, "", 0); err != nil {
			return err
		}
		return each(&rec)
	})
}

// value adds a value to the record, or each of the values inside it.
func (j *lenientJSON) value(rec *record, name string, depth int) error {
	if depth > 64 || len(rec.fields) > maxFields {
		return &model.LimitError{What: "the JSON is nested over 64 deep or has over 10,000 values in one record"}
	}
	first, err := j.peek()
	if err != nil {
		return err
	}
	var value string
	switch first {
	case '{':
		return j.object(func(inner string) error {
			return j.value(rec, strings.TrimPrefix(name+"."+inner, "."), depth+1)
		})
	case '[':
		return j.sequence('[', ']', func() error { return j.value(rec, name, depth+1) })
	case '"':
		value, err = j.quoted()
	default:
		value, err = j.bare()
	}
	rec.fields = append(rec.fields, model.Field{Name: name, Value: value})
	return err
}

func (j *lenientJSON) bare() (string, error) {
	var word []byte
	for len(word) <= text.MaxLine {
		b, err := j.ReadByte()
		if err != nil || strings.IndexByte(",}]\r\n", b) >= 0 {
			return strings.TrimSpace(string(word)), cmp.Or(err, j.UnreadByte())
		}
		word = append(word, b)
	}
	return "", text.ErrTooLong
}

func (j *lenientJSON) quoted() (string, error) {
	if err := j.expect('"'); err != nil {
		return "", err
	}
	raw := []byte{'"'}
	escaped := false
	for len(raw) <= text.MaxLine {
		b, err := j.ReadByte()
		if err != nil {
			return "", err
		}
		raw = append(raw, b)
		if b == '"' && j.quoteCloses(escaped) {
			return unquote(raw), nil
		}
		escaped = b == '\\' && !escaped
	}
	return "", text.ErrTooLong
}

// quoteCloses judges the quote just read. One that ends its line closes a string even after a backslash,
// since PBS writes one value on a line.
func (j *lenientJSON) quoteCloses(escaped bool) bool {
	ahead, _ := j.Peek(3)
	rest := bytes.TrimPrefix(ahead, []byte(","))
	endsLine := len(rest) == 0 || rest[0] == '\n' || rest[0] == '\r'
	if endsLine {
		return true
	}
	return !escaped && strings.IndexByte(",:}] ", ahead[0]) >= 0
}

// unquote undoes a string's escapes if they are valid, and otherwise leaves them as they are.
func unquote(raw []byte) string {
	if bytes.IndexByte(raw, '\\') >= 0 {
		var value string
		if json.Unmarshal(raw, &value) == nil {
			return value
		}
	}
	return string(raw[1 : len(raw)-1])
}
