package gridengine

import (
	"io"
	"time"

	"hpcq/parse/internal/saved"
	"hpcq/parse/model"
)

// SavedFormats declares the saved output of Grid Engine that package parse recognises.
func SavedFormats() []saved.Format {
	// Users paste the end of qstat -j as often as the whole.
	const detailStart = `(job_number|job_name|script_file|job_args|jid_\w+_list( \(req\))?|` +
		`(error[ _]reason|job_state)\s+\d+|scheduling info):\s`
	return []saved.Format{
		{Scheduler: model.GridEngine, Start: `job-ID\s+prior|queuename\s+qtype`, Read: ReadQueue},
		{Scheduler: model.GridEngine, Start: `HOSTNAME\s+ARCH\s`, Read: readHosts},
		{Scheduler: model.GridEngine, Start: saved.XMLProlog + `<job_info`, Read: ReadQueueXML},
		{
			Scheduler: model.GridEngine,
			Start:     saved.XMLProlog + `<(detailed_job_info|unknown_jobs)`,
			Read:      saved.Zoneless(ReadDetailsXML),
		},
		{Scheduler: model.GridEngine, Start: saved.XMLProlog + `<qhost`, Read: saved.Zoneless(ReadHostsXML)},
		{Scheduler: model.GridEngine, Start: `qname\s+\S+\s+hostname\s`, Read: readAccountingDetails},
		{Scheduler: model.GridEngine, Start: detailStart, Read: ReadDetails},
	}
}

func readAccountingDetails(r io.Reader, zone *time.Location, out *model.Listing) error {
	return ReadAccounting(r, zone, true, out)
}
