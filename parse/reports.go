package parse

import (
	"bytes"
	"io"
	"slices"

	"hpcq/internal/ticket"
	"hpcq/parse/internal/message"
	"hpcq/parse/model"
)

const reportName = "an hpcq report"

// readWithReports takes hpcq's own reports out of the head of a message first, so that no log in them is taken for a
// scheduler's output. It fails if all of them are damaged, since what is left would then give some other verdict.
func readWithReports(input io.Reader, head []byte, options message.Options) (Message, error) {
	reports := ticket.Find(string(head))
	if len(reports) == 0 {
		return message.Read(input, options)
	}
	if !slices.ContainsFunc(reports, func(report ticket.Found) bool { return report.Err == nil }) {
		return Message{}, reports[0].Err
	}
	if _, err := io.CopyN(io.Discard, input, int64(len(head))); err != nil {
		return Message{}, err
	}
	found, err := message.Read(io.MultiReader(blankedOut(head, reports), input), options)
	for _, report := range reports {
		found.Parts = append(found.Parts, partOf(report, options.Cluster))
	}
	slices.SortStableFunc(found.Parts, func(a, b message.Part) int { return a.First - b.First })
	return found, err
}

// blankedOut keeps the numbers of the other lines.
func blankedOut(head []byte, reports []ticket.Found) io.Reader {
	lines := bytes.SplitAfter(head, []byte("\n"))
	for _, report := range reports {
		for i := report.First - 1; i < report.Last; i++ {
			lines[i] = []byte("\n")
		}
	}
	return bytes.NewReader(bytes.Join(lines, nil))
}

func partOf(found ticket.Found, cluster string) message.Part {
	part := message.Part{Name: reportName, Listing: &model.Listing{Cluster: cluster}}
	part.First, part.Last = found.First, found.Last
	if found.Err != nil {
		part.Doubt = found.Err.Error()
		return part
	}
	job := *found.Report.Diagnosis.Job
	part.Listing.Scheduler = job.Scheduler
	part.Err = part.Listing.AddDetail(model.Detail{Job: &job, Fields: found.Report.Records, Report: found.Report})
	return part
}
