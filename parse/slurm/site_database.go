package slurm

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// The controller tells a QOS's limits, but only the database tells its flags, and who may use it.

// QOSFormat is the columns of sacctmgr show qos that a Site reads.
const QOSFormat = "Name,Flags,UsageFactor,LimitFactor," +
	"MaxTRESPU,MaxTRESPA,MaxJobsPU,MaxJobsPA,MaxSubmitPU,MaxSubmitPA"

// qosTraits is how a QOS bends other rules.
type qosTraits struct {
	flags       []string
	usageFactor float64 // what a minute of its jobs counts as
	limitFactor float64 // scales its jobs' account limits; zero if it does not
	// forEach is its limits for each user and account. The controller shows those only once the QOS has had a job.
	forEach []limit
}

func (t qosTraits) flagged(flag string) bool { return hasWord(t.flags, flag) }

// qosList is the QOS that an association may use.
type qosList struct {
	allowed []string
	usual   string // its default, if it has one
}

func (s *Site) readQOSTraits(r io.Reader) error {
	s.qosTraits = map[string]qosTraits{}
	return readParsable(r, "Flags", func(cell func(string) string) {
		traits := qosTraits{flags: commaList(cell("Flags")), usageFactor: 1}
		if factor, ok := text.Float(cell("UsageFactor")); ok {
			traits.usageFactor = factor
		}
		traits.limitFactor, _ = text.Float(cell("LimitFactor"))
		traits.forEach = limitsForEach(model.PerUser, "PU", cell)
		traits.forEach = append(traits.forEach, limitsForEach(model.PerAccount, "PA", cell)...)
		s.qosTraits[cell("Name")] = traits
	})
}

// limitsForEach reads the columns that end in a suffix.
func limitsForEach(per model.Per, suffix string, cell func(heading string) string) []limit {
	most := readTracked(cell("MaxTRES" + suffix))
	if jobs, isSet := text.Int(cell("MaxJobs" + suffix)).Get(); isSet {
		most[model.RunningJobs] = int64(jobs)
	}
	if jobs, isSet := text.Int(cell("MaxSubmit" + suffix)).Get(); isSet {
		most[model.QueuedJobs] = int64(jobs)
	}
	var limits []limit
	for _, resource := range slices.Sorted(maps.Keys(most)) {
		limits = append(limits, limit{limitKind: limitKind{resource: resource, per: per}, value: most[resource]})
	}
	return limits
}

func (s *Site) readQOSLists(r io.Reader) error {
	s.qosLists = map[associationKey]qosList{}
	return readParsable(r, "QOS", func(cell func(string) string) {
		key := associationKey{cell("Account"), cell("User"), cell("Partition")}
		s.qosLists[key] = qosList{allowed: commaList(cell("QOS")), usual: cell("Def QOS")}
	})
}

// readParsable reads the output of sacctmgr --parsable2, whose header must have one heading.
func readParsable(r io.Reader, heading string, each func(cell func(heading string) string)) error {
	lines := text.NewLines(r)
	if !lines.NextContent() {
		return cmp.Or(lines.Err(), errNoHeader)
	}
	columns := map[string]int{}
	for i, name := range strings.Split(lines.Text, "|") {
		columns[name] = i
	}
	if _, ok := columns[heading]; !ok {
		return errors.New("its output has no column " + heading)
	}
	for lines.NextContent() {
		cells := strings.Split(lines.Text, "|")
		each(func(name string) string {
			if at, ok := columns[name]; ok && at < len(cells) {
				return cells[at]
			}
			return ""
		})
	}
	return lines.Err()
}
