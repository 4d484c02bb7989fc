package pbs

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// ReadXML reads Torque's qstat -x or pbsnodes -x. No output at all is an empty queue.
func ReadXML(r io.Reader, options Options, out *model.Listing) error {
	nodes := newNodeSet(options.Zone)
	return cmp.Or(readElements(r, newJobSet(options, out), nodes), nodes.finish(out))
}

func readXML(r io.Reader, jobs *jobSet) error { return readElements(r, jobs, newNodeSet(jobs.Zone)) }

func readElements(r io.Reader, jobs *jobSet, nodes *nodeSet) error {
	source := &firstBytes{Reader: r}
	root, err := text.ReadXML(source, func(e *text.Element) (bool, error) {
		if e.Parent.Parent != nil {
			return false, nil
		}
		rec := record{id: cmp.Or(e.Get("Job_Id"), e.Get("name"), e.Text), torque: true}
		rec.flatten("", e)
		if e.Name == "Node" {
			return true, nodes.add(&rec, jobs.out)
		}
		return true, jobs.add(&rec)
	})
	switch {
	case errors.Is(err, text.ErrNoXML) && text.Blank(string(source.start)):
		return nil
	case err == nil && root.Name != "Data":
		return fmt.Errorf("it printed <%.40s> where <Data> belongs", root.Name)
	}
	return cmp.Or(err, jobs.flush())
}

// firstBytes keeps the start of what passes through it.
type firstBytes struct {
	io.Reader
	start []byte
}

func (f *firstBytes) Read(p []byte) (int, error) {
	n, err := f.Reader.Read(p)
	f.start = append(f.start, p[:min(n, 1024-len(f.start))]...)
	return n, err
}

// flatten adds the leaves of an XML element to the record.
func (r *record) flatten(prefix string, e *text.Element) {
	for _, child := range e.Children {
		if len(child.Children) > 0 {
			r.flatten(prefix+child.Name+".", child)
		} else {
			r.fields = append(r.fields, model.Field{Name: prefix + child.Name, Value: child.Text})
		}
	}
}
