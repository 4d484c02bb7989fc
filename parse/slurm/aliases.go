package slurm

import (
	"cmp"
	"io"

	"hpcq/parse/model"
)

// QueueAliasFormat is the argument of squeue -O whose output ReadQueueAliases reads.
func (s Separator) QueueAliasFormat() string { return s.format([]string{"JobID", "JobArrayID"}) }

// AccountingAliasFormat is the argument of sacct -o whose output ReadAccountingAliases reads.
const AccountingAliasFormat = "JobIDRaw,JobID"

// ReadQueueAliases gives tasks and components, with only their ids filled in, by their raw numbers ($SLURM_JOB_ID).
func ReadQueueAliases(r io.Reader, sep Separator) (map[string]*model.Job, error) {
	return readAliases(r, sep, recordEnd+"\n")
}

// ReadAccountingAliases is ReadQueueAliases for the output of sacct --parsable --delimiter.
func ReadAccountingAliases(r io.Reader, sep Separator) (map[string]*model.Job, error) {
	return readAliases(r, sep, "\n")
}

func readAliases(r io.Reader, sep Separator, end string) (map[string]*model.Job, error) {
	parts := map[string]*model.Job{}
	var damage model.Listing
	rows := delimited{sep: sep, end: end, width: 2, asText: copied}
	err := rows.read(r, &damage, func(cells []string) error {
		raw, part := cells[0], &model.Job{}
		isOnePart := SplitID(cells[1], part) && (part.Shape == model.Task || part.Shape == model.Component)
		// The last task, and the first component, keep the number of the whole, which goes on meaning the whole.
		if isOnePart && raw != part.Base {
			parts[raw] = part
		}
		return nil
	})
	return parts, cmp.Or(err, damage.Incomplete())
}
