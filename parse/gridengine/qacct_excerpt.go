package gridengine

import (
	"time"

	"hpcq/parse/model"
)

// failureCodes has the values of "failed" by their words, which are all that a mail gives.
var failureCodes = map[string]int{
	"assumedly before job": 1, "before writing config": 3, "before writing pid": 4, "before prolog": 7, "in prolog": 8,
	"before pestart": 9, "in pestart": 10, "before job": 11, "before pestop": 12, "in pestop": 13, "before epilog": 14,
	"in epilog": 15, "through signal": 17, "shepherd returned error": 18, "before writing exit_status": 19,
	"found unexpected error file": 20, "in recognizing job": 21,

	"migrating":                       failedMigrating,
	"rescheduling":                    failedRescheduled,
	"opening input/output file":       failedOutputFile,
	"searching requested shell":       failedShell,
	"changing into working directory": failedWorkDir,
	"application error returned":      failedByExit100,
	"assumedly after job":             failedAfterStart,

	"qmaster enforced h_rt, h_cpu, or h_vmem limit": failedAtSomeLimit,
	"qmaster enforced h_rt limit":                   failedAtTime,
	"execd enforced h_rt limit":                     failedAtTime,
	"execd enforced h_vmem limit":                   failedAtMemory,
}

// failsBeforeRun reports whether a value of "failed" means that the job's script never began.
func failsBeforeRun(failed int) bool {
	const lastBeforeJob = 11
	return failed != notFailed && failed <= lastBeforeJob || failed >= failedOutputFile && failed <= failedWorkDir
}

// excerpt is some of the fields of a record.
type excerpt struct {
	record        accountingRecord
	fields        []model.Field
	submittedWith string
}

func (e *excerpt) set(name, value string) {
	if isSubmitCommand(name) {
		e.submittedWith = requestsIn(value)
		return
	}
	e.record[name] = value
	e.fields = append(e.fields, model.Field{Name: name, Value: value})
}

// job has an outcome only as far as the fields prove one.
func (e *excerpt) job(zone *time.Location) *model.Job {
	r := e.record
	job := new(r.facts(zone))
	if r["jobnumber"] == model.UnknownID || !setID(job, r["jobnumber"], r.known("taskid")) {
		setID(job, r["jobnumber"], "")
	}
	failed, exit := r.codes()
	neverBegan := r["start_time"] == "-/-" || !job.Started.Known() && failsBeforeRun(failed.Or(0))
	end := r.ending(job, !neverBegan, e.submittedWith)
	// A job that never began has exit status 0 too.
	if end.failed != notFailed || end.exit != 0 || failed.Known() && exit.Known() {
		end.setOutcome()
	} else {
		meaning{model.Unknown, model.NoCause, "has ended; these lines do not say how"}.apply(job)
	}
	if !exit.Known() {
		job.ExitCode = model.Opt[int]{}
	}
	if !job.CPUs.Known() {
		job.Memory = model.Opt[model.Bytes]{} // it is asked for by the slot
		job.MemoryIsVirtual = false
	}
	mayBeAtLimit := job.Why == killedByQdel.why && r["category"] == "" && r["deleted_by"] == ""
	if mayBeAtLimit {
		meaning{model.Failed, model.Signalled, "killed, as by qdel or at a limit on time or memory"}.apply(job)
	}
	return job
}
