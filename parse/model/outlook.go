package model

// Outlook says whether a waiting job will start. The zero Outlook is that of a job which is not waiting.
type Outlook string

// The outlooks of a waiting job.
const (
	Starts         Outlook = "starts" // by itself
	Stuck          Outlook = "stuck"  // until someone acts
	UnknownOutlook Outlook = "unknown"
)
