// Package parse recognises saved scheduler output by its content, and hands it to the parser of its format.
package parse

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hpcq/parse/gridengine"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/parse/slurm"
)

type reader func(io.Reader, *time.Location, *model.Listing) error

// format is known by the text that it starts with, from the beginning of a line.
type format struct {
	start     string
	scheduler model.Scheduler
	read      reader
}

func zoneless(read func(io.Reader, *model.Listing) error) reader {
	return func(r io.Reader, _ *time.Location, out *model.Listing) error { return read(r, out) }
}

func withDetails(read func(io.Reader, pbs.Options, *model.Listing) error, details bool) reader {
	return func(r io.Reader, zone *time.Location, out *model.Listing) error {
		return read(r, pbs.Options{Zone: zone, Details: details}, out)
	}
}

func refuse(message string) reader {
	return func(io.Reader, *time.Location, *model.Listing) error { return errors.New(message) }
}

func qacct(r io.Reader, zone *time.Location, out *model.Listing) error {
	return gridengine.ReadAccounting(r, zone, true, out)
}

const prolog = `(?s:<\?xml[^>]*>\s*|<!--.*?-->\s*)*`

var formats = []format{
	{`JobId=\d`, model.Slurm, slurm.ReadJobDetails},
	{`NodeName=\S+ .*(Arch|CoresPerSocket|CPUAlloc)=`, model.Slurm, slurm.ReadNodeDetails},
	{`PartitionName=`, model.Slurm, refuse("this describes partitions, not jobs or nodes; save the output of sinfo instead")},
	{`CLUSTER: \S+\s`, model.Slurm, slurm.ReadTable},
	{`\{\s*"(meta|jobs"\s*:\s*\[|nodes"\s*:\s*\[|sinfo|errors|last_update)`, model.Slurm,
		refuse("hpcq does not read Slurm's --json, which changes between versions; save the output of squeue, sinfo or sacct -P instead")},

	{`job-ID\s+prior|queuename\s+qtype`, model.GridEngine, gridengine.ReadQueue},
	{`HOSTNAME\s+ARCH\s`, model.GridEngine, zoneless(gridengine.ReadHosts)},
	{prolog + `<job_info`, model.GridEngine, gridengine.ReadQueueXML},
	{prolog + `<(detailed_job_info|unknown_jobs)`, model.GridEngine, zoneless(gridengine.ReadDetailsXML)},
	{prolog + `<qhost`, model.GridEngine, zoneless(gridengine.ReadHostsXML)},
	{`qname\s+\S+\s+hostname\s`, model.GridEngine, qacct},
	{`(job_number|job_name|script_file|job_args|jid_\w+_list( \(req\))?|error reason\s+\d+|scheduling info):\s`, model.GridEngine, gridengine.ReadDetails},

	{`Job Id:\s+\d`, model.PBS, withDetails(pbs.ReadJobs, true)},
	{`Job ID\s+(Name|Username)\s`, model.PBS, withDetails(pbs.ReadTable, false)},
	{`\{\s*"(timestamp|pbs_version|pbs_server|Jobs|nodes)"`, model.PBS, withDetails(pbs.ReadJSON, true)},
	{prolog + `<Data>`, model.Torque, withDetails(pbs.ReadXML, true)},
	{`[\w.\[\]-]+\s*\n\s+(Mom|state|ntype) = `, model.PBS, pbs.ReadNodes},
}

// How far into the input a format must start. What is above it is a prompt, a banner or the text of a ticket.
const (
	usualPreamble = 2 << 10
	maxPreamble   = 256 << 10
)

var starts = sync.OnceValue(func() (compiled []*regexp.Regexp) {
	for _, f := range formats {
		compiled = append(compiled, regexp.MustCompile(`(?im)^[ \t]*(?:`+f.start+`)`))
	}
	return compiled
})

// Read reads saved output of any scheduler into out, and sets out.Scheduler. Times without a zone are taken to be in zone.
func Read(r io.Reader, zone *time.Location, out *model.Listing) error {
	input := bufio.NewReaderSize(transform.NewReader(r, transform.Chain(unicode.BOMOverride(transform.Nop), unpaste{})), maxPreamble)
	head, err := input.Peek(maxPreamble)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if bytes.Count(head, []byte("\r")) > 1 && !bytes.Contains(head, []byte("\n")) {
		return errors.New("its lines end in a carriage return alone; save it again with Unix or Windows line ends")
	}
	found, at := recognise(head[:bytes.LastIndexByte(head[:min(len(head), usualPreamble)], '\n')+1])
	if at < 0 {
		found, at = recognise(head)
	}
	if at < 0 {
		return unrecognised(head)
	}
	if _, err := input.Discard(at); err != nil {
		return err
	}
	out.Scheduler = found.scheduler
	return found.read(input, zone, out)
}

// recognise finds the format that starts first, and where. That is -1 if none does.
func recognise(head []byte) (found format, at int) {
	at = -1
	for i, f := range formats {
		match := starts()[i].FindIndex(head)
		if match != nil && (at < 0 || match[0] < at) {
			found, at = f, match[0]
		}
	}
	offset := 0
	for line := range bytes.Lines(head) {
		if at >= 0 && offset >= at {
			break
		}
		if header := strings.TrimRight(string(line), "\r\n"); !text.IsPrompt(header) && slurm.IsTableHeader(header) {
			return format{scheduler: model.Slurm, read: slurm.ReadTable}, offset
		}
		offset += len(line)
	}
	return found, at
}

var headless = regexp.MustCompile(`(?m)^[^{";\n]*\d[^{";\n]*(\b(PD|R|CG|qw|RUNNING|PENDING|COMPLETED|FAILED|CANCELLED|TIMEOUT)\b|\b(idle|alloc|mix)\b)`)

func unrecognised(head []byte) error {
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	switch {
	case len(first) == 0:
		return errors.New("it is empty; the command may have failed, or printed nothing because it has no jobs")
	case len(first) > maxPreamble/2:
		return errors.New("this is not scheduler output that hpcq reads: it starts with a line of over 128 KiB")
	case headless.Match(head):
		return errors.New("this looks like scheduler output without its header, so its columns cannot be told apart; " +
			"save it again with the header: squeue, sinfo or sacct -P without --noheader, or qstat")
	}
	return fmt.Errorf("this is not scheduler output that hpcq reads (it starts with %.60q); "+
		"save the output of squeue, sinfo, sacct, scontrol show job, qstat, qhost, qacct -j or pbsnodes -a", bytes.TrimSpace(first))
}
