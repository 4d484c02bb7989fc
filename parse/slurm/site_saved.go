package slurm

import (
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
)

// sectionStarts tells where the output of each source begins, in a file that holds that of several commands.
var sectionStarts = map[Source]*lazy.Regexp{
	ConfigSource:      lazy.Compile(`^(Configuration data as of |AccountingStorageEnforce\s+= )`),
	PartitionSource:   lazy.Compile(`^PartitionName=`),
	NodeSource:        lazy.Compile(`^NodeName=\S+ .*(Arch|CoresPerSocket|CPUAlloc)=`),
	ReservationSource: lazy.Compile(`^(ReservationName=\S+ +StartTime=|No reservations in the system)`),
	LicenceSource:     lazy.Compile(`^(LicenseName=|No licenses configured)`),
	UsageSource:       lazy.Compile(`^Current Association Manager state`),
	QOSFlagSource:     lazy.Compile(`^Name\|(.*\|)?Flags(\||$)`),
	QOSListSource:     lazy.Compile(`^(Cluster\|)?Account\|User\|Partition\|(.*\|)?QOS(\||$)`),
}

// listingSection is the text of jobs, which is no source.
const listingSection = sourceCount

// Saved is a file with a site's rules beside its jobs or nodes.
type Saved struct {
	Site *Site
	// Jobs is all that is no source of the Site, and Nodes is that of scontrol show node. Either may be empty.
	Jobs, Nodes string
}

// HoldsRules reports whether saved text has partitions, and jobs or nodes to go with them.
func HoldsRules(saved string) bool {
	if !strings.Contains(saved, "PartitionName=") {
		return false
	}
	sections := sectionsOf(saved)
	isShown := strings.Contains(sections[PartitionSource], "TotalNodes=") ||
		strings.Contains(sections[PartitionSource], "AllowGroups=") // and not only slurm.conf's
	return isShown && sections[NodeSource]+sections[listingSection] != ""
}

// SplitSaved reads the rules out of saved text. Its times are in the zone.
func SplitSaved(saved string, zone *time.Location) Saved {
	sections := sectionsOf(saved)
	site := &Site{zone: zone, isSaved: true}
	for source := range sourceCount {
		if sections[source] == "" {
			continue
		}
		if err := site.Read(source, strings.NewReader(sections[source])); err != nil {
			site.Failed(source, err.Error())
		}
	}
	return Saved{Site: site, Jobs: sections[listingSection], Nodes: sections[NodeSource]}
}

// sectionsOf leaves out what stands above the first section, and between a prompt and the next.
func sectionsOf(saved string) (sections [sourceCount + 1]string) {
	var texts [sourceCount + 1]strings.Builder
	var current *strings.Builder
	for raw := range strings.Lines(saved) {
		line := strings.TrimRight(raw, "\r\n")
		if section, starts := sectionStartedBy(strings.TrimSpace(line)); starts {
			current = &texts[section]
		} else if text.IsPrompt(line) && !strings.Contains(line, " = ") {
			current = nil
		}
		if current != nil {
			current.WriteString(raw)
		}
	}
	for i := range texts {
		sections[i] = texts[i].String()
	}
	return sections
}

// StartsRules reports whether a line opens the output of a command that tells only of a site's rules.
func StartsRules(line, below string) bool {
	section, starts := sectionStartedBy(strings.TrimSpace(line))
	if starts && section == PartitionSource {
		return startsPartition(line, below)
	}
	return starts && section != NodeSource && section != listingSection
}

// ruleLine matches what such output holds: values, cells, indented lines, and a few headings.
var ruleLine = lazy.Compile(`^\s|^\s*\S*[=|]|^[\w/]+\s+=|^\w+ Records$|Configuration:$|^Slurmctld\(|^-[- ]+$`)

// GoesOnWithRules reports whether a line under one that StartsRules is more of that output, and not prose or a listing.
func GoesOnWithRules(line string) bool {
	_, startsOther := sectionStartedBy(strings.TrimSpace(line))
	return !startsOther && ruleLine.MatchString(line)
}

func sectionStartedBy(line string) (Source, bool) {
	for source, start := range sectionStarts {
		if start.MatchString(line) {
			return source, true
		}
	}
	return listingSection, text.HasPrefixFold(line, shownJobs.start) || IsTableHeader(line)
}
