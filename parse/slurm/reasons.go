package slurm

import (
	"maps"
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/model"
)

// reasons holds the codes that belong to no family of limits.
var reasons = map[string]meaning{
	"Priority":          {model.Pending, model.OthersAhead, "other jobs are ahead of it"},
	"Resources":         {model.Pending, model.NoRoom, "waits for free resources"},
	"Constraints":       {model.Pending, model.NoRoom, "waits for nodes with the features it asks for"},
	"Licenses":          {model.Pending, model.NoCause, "waits for a software licence"},
	"Reservation":       {model.Pending, model.NoCause, "waits for its reservation"},
	"BeginTime":         {model.Pending, model.StartsLater, "set to start later"},
	"Dependency":        {model.Pending, model.WaitsForJob, "waits for another job"},
	"JobArrayTaskLimit": {model.Pending, model.Throttled, "runs only a few tasks at a time"},
	"ReqNodeNotAvail":   {model.Pending, model.NodesDown, "the nodes it needs are down or reserved"},
	"NodeDown":          {model.Pending, model.NodesDown, "a node it needs is down"},
	"FrontEndDown":      {model.Pending, model.NodesDown, "no front-end node is up"},
	"PartitionDown":     {model.Pending, model.QueueStopped, "its queue is down"},
	"PartitionInactive": {model.Pending, model.QueueStopped, "its queue is switched off"},

	"Prolog":               {model.Pending, model.NoCause, "the site's set-up script is running"},
	"Cleaning":             {model.Pending, model.NoCause, "its last run is being cleaned up"},
	"SchedDefer":           {model.Pending, model.NoCause, "waits for the next scheduling cycle"},
	"FedJobLock":           {model.Pending, model.NoCause, "waits for the federation's clusters to agree"},
	"SystemFailure":        {model.Pending, model.NoCause, "Slurm, the network or a file system failed"},
	"BurstBufferResources": {model.Pending, model.NoCause, "waits for burst buffer space"},
	"BurstBufferStageIn":   {model.Pending, model.NoCause, "its files are being copied to the burst buffer"},
	"MaxPoweredUpNodes":    {model.Pending, model.NoCause, "the site may not power up more nodes"},
	"MpiPortsBusy":         {model.Pending, model.NoCause, "waits for free MPI ports"},
	"NvidiaImexChannels":   {model.Pending, model.NoCause, "waits for a free NVIDIA IMEX channel"},
	"PowerNotAvail":        {model.Pending, model.NoCause, "waits for room under the site's power cap"},
	"PowerReserved":        {model.Pending, model.NoCause, "the power it needs is reserved"},

	"AccountingPolicy":         {model.Pending, model.UsageLimit, "an accounting limit is reached"},
	"AssociationJobLimit":      {model.Pending, model.UsageLimit, "at the account's limit on jobs"},
	"AssociationResourceLimit": {model.Pending, model.UsageLimit, "at one of the account's limits"},
	"AssociationTimeLimit":     {model.Pending, model.UsageLimit, "at the account's limit on time"},
	"QOSJobLimit":              {model.Pending, model.UsageLimit, "at the QOS's limit on jobs"},
	"QOSResourceLimit":         {model.Pending, model.UsageLimit, "at one of the QOS's limits"},
	"QOSTimeLimit":             {model.Pending, model.UsageLimit, "at the QOS's limit on time"},
	"QOSUsageThreshold":        {model.Pending, model.UsageLimit, "its fair share is below what the QOS requires"},

	"JobHeldUser":                {model.Held, model.UserHold, "held by its owner"},
	"JobHeldAdmin":               {model.Held, model.AdminHold, "held by an admin"},
	"job requeued in held state": {model.Held, model.UserHold, "requeued with a hold"},

	"MaxMemPerLimit": {model.Errored, model.RequestLimit, "asks for more memory per CPU or node than allowed"},

	"DependencyNeverSatisfied": {model.Errored, model.DeadDependency, "needs a job that did not end as required"},
	"PartitionTimeLimit":       {model.Errored, model.RequestLimit, model.TooLongForQueue},
	"PartitionNodeLimit":       {model.Errored, model.RequestLimit, "asks for a number of nodes its queue cannot give"},
	"PartitionConfig":          {model.Errored, model.NeverFits, "its queue cannot run it as it is"},
	"BadConstraints":           {model.Errored, model.NeverFits, "no node has what it asks for"},
	"InvalidAccount":           {model.Errored, model.NotAllowed, "its account is not valid"},
	"InvalidQOS":               {model.Errored, model.NotAllowed, "its QOS is not valid"},
	"AccountNotAllowed":        {model.Errored, model.NotAllowed, "its account may not use this queue"},
	"QOSNotAllowed":            {model.Errored, model.NotAllowed, "its QOS may not use this queue"},
	"GroupNotAllowed":          {model.Errored, model.NotAllowed, "its owner's groups may not use this queue"},
	"ReservationDeleted":       {model.Errored, model.NotAllowed, "its reservation was deleted"},
	"ReservationInvalid":       {model.Errored, model.NotAllowed, "its reservation is not valid"},
	"DeadLine":                 {model.Errored, model.NoCause, "cannot meet its deadline"},
	"BurstBufferOperation":     {model.Errored, model.NoCause, "a burst buffer operation failed"},
	"JobHoldMaxRequeue":        {model.Errored, model.LaunchFailed, "held after being requeued too often"},

	// These explain an end. A job that was requeued may still show one while it waits.
	"JobLaunchFailure": {model.Pending, model.LaunchFailed, "could not be launched"},
	"NonZeroExitCode":  {model.Pending, model.BadExit, "exited with an error"},
	"RaisedSignal":     {model.Pending, model.Signalled, "was ended by a signal"},
	"TimeLimit":        {model.Pending, model.OutOfTime, "ran out of time"},
	"OutOfMemory":      {model.Pending, model.OutOfMemory, "ran out of memory"},
	"InactiveLimit":    {model.Pending, model.NoCause, "was idle for too long"},
}

// Two reasons that are sentences, and go on in more than one way.
const (
	nodesDownSentence    = "Nodes required for job are DOWN"
	launchFailedSentence = "launch failed requeued held"
)

// explanation is the meaning of a reason, with the kind of limit that it names.
type explanation struct {
	meaning
	limit model.LimitKind
}

// explain sets why the job is in its state, and leaves the state as it is.
func (e explanation) explain(job *model.Job) {
	job.Cause = e.cause
	job.Why = e.why
	job.LimitKind = e.limit
}

// readReason explains why a job waits. A reason that it does not know is shown as it is.
func readReason(reason string) explanation {
	if found, known := lookUpReason(reason); known {
		return found
	}
	return explanation{meaning: meaning{model.Pending, model.UnknownReason, reason}}
}

func lookUpReason(reason string) (explanation, bool) {
	if m, ok := listedReason(reason); ok {
		return explanation{meaning: m}, true
	}
	if limit, ok := splitLimitReason(reason); ok {
		return explanation{limit.meaning(), limit.kind()}, true
	}
	if whole := uncutReason(spaced(reason)); whole != "" {
		return lookUpReason(whole)
	}
	return explanation{}, false
}

// spaced undoes the underscores that scontrol puts in a reason that is a sentence.
func spaced(reason string) string { return strings.ReplaceAll(reason, "_", " ") }

func listedReason(reason string) (meaning, bool) {
	code, _, _ := strings.Cut(reason, ",") // "ReqNodeNotAvail, UnavailableNodes:cn01"
	sentence := spaced(reason)
	if m, ok := reasons[code]; ok {
		if strings.Contains(sentence, "Reserved for maintenance") {
			m.why = "would run into a maintenance window"
		}
		return m, true
	}
	switch {
	case strings.HasPrefix(sentence, nodesDownSentence):
		return reasons["ReqNodeNotAvail"], true
	case strings.HasSuffix(sentence, "failed requeued held"):
		return meaning{model.Errored, model.LaunchFailed, "failed to launch, and was put on hold"}, true
	}
	for _, known := range sentences {
		if known.pattern.MatchString(sentence) {
			return reasons[known.code], true
		}
	}
	m, ok := reasons[sentence]
	return m, ok
}

// sentences are what Slurm puts in place of some codes.
var sentences = []struct {
	pattern *lazy.Regexp
	code    string
}{
	{lazy.Compile(`^Job's QOS not (permitted|known)`), "QOSNotAllowed"},
	{lazy.Compile(`^Job's account not (permitted|known)`), "AccountNotAllowed"},
	{lazy.Compile(`^uid \d+ not in group permitted`), "GroupNotAllowed"},
	{lazy.Compile(`^Reservation .* was deleted`), "ReservationDeleted"},
	{lazy.Compile(`^Reservation .* is invalid`), "ReservationInvalid"},
	{lazy.Compile(`^launch failure limit exceeded`), "JobHoldMaxRequeue"},
	{lazy.Compile(`^job requeued in special exit state`), "job requeued in held state"},
}

// uncutReason is the reason that a narrow column has cut short, if only one starts that way.
func uncutReason(start string) string {
	const shortestTelling = 8
	if len(start) < shortestTelling {
		return ""
	}
	candidates := append(limitReasonsFrom(start), nodesDownSentence, launchFailedSentence)
	candidates = slices.AppendSeq(candidates, maps.Keys(reasons))
	candidates = slices.DeleteFunc(candidates, func(whole string) bool {
		return whole == start || !strings.HasPrefix(whole, start)
	})
	if len(candidates) != 1 {
		return ""
	}
	return candidates[0]
}
