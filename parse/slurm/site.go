package slurm

import (
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// Source is a command whose output a Site reads. Its times are epoch seconds.
type Source uint8

// The sources of a Site.
const (
	ConfigSource      Source = iota // scontrol show config
	PartitionSource                 // scontrol show partition
	NodeSource                      // scontrol --details show node
	ReservationSource               // scontrol show reservation
	LicenceSource                   // scontrol show licenses
	UsageSource                     // scontrol show assoc_mgr flags=users,assoc,qos
	QOSFlagSource                   // sacctmgr --parsable2 show qos, with QOSFormat
	QOSListSource                   // sacctmgr --parsable2 show assoc format=Account,User,Partition,QOS,DefaultQOS
	GroupSource                     // getent group
	sourceCount
)

// Site is a cluster's rules and nodes. Once its sources are read it is a rules.Book, in which any that was not is
// unseen. The zero Site has read nothing.
type Site struct {
	isSaved bool
	zone    *time.Location // of saved text
	read    [sourceCount]bool
	// failures says why a source was not read, where that is known.
	failures [sourceCount]string

	config       config
	partitions   []partition
	nodes        map[string]*node
	reservations []reservation
	licences     map[string]licence
	accounting   accounting
	qosTraits    map[string]qosTraits
	qosLists     map[associationKey]qosList
	members      map[string][]string // by group
	groupNames   map[string]string   // by number
	groupsOf     map[string][]string // by user; where it has one, the list is whole

	rosterLock sync.Mutex
	rosters    map[string]*roster // by partition; made when first needed
}

var _ rules.Book = (*Site)(nil)

// Read takes in the output of one source.
func (s *Site) Read(source Source, r io.Reader) error {
	readers := [sourceCount]func(io.Reader) error{
		ConfigSource:      s.readConfig,
		PartitionSource:   s.readPartitions,
		NodeSource:        s.readNodes,
		ReservationSource: s.readReservations,
		LicenceSource:     s.readLicences,
		UsageSource:       s.accounting.read,
		QOSFlagSource:     s.readQOSTraits,
		QOSListSource:     s.readQOSLists,
		GroupSource:       s.readGroups,
	}
	s.rosters = nil
	err := readers[source](r)
	s.read[source] = err == nil
	return err
}

// Failed notes why a source could not be read. What it gave before it failed is not relied on.
func (s *Site) Failed(source Source, why string) {
	s.read[source] = false
	s.failures[source] = why
}

// Needs reports whether a source has anything to add to those that come before it.
func (s *Site) Needs(source Source) bool {
	switch source {
	case UsageSource, QOSFlagSource:
		return s.config.hasDatabase || !s.read[ConfigSource]
	case QOSListSource:
		return s.read[QOSFlagSource]
	case GroupSource:
		return len(s.Groups()) > 0
	}
	return true
}

// Cluster is the cluster's name in the accounting database.
func (s *Site) Cluster() string { return s.config.cluster }

// HidesReservations implements rules.Secretive.
func (s *Site) HidesReservations() bool { return s.config.hidesReservations }

// Queues implements rules.Book. The default partition comes where Slurm lists it.
func (s *Site) Queues() []string {
	names := make([]string, len(s.partitions))
	for i, p := range s.partitions {
		names[i] = p.Name
	}
	return names
}

// unseen is something that a source would have shown.
func (s *Site) unseen(source Source, what string) rules.Unseen {
	commands := [sourceCount]string{
		ConfigSource:      "scontrol show config",
		PartitionSource:   "scontrol show partition",
		NodeSource:        "scontrol show node",
		ReservationSource: "scontrol show reservation",
		LicenceSource:     "scontrol show licenses",
		UsageSource:       "scontrol show assoc_mgr",
		QOSFlagSource:     "sacctmgr show qos",
		QOSListSource:     "sacctmgr show assoc",
		GroupSource:       "id",
	}
	if why := s.failures[source]; why != "" {
		what += " (" + why + ")"
	}
	return rules.Unseen{What: what, Ask: "run " + commands[source]}
}

// commaList splits "a,b", and takes Slurm's words for no value as an empty list.
func commaList(s string) []string {
	return strings.FieldsFunc(present(s), func(r rune) bool { return r == ',' })
}

// hasWord reports whether a list has a word, in any letter case.
func hasWord(words []string, word string) bool {
	return slices.ContainsFunc(words, func(candidate string) bool { return strings.EqualFold(candidate, word) })
}

// eitherOf reads "a, b or c".
func eitherOf(names []string) string {
	const most = 6
	if len(names) < 2 || len(names) > most {
		return model.Abridge(names, most)
	}
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}
