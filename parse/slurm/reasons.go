package slurm

import (
	"maps"
	"regexp"
	"slices"
	"strings"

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

	"DependencyNeverSatisfied": {model.Errored, model.DeadDependency, "needs a job that did not end as required"},
	"PartitionTimeLimit":       {model.Errored, model.RequestLimit, "asks for more time than its queue allows"},
	"PartitionNodeLimit":       {model.Errored, model.RequestLimit, "asks for a number of nodes its queue cannot give"},
	"MaxMemPerLimit":           {model.Errored, model.RequestLimit, "asks for more memory per CPU or node than allowed"},
	"PartitionConfig":          {model.Errored, model.NeverFits, "asks for more than its queue has"},
	"BadConstraints":           {model.Errored, model.NeverFits, "no node has what it asks for"},
	"InvalidAccount":           {model.Errored, model.NotAllowed, "its account is not valid"},
	"InvalidQOS":               {model.Errored, model.NotAllowed, "its QOS is not valid"},
	"AccountNotAllowed":        {model.Errored, model.NotAllowed, "its account may not use this queue"},
	"QOSNotAllowed":            {model.Errored, model.NotAllowed, "its QOS may not use this queue"},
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

var limitReason = regexp.MustCompile(`^(QOS|Assoc)?(Grp|Max|Min)(\w+?)(RunMinutes|RunMins|Minutes)?(PerJob|PerNode|PerUser|PerAccount)?(?:Limit|NotSatisfied)?$`)

var limitedThings = map[string]string{
	"cpu": "CPUs", "gres": "GPUs", "mem": "memory", "memory": "memory", "node": "nodes", "wall": "time", "wallduration": "time",
	"jobs": "running jobs", "submitjob": "submitted jobs", "submitjobs": "submitted jobs", "license": "licences",
	"bb": "burst buffer space", "billing": "billing units", "energy": "energy", "unknown": "resources",
}

// explanation is the meaning of a reason, with the kind of limit that it names.
type explanation struct {
	meaning
	limit model.LimitKind
}

// readReason explains why a job waits. A reason that it does not know is shown as it is.
func readReason(reason string) explanation {
	code, _, _ := strings.Cut(reason, ",") // "ReqNodeNotAvail, UnavailableNodes:cn01"
	sentence := strings.ReplaceAll(reason, "_", " ")
	if m, ok := reasons[code]; ok {
		if strings.Contains(sentence, "Reserved for maintenance") {
			m.why = "would run into a maintenance window"
		}
		return explanation{meaning: m}
	}
	if m, ok := reasons[sentence]; ok {
		return explanation{meaning: m}
	}
	switch {
	case strings.HasPrefix(sentence, "Nodes required for job are DOWN"):
		return explanation{meaning: reasons["ReqNodeNotAvail"]}
	case strings.HasSuffix(sentence, "failed requeued held"):
		return explanation{meaning: meaning{model.Errored, model.LaunchFailed, "failed to launch, and was put on hold"}}
	}
	if parts := limitReason.FindStringSubmatch(reason); parts != nil {
		if thing, ok := limitedThings[strings.ToLower(parts[3])]; ok {
			limit := explanation{meaning: limitMeaning(parts[1], parts[2], thing, parts[4], parts[5])}
			if parts[2] != "Min" && parts[4] == "Minutes" && parts[5] == "" {
				limit.limit = model.BudgetLimit
			}
			return limit
		}
	}
	if whole := completed(sentence); whole != "" {
		return readReason(whole)
	}
	return explanation{meaning: meaning{model.Pending, model.NoCause, reason}}
}

// completed is the reason that a narrow column has cut short, if only one starts that way.
func completed(start string) string {
	candidates := slices.AppendSeq([]string{"Nodes required for job are DOWN", "launch failed requeued held"}, maps.Keys(reasons))
	if family, _, ok := strings.Cut(start, "Pe"); strings.HasSuffix(family, "WallDuration") {
		candidates = append(candidates, family+"PerJobLimit") // the only limit on it
	} else if ok && limitReason.MatchString(family) {
		candidates = append(candidates, family+"PerJobLimit", family+"PerUserLimit", family+"PerNodeLimit", family+"PerAccountLimit")
	}
	candidates = slices.DeleteFunc(candidates, func(whole string) bool { return whole == start || !strings.HasPrefix(whole, start) })
	if len(start) < 8 || len(candidates) != 1 {
		return ""
	}
	return candidates[0]
}

// limitMeaning explains a reason such as QOSMaxCpuPerJobLimit from its parts.
func limitMeaning(owner, bound, thing, minutes, per string) meaning {
	setter := "QOS"
	if owner == "Assoc" {
		setter = "account"
	}
	if minutes != "" {
		thing += " × time"
	}
	switch {
	case bound == "Min" && strings.HasSuffix(thing, "s"):
		return meaning{model.Errored, model.RequestLimit, "asks for too few " + thing}
	case bound == "Min":
		return meaning{model.Errored, model.RequestLimit, "asks for too little " + thing}
	case per == "PerJob":
		return meaning{model.Errored, model.RequestLimit, "asks for more " + thing + " than its " + setter + " allows"}
	case per == "PerNode":
		return meaning{model.Errored, model.RequestLimit, "asks for more " + thing + " per node than its " + setter + " allows"}
	case per == "PerUser":
		return meaning{model.Pending, model.UsageLimit, "at the limit on " + thing + " per user"}
	case per == "PerAccount":
		return meaning{model.Pending, model.UsageLimit, "at the limit on " + thing + " per account"}
	case minutes == "Minutes":
		return meaning{model.Pending, model.UsageLimit, "the " + setter + "'s budget of " + thing + " is used up"}
	}
	return meaning{model.Pending, model.UsageLimit, "at the " + setter + "'s limit on " + thing}
}
