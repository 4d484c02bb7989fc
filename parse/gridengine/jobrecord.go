package gridengine

import (
	"cmp"
	"io"
	"path"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// Customs is what a change to a request must know of the site.
type Customs struct {
	Memory, GPUs string   // the resources to ask for, for a job that has none; empty if the site marks out none
	CountedOnce  []string // the consumables that are not for each slot
	HasProjects  bool
}

// ReadCustoms reads qconf -sc. It leaves HasProjects to the caller.
func ReadCustoms(r io.Reader) (Customs, error) {
	var customs Customs
	all, err := readComplex(r)
	for _, a := range all {
		if !a.requestable {
			continue
		}
		if a.charge == perJob || a.charge == perHost {
			customs.CountedOnce = append(customs.CountedOnce, a.name)
		}
		if a.charge != notConsumed && isMemory(a.name) {
			customs.Memory = cmp.Or(customs.Memory, a.name)
		}
		if isGPU(a.name) {
			customs.GPUs = cmp.Or(customs.GPUs, a.name)
		}
	}
	return customs, err
}

// jobRecord is a request as the master holds it, which is one for all the tasks of an array.
type jobRecord struct {
	job         *model.Job
	customs     Customs
	hard        []model.Field
	environment string // the parallel one
	slots       int    // the fewest
	slotsVary   bool   // it asks for a range of them
	account     string
	paths       rules.Paths
}

// ReadRecords reads the requests in qstat -xml -j. Each rewrite of theirs is one qalter.
func ReadRecords(r io.Reader, customs Customs) ([]rules.Record, error) {
	var records []rules.Record
	root, err := text.ReadXML(r, func(e *text.Element) (bool, error) {
		switch {
		case e.Name == "JB_env_list":
			keepOnlyHome(e)
		case e.Child("JB_job_number") != nil:
			records = append(records, recordOf(describe(e), e, customs))
			return true, nil
		}
		return false, nil
	})
	if root != nil && root.Name == "unknown_jobs" {
		return nil, nil
	}
	return records, cmp.Or(err, expectRoot(root, "detailed_job_info"))
}

func recordOf(d *description, e *text.Element, customs Customs) *jobRecord {
	job := d.detail.Job
	setID(job, d.number, "")
	record := &jobRecord{
		job:         job,
		customs:     customs,
		environment: e.Get("JB_pe"),
		slots:       max(1, job.CPUs.Or(1)),
		slotsVary:   allowsSeveral(e.Child("JB_pe_range")),
		account:     e.Get("JB_account"),
		paths:       rules.Paths{WorkDir: cmp.Or(job.WorkDir, d.home), Outputs: []string{d.givenPath(d.stdout)}},
	}
	for _, request := range d.requests {
		name, value, _ := strings.Cut(request, "=")
		record.hard = append(record.hard, model.Field{Name: name, Value: value})
	}
	if !d.merged {
		record.paths.Outputs = append(record.paths.Outputs, d.givenPath(d.stderr))
	}
	return record
}

// givenPath expands an output path's folder. Its file name is left as it is, and so may be the same for many jobs.
func (d *description) givenPath(given string) string {
	if rest, ok := strings.CutPrefix(given, "~/"); ok {
		given = "$HOME/" + rest
	}
	job := d.detail.Job
	variables := strings.NewReplacer("$HOME", d.home, "$USER", job.User, "$JOB_ID", d.number, "$JOB_NAME", job.Name)
	folder, name := path.Split(given)
	return cmp.Or(variables.Replace(folder)+name, ".")
}
