package slurm

import (
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/internal/pick"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// What a cell must look like to be taken from among prose. Each is stricter than the column that it stands for.
var (
	isPastedID     = text.Matching(`\d+(\+\d*|_[\d\[\]%,:.+-]*)?(\.[\w+-]*)?\+?`)
	isPastedPeriod = text.Matching(`\d[\d:.+-]*|UNLIM\w*\+?|INVAL\w*|NOT_S\w*|Partition\S*|infinite|N/A`)
	isPastedMoment = text.Matching(`N/A|Unknown|None|(Ystday |Tomorr |(?-i:[A-Z][a-z]{2} ){1,2})?` +
		`\d[\w:./+-]*( [a-z]{3})?( \d[\d:]+)?`)
	isPastedHosts  = text.Matching(`[\w.,\[\]+-]*[\w\[\],+-]|None assigned|\(null\)|n/a`)
	isPastedSize   = text.Matching(`[\d.]+[KMGTP]?[nc?]?\+?`)
	isPastedCounts = text.Matching(`[\d.K]+([/:][\d.K+]*)+`)
	isAvailability = text.Matching(`up|down|drain|inact\w*|n/a`)
	stateShape     = lazy.Compile(`^[A-Z][A-Z_]*\+?( by?( \d*)?\+?)?$`)
)

// isHiddenID reports whether the sender has blacked out an id, or the end of it.
func isHiddenID(cell string) bool {
	return isRedacted(strings.TrimLeft(cell, "0123456789")) && !strings.Contains(cell, ".")
}

func isPastedNodeState(cell string) bool {
	return nodeState(cell) != model.NodeUnknown || strings.HasPrefix(strings.ToLower(cell), "unk")
}

func isPastedHostsOrReason(cell string) bool { return cell[0] == '(' || isPastedHosts(cell) }

// telling is the strict test of a column whose cells no sentence passes by chance. It is nil for any other.
func telling(name string, ofJobs bool) func(string) bool {
	if !ofJobs {
		return tellingOfNodes(name)
	}
	h, _ := headingOf(name)
	switch h.field {
	case fieldID:
		return func(cell string) bool { return isPastedID(cell) || isHiddenID(cell) }
	case fieldState:
		return stateShape.MatchString
	case fieldSubmit, fieldStart, fieldEnd:
		return isPastedMoment
	case fieldElapsed, fieldLimit, fieldCPUTime:
		return isPastedPeriod
	case fieldMemory, fieldPeakMemory, fieldMeanPeak:
		return isPastedSize
	case fieldCPUs, fieldNodes, fieldExit, fieldPriority, fieldElapsedSeconds:
		return h.column.Valid
	}
	return nil
}

func tellingOfNodes(name string) func(string) bool {
	switch name {
	case "STATE":
		return isPastedNodeState
	case "AVAIL":
		return isAvailability
	case "TIMELIMIT":
		return isPastedPeriod
	case "TIMESTAMP":
		return isPastedMoment
	case "CPUS(A/I/O/T)", "NODES(A/I/O/T)", "NODES(A/I)", "S:C:T":
		return isPastedCounts
	case "NODES", "CPUS", "MEMORY", "ALLOCMEM", "TMP_DISK", "WEIGHT":
		return number.Valid
	}
	return nil
}

// pastedTable splits the rows of a table that stands among prose, and whose spacing may not have survived.
type pastedTable struct {
	*text.Table
	plain             *text.Table // as ReadTable has it
	ofJobs, fromSacct bool
	isTelling         []bool
	// shapes has the columns of each kind of row. sacct leaves some blank for a job, and others for a step.
	shapes [][]text.Column
}

func newPastedTable(header, ruler string) *pastedTable {
	t := &pastedTable{Table: text.NewTable(header, ruler)}
	t.CutsCells = true
	t.ofJobs = listsJobs(t.Names)
	t.fromSacct = isFromSacct(t.Names)
	if t.ofJobs {
		describeJobColumns(t.Table)
	} else {
		describeNodeColumns(t.Table)
	}
	t.plain = new(*t.Table)
	t.plain.Columns = slices.Clone(t.Columns)
	t.isTelling = make([]bool, len(t.Names))
	for i, name := range t.Names {
		valid := telling(name, t.ofJobs)
		t.isTelling[i] = valid != nil
		switch {
		case valid != nil:
			t.Columns[i].Valid = valid
		case name == "NODELIST(REASON)":
			t.Columns[i].Valid = isPastedHostsOrReason
		case name == "NODELIST" || name == "HOSTNAMES":
			t.Columns[i].Valid = isPastedHosts
		}
	}
	t.shapes = [][]text.Column{t.Columns}
	if t.fromSacct {
		t.shapes = [][]text.Column{t.sacctColumns(false), t.sacctColumns(true)}
	}
	return t
}

var alwaysBlank = text.Column{Optional: true, Valid: func(string) bool { return false }}

func (t *pastedTable) sacctColumns(ofStep bool) []text.Column {
	columns := slices.Clone(t.Columns)
	for i, name := range t.Names {
		h, known := headingOf(name)
		isOfJobsOnly := slices.Contains(ofJobsOnly, h.field) || h.field == fieldRequestedTRES || h.field == fieldWorkDir
		switch {
		case ofStep && isOfJobsOnly, !ofStep && ofStepsOnly.MatchString(name):
			columns[i] = alwaysBlank
		case h.field == fieldID:
			columns[i].Valid = func(id string) bool {
				return isPastedID(id) && (isStepID(id) == ofStep || isCutID(id)) || isHiddenID(id) && !ofStep
			}
		case isOfJobsOnly && h.field != fieldQOS:
			columns[i].Optional = h.field == fieldRequestedTRES
		case h.field == fieldMemory:
			columns[i].Likely = func(cell string) bool { return !ofStep && !text.Digits(cell) }
		case !known:
			columns[i].Free = false
		}
	}
	return columns
}

// pastedRow is a line that has the cells of a row.
type pastedRow struct {
	text.Reading
	isInPlace bool
}

// row is false for a line that is no whole row. That of a table with a separator is always in place.
func (t *pastedTable) row(line string) (pastedRow, bool) {
	if t.Separator() != "" {
		cells := t.Cells(line)
		return pastedRow{text.Reading{Cells: cells}, true}, cells != nil
	}
	if t.fromSacct && !strings.Contains(line, "  ") {
		line = strings.TrimRight(line, " ") // sacct ends each row with a space, which marks no blank cell
	}
	if cells := t.CellsInPlace(line); cells != nil && t.isWhole(cells) && t.isBelievable(line, cells, true) {
		return pastedRow{text.Reading{Cells: cells}, true}, true
	}
	return t.rowOutOfPlace(line)
}

// isPlain reports whether ReadTable would split the line as it has been split here.
func (t *pastedTable) isPlain(line string, row pastedRow) bool {
	return t.Separator() != "" || slices.Equal(t.plain.Cells(line), row.Cells)
}

func (t *pastedTable) rowOutOfPlace(line string) (best pastedRow, found bool) {
	for _, columns := range t.shapes {
		reading, ok := text.CellsOutOfPlace(line, columns)
		if ok && (!found || reading.Cost < best.Cost) {
			best, found = pastedRow{Reading: reading}, true
		}
	}
	return best, found && !t.lacksState(best.Cells) && t.isBelievable(line, best.Cells, false)
}

// lacksState tells an address from a row: it may start with a number too.
func (t *pastedTable) lacksState(cells []string) bool {
	at := slices.IndexFunc(t.Names, func(name string) bool { return name == "ST" || name == "STATE" })
	return at >= 0 && cells[at] == ""
}

// isWhole reports whether the row has each of the cells that no row is without.
func (t *pastedTable) isWhole(cells []string) bool {
	for i, cell := range cells {
		if cell == "" && t.isTelling[i] && !t.Columns[i].Optional {
			return false
		}
	}
	return true
}

// lacksEnd reports whether the last cell is blank though it seldom is, or is a reason that has not ended.
func (t *pastedTable) lacksEnd(cells []string) bool {
	last := len(cells) - 1
	isOpen := strings.HasPrefix(cells[last], "(") && hasOpenBracket(cells[last])
	return isOpen || cells[last] == "" && !t.Columns[last].Optional
}

// isBelievable tells a row from a sentence that happens to fit the columns.
func (t *pastedTable) isBelievable(line string, cells []string, isInPlace bool) bool {
	proofs := 0
	for i, cell := range cells {
		isJobState := t.ofJobs && t.isTelling[i] && t.Columns[i].Likely != nil
		namesHosts := t.Names[i] == "NODELIST" || t.Names[i] == "HOSTNAMES"
		switch {
		case isJobState && readState(cell) != meaning{}:
			proofs += 2
		case !isJobState && cell != "" && (t.isTelling[i] || namesHosts && hasDigit(cell)):
			proofs++
		}
	}
	isPadded := isInPlace && strings.Contains(strings.TrimSpace(line), "  ")
	return proofs > pick.If(t.ofJobs, 2, 1) || isPadded || proofs > 0 && !text.ReadsAsProse(line)
}
