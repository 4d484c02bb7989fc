package model

import (
	"fmt"
	"strings"
)

// Depends lists the jobs that a job waits for, as "afterok:12(failed),afterany:13".
// A "?" in place of the commas means that any one is enough.
type Depends string

// Dependency is one entry of Depends.
type Dependency struct {
	Kind string // afterok, afterany, singleton…
	ID   string // empty for a kind that names no job
	Dead bool   // it can never be met
	Spec string // the entry as it would be submitted
}

// AfterAnyCorresponding is the kind of Grid Engine's -hold_jid_ad: each task waits for the end, however it comes,
// of the other array's tasks that cover the same indexes.
const AfterAnyCorresponding = "afteranycorr"

// IsTaskwise reports whether each task of an array waits only for its counterparts in the other.
func (d Dependency) IsTaskwise() bool {
	return d.Kind == "aftercorr" || d.Kind == AfterAnyCorresponding
}

// AnyOne reports whether meeting one entry is enough.
func (d Depends) AnyOne() bool { return strings.Contains(string(d), "?") }

// List splits the entries.
func (d Depends) List() []Dependency {
	var list []Dependency
	for entry := range strings.FieldsFuncSeq(string(d), func(r rune) bool { return r == ',' || r == '?' }) {
		spec, status, _ := strings.Cut(entry, "(")
		kind, ids, _ := strings.Cut(strings.ReplaceAll(spec, "_*", ""), ":")
		for id := range strings.SplitSeq(ids, ":") {
			job, _, _ := strings.Cut(id, "+") // "+10" is a delay in minutes
			list = append(list, Dependency{
				Kind: kind,
				ID:   job,
				Dead: status == "failed)",
				Spec: strings.TrimSuffix(kind+":"+id, ":"),
			})
		}
	}
	return list
}

// Phrase reads "waits for 4, 5", or "needs job 9, which failed or was cancelled".
func (d Depends) Phrase() string {
	var ids []string
	for _, dep := range d.List() {
		switch {
		case dep.Dead && dep.Kind == "afternotok":
			return fmt.Sprintf("needs job %s to fail, which it did not", dep.ID)
		case dep.Dead:
			return fmt.Sprintf("needs job %s, which failed or was cancelled", dep.ID)
		case dep.ID != "":
			ids = append(ids, dep.ID)
		}
	}
	switch {
	case len(ids) > 0:
		return "waits for " + Abridge(ids, 4)
	case strings.Contains(string(d), "singleton"):
		return "waits for an earlier job of the same name"
	}
	return "waits for another job"
}
