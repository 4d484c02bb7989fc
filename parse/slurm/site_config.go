package slurm

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// config is what slurm.conf says of scheduling.
type config struct {
	cluster string
	release int // 2411 for 24.11

	hasDatabase          bool
	enforcesAssociations bool
	enforcesLimits       bool
	enforcesQOS          bool
	safe                 bool // a job starts only if its budgets cover its whole time limit
	everyPartitionAtOnce bool // a job is refused if any one of its partitions would refuse it

	hidesUsage, hidesReservations bool
	savesPower                    bool

	wholeNodes, wholeCores, countsMemory bool
	defaultMemory, mostMemory            memoryRule

	budgetRenewal rules.Renewal
	budgetPace    string // how fast that is, as a clause, if it is WithTime
	billsLargest  bool   // billing is the largest of a node's weighted resources, and not their sum
}

// In this release, a partition's accounts came to take in their children, and cloud nodes stopped being hidden.
const release2302 = 2302

// memoryRule is an amount for each CPU or for each node. At most one is set.
type memoryRule struct{ perCPU, perNode int64 }

// memoryRule reads a pair of settings such as DefMemPerCPU and DefMemPerNode.
func (a attributes) memoryRule(prefix string) memoryRule {
	return memoryRule{
		perCPU:  int64(memory(a.get(prefix + "MemPerCPU")).Or(0)),
		perNode: int64(memory(a.get(prefix + "MemPerNode")).Or(0)),
	}
}

// readSettings reads lines such as "PrivateData = jobs".
func readSettings(lines *text.Lines) attributes {
	var settings attributes
	for lines.NextContent() {
		if name, value, ok := strings.Cut(lines.Text, "="); ok {
			settings = append(settings, model.Field{Name: strings.TrimSpace(name), Value: strings.TrimSpace(value)})
		}
	}
	return settings
}

func (s *Site) readConfig(r io.Reader) error {
	lines := text.NewLines(r)
	settings := readSettings(lines)
	if !settings.has("AccountingStorageEnforce") {
		return cmp.Or(lines.Err(), errors.New("its output has no AccountingStorageEnforce"))
	}
	s.config = settings.config()
	return lines.Err()
}

func (a attributes) config() config {
	enforced := commaList(a.get("AccountingStorageEnforce"))
	private := commaList(a.get("PrivateData"))
	selection := strings.ToUpper(a.get("SelectTypeParameters"))
	return config{
		cluster:              a.get("ClusterName"),
		release:              releaseOf(a.get("SLURM_VERSION")),
		hasDatabase:          strings.Contains(a.get("AccountingStorageType"), "slurmdbd"),
		enforcesAssociations: hasWord(enforced, "associations"),
		enforcesLimits:       hasWord(enforced, "limits"),
		enforcesQOS:          hasWord(enforced, "qos"),
		safe:                 hasWord(enforced, "safe"),
		everyPartitionAtOnce: a.get("EnforcePartLimits") == "ALL",
		hidesUsage:           hasWord(private, "usage"),
		hidesReservations:    hasWord(private, "reservations"),
		savesPower:           present(a.get("ResumeProgram")) != "",
		wholeNodes:           a.get("SelectType") == "select/linear",
		wholeCores:           strings.Contains(selection, "CR_CORE"),
		countsMemory:         strings.Contains(selection, "MEMORY"),
		defaultMemory:        a.memoryRule("Def"),
		mostMemory:           a.memoryRule("Max"),
		budgetRenewal:        a.budgetRenewal(),
		budgetPace:           a.budgetPace(),
		billsLargest:         strings.Contains(a.get("PriorityFlags"), "MAX_TRES"),
	}
}

func releaseOf(version string) int {
	year, rest, _ := strings.Cut(version, ".")
	month, _, _ := strings.Cut(rest, ".")
	return text.Int(year).Or(0)*100 + text.Int(month).Or(0)
}

func (a attributes) budgetRenewal() rules.Renewal {
	if a.budgetPace() != "" {
		return rules.WithTime
	}
	return rules.ByAnAdmin
}

// budgetPace reads "its use halves every 7d". It is empty where use neither decays nor is reset.
func (a attributes) budgetPace() string {
	var ways []string
	if halfLife := duration(a.get("PriorityDecayHalfLife")).Or(0); halfLife > 0 {
		ways = append(ways, "halves every "+model.Span(halfLife))
	}
	if period := a.get("PriorityUsageResetPeriod"); period != "" && !hasWord([]string{"NONE", "NOW"}, period) {
		ways = append(ways, "is reset "+strings.ToLower(period))
	}
	if len(ways) == 0 {
		return ""
	}
	return "its use " + strings.Join(ways, " and ")
}
