package slurm

import (
	"cmp"
	"io"
	"strconv"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

var (
	seffLine = lazy.Compile(`^[\s#]*((?:Array )?Job ID|Cluster|User/Group|State|Cores(?: per node)?|Nodes|` +
		`(?:CPU|Memory) (?:Utilized|Efficiency)|(?:Job )?Wall-clock time):\s+(\S.*?)\s*$`)
	seffRemark = lazy.Compile(`^\s*(WARNING: Efficiency statistics|Efficiency not available|The task which had)`)
	seffState  = lazy.Compile(`^([A-Z_]+)(?: \(exit code (\d+)\))?$`)
	seffSize   = lazy.Compile(`(?:^|% of )([\d.]+) ([KMGTP])B`)
	seffOfJob  = lazy.Compile(`^\S*seff\s+(\d+(?:_\d+)?)\s*(?:$|[|>])`)
)

// seffReport is the lines of one report of seff, and how many lines they take.
func seffReport(lines []string) (report attributes, taken int) {
	for at, more := 0, len(lines) > 0; more; at, more = pastGap(lines, taken) {
		parts := seffLine.FindStringSubmatch(lines[at])
		switch {
		case parts != nil && !report.has(parts[1]) && (taken == 0 || parts[1] != "Job ID"):
			report = append(report, model.Field{Name: parts[1], Value: text.Collapsed(parts[2])})
		case taken == 0 || !seffRemark.MatchString(lines[at]):
			return report, taken
		}
		taken = at + 1
	}
	return report, taken
}

// findSeff finds what seff says of a job, which many sites also put in Slurm's mail.
func findSeff(passage saved.Passage) (saved.Block, bool) {
	report, taken := seffReport(passage.Lines)
	state := seffState.FindStringSubmatch(report.get("State"))
	if state == nil || !knownState(state[1]) || state[2] == "" && !report.has("User/Group") {
		return saved.Block{}, false
	}
	block := saved.Block{Lines: taken, Name: "seff", Read: readSeff, Whole: "sacct -j ID"}
	if named := seffOfJob.FindStringSubmatch(passage.Command); named != nil && !report.has("Job ID") {
		block.Text = "Job ID: " + named[1] + "\n"
	}
	for _, field := range report {
		block.Text += field.Name + ": " + field.Value + "\n"
	}
	return block, true
}

func readSeff(r io.Reader, zone *time.Location, out *model.Listing) error {
	whole, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	report, _ := seffReport(strings.Split(string(whole), "\n"))
	state := seffState.FindStringSubmatch(report.get("State"))
	if state == nil {
		return out.Skip(string(whole))
	}
	rec := record{
		fieldID:      cmp.Or(report.get("Array Job ID"), report.get("Job ID")),
		fieldState:   state[1],
		fieldElapsed: cmp.Or(report.get("Job Wall-clock time"), report.get("Wall-clock time")),
		fieldCPUTime: report.get("CPU Utilized"),
		fieldMemory:  seffBytes(report.get("Memory Efficiency")),
		fieldCPUs:    report.get("Cores"),
		fieldNodes:   report.get("Nodes"),
	}
	if rec[fieldID] == "" || isRedacted(rec[fieldID]) {
		rec[fieldID] = model.UnknownID
	}
	if user, _, _ := strings.Cut(report.get("User/Group"), "/"); !isRedacted(user) {
		rec[fieldUser] = user
	}
	// It rounds the cores of a node down, so their sum is known only for one node.
	if nodes := text.Int(rec[fieldNodes]); nodes == model.Some(1) {
		rec[fieldCPUs] = report.get("Cores per node")
	}
	if hasEnded := state[2] != ""; hasEnded {
		rec[fieldExit] = state[2] + ":0"
		rec[fieldPeakMemory] = seffBytes(report.get("Memory Utilized"))
	}
	jobs := ledger{builder: newBuilder(zone), out: out}
	return jobs.add(&rec)
}

// seffBytes turns "7.70 GB" or "24.06% of 32.00 GB" into Slurm's usual form. Zero is what seff prints for unknown.
func seffBytes(value string) string {
	parts := seffSize.FindStringSubmatch(value)
	if parts == nil {
		return ""
	}
	if amount, _ := strconv.ParseFloat(parts[1], 64); amount == 0 {
		return ""
	}
	return parts[1] + parts[2]
}
