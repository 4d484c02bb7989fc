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
		if section != "Jobs" && section != "nodes" {
			if section == "Queue" || section == "Server" {
				return errors.New("this describes queues or a server, not jobs or nodes; save the output of qstat -f -w -t instead")
			}
			return j.value(&record{}, section, 0)
		}
		listed = true
		return j.object(func(id string) error {
			rec := record{id: id}
			if err := j.value(&rec, "", 0); err != nil {
				return err
			}
			if section == "nodes" {
				return nodes.add(&rec, out)
			}
			return jobs.add(&rec)
		})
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

func (j *lenientJSON) object(member func(name string) error) error {
	err := j.expect('{')
	for err == nil {
		if closed, err := j.take('}'); closed || err != nil {
			return err
		}
		var name string
		if name, err = j.quoted(); err == nil {
			err = j.expect(':')
		}
		if err == nil {
			err = member(name)
		}
	}
	return err
}

func (j *lenientJSON) value(rec *record, name string, depth int) error {
	if depth > 64 || len(rec.fields) > maxFields {
		return &model.LimitError{What: "the JSON is nested over 64 deep or has over 10,000 values in one record"}
	}
	b, err := j.peek()
	var value string
	switch {
	case err != nil:
		return err
	case b == '{':
		return j.object(func(inner string) error { return j.value(rec, strings.TrimPrefix(name+"."+inner, "."), depth+1) })
	case b == '[':
		for err = j.expect('['); err == nil; err = j.value(rec, name, depth+1) {
			if closed, err := j.take(']'); closed || err != nil {
				return err
			}
		}
		return err
	case b == '"':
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

// quoted ends a string at a quote that ends its line, even after a backslash, since PBS writes one value on a line.
func (j *lenientJSON) quoted() (string, error) {
	if err := j.expect('"'); err != nil {
		return "", err
	}
	raw := []byte{'"'}
	for escaped := false; len(raw) <= text.MaxLine; {
		b, err := j.ReadByte()
		if err != nil {
			return "", err
		}
		if raw = append(raw, b); b == '"' {
			ahead, _ := j.Peek(3)
			rest := bytes.TrimPrefix(ahead, []byte(","))
			if len(rest) == 0 || rest[0] == '\n' || rest[0] == '\r' || !escaped && strings.IndexByte(",:}] ", ahead[0]) >= 0 {
				var value string
				if bytes.IndexByte(raw, '\\') < 0 || json.Unmarshal(raw, &value) != nil {
					value = string(raw[1 : len(raw)-1])
				}
				return value, nil
			}
		}
		escaped = b == '\\' && !escaped
	}
	return "", text.ErrTooLong
}
