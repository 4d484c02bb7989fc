package slurm

import (
	"maps"
	"slices"
)

// sbatchOption is how sbatch takes an option, and what hpcq does with it.
type sbatchOption struct {
	letter byte
	value  valueRule
	role   optionRole
	// carries says that it holds for the later components of a heterogeneous job too.
	carries bool
	// variable, if it is set in the environment, wins over the script.
	variable string
}

type valueRule uint8

const (
	takesValue valueRule = iota
	takesNone
	mayTakeValue // only in the same word
)

type optionRole uint8

const (
	tried    optionRole = iota // it is judged, or has no bearing on the start; sbatch --test-only checks it
	harmless                   // it has no bearing on the start, and is kept out of the trial
	unjudged                   // it could keep the job from starting
	untried                    // it is unjudged, and a trial would read a file or go elsewhere
)

// longOptions has those of every version since 20.11.
var longOptions = map[string]sbatchOption{
	"account":              {letter: 'A', carries: true, variable: "SBATCH_ACCOUNT"},
	"acctg-freq":           {carries: true},
	"array":                {letter: 'a', carries: true, variable: "SBATCH_ARRAY_INX"},
	"batch":                {role: unjudged, variable: "SBATCH_BATCH"},
	"bb":                   {role: untried, variable: "SBATCH_BURST_BUFFER"},
	"bbf":                  {role: untried},
	"begin":                {letter: 'b', carries: true},
	"chdir":                {letter: 'D', role: harmless, carries: true},
	"cluster":              {role: untried},
	"cluster-constraint":   {role: untried, variable: "SBATCH_CLUSTER_CONSTRAINT"},
	"clusters":             {letter: 'M', role: untried, variable: "SBATCH_CLUSTERS"},
	"comment":              {carries: true},
	"consolidate-segments": {value: takesNone, role: unjudged},
	"constraint":           {letter: 'C', variable: "SBATCH_CONSTRAINT"},
	"container":            {role: harmless},
	"container-id":         {role: harmless},
	"context":              {role: harmless},
	"contiguous":           {value: takesNone},
	"core-spec":            {letter: 'S', variable: "SBATCH_CORE_SPEC"},
	"cores-per-socket":     {},
	"cpu-freq":             {},
	"cpus-per-gpu":         {variable: "SBATCH_CPUS_PER_GPU"},
	"cpus-per-task":        {letter: 'c'},
	"deadline":             {carries: true},
	"delay-boot":           {carries: true},
	"dependency":           {letter: 'd', carries: true},
	"distribution":         {letter: 'm'},
	"error":                {letter: 'e', role: harmless, variable: "SBATCH_ERROR"},
	"exclude":              {letter: 'x', carries: true},
	"exclusive":            {value: mayTakeValue, variable: "SBATCH_EXCLUSIVE"},
	"export":               {role: harmless},
	"export-file":          {role: harmless},
	"external":             {value: takesNone, role: untried},
	"extra":                {role: unjudged, carries: true},
	"extra-node-info":      {letter: 'B'},
	"get-user-env":         {value: mayTakeValue, role: harmless},
	"gid":                  {role: untried},
	"gpu-bind":             {},
	"gpu-freq":             {},
	"gpus":                 {letter: 'G', variable: "SBATCH_GPUS"},
	"gpus-per-node":        {variable: "SBATCH_GPUS_PER_NODE"},
	"gpus-per-socket":      {variable: "SBATCH_GPUS_PER_SOCKET"},
	"gpus-per-task":        {variable: "SBATCH_GPUS_PER_TASK"},
	"gres":                 {variable: "SBATCH_GRES"},
	"gres-flags":           {role: unjudged, variable: "SBATCH_GRES_FLAGS"},
	"help":                 {letter: 'h', value: takesNone, role: untried},
	"hint":                 {variable: "SBATCH_HINT"},
	"hold":                 {letter: 'H', value: takesNone, role: harmless},
	"ignore-pbs":           {value: takesNone, role: harmless},
	"input":                {letter: 'i', role: harmless, variable: "SBATCH_INPUT"},
	"job-name":             {letter: 'J', carries: true, variable: "SBATCH_JOB_NAME"},
	"kill-on-invalid-dep":  {carries: true},
	"licenses":             {letter: 'L'},
	"mail-type":            {},
	"mail-user":            {},
	"mcs-label":            {role: unjudged, carries: true},
	"mem":                  {carries: true, variable: "SBATCH_MEM_PER_NODE"},
	"mem-bind":             {},
	"mem-per-cpu":          {variable: "SBATCH_MEM_PER_CPU"},
	"mem-per-gpu":          {variable: "SBATCH_MEM_PER_GPU"},
	"mem-update":           {},
	"mincpus":              {},
	"network":              {role: unjudged, variable: "SBATCH_NETWORK"},
	"nice":                 {value: mayTakeValue, carries: true},
	"no-kill":              {letter: 'k', value: mayTakeValue, carries: true},
	"no-requeue":           {value: takesNone, carries: true},
	"nodefile":             {letter: 'F', role: untried},
	"nodelist":             {letter: 'w'},
	"nodes":                {letter: 'N'},
	"ntasks":               {letter: 'n'},
	"ntasks-per-core":      {},
	"ntasks-per-gpu":       {role: unjudged},
	"ntasks-per-node":      {},
	"ntasks-per-socket":    {},
	"ntasks-per-tres":      {role: unjudged},
	"oom-kill-step":        {value: mayTakeValue, carries: true},
	"open-mode":            {carries: true},
	"output":               {letter: 'o', role: harmless, variable: "SBATCH_OUTPUT"},
	"overcommit":           {letter: 'O', value: takesNone, variable: "SBATCH_OVERCOMMIT"},
	"oversubscribe":        {letter: 's', value: takesNone},
	"parsable":             {value: takesNone, role: harmless},
	"partition":            {letter: 'p', variable: "SBATCH_PARTITION"},
	"power":                {},
	"prefer":               {carries: true},
	"priority":             {role: unjudged, carries: true},
	"profile":              {carries: true},
	"propagate":            {value: mayTakeValue, role: harmless},
	"qos":                  {letter: 'q', carries: true, variable: "SBATCH_QOS"},
	"quiet":                {letter: 'Q', value: takesNone, role: harmless},
	"reboot":               {value: takesNone, role: unjudged, carries: true},
	"requeue":              {value: mayTakeValue, carries: true},
	"reservation":          {carries: true, variable: "SBATCH_RESERVATION"},
	"resources":            {role: unjudged},
	"resv-ports":           {value: mayTakeValue, role: unjudged},
	"runtime":              {role: harmless},
	"segment":              {role: unjudged},
	"signal":               {carries: true},
	"sockets-per-node":     {},
	"spread-job":           {value: takesNone},
	"spread-segments":      {value: takesNone, role: unjudged},
	"stepmgr":              {value: takesNone, carries: true},
	"switches":             {},
	"tasks-per-node":       {},
	"test-only":            {value: takesNone, role: untried},
	"thread-spec":          {role: unjudged, variable: "SBATCH_THREAD_SPEC"},
	"threads-per-core":     {variable: "SBATCH_THREADS_PER_CORE"},
	"time":                 {letter: 't', carries: true, variable: "SBATCH_TIMELIMIT"},
	"time-min":             {carries: true},
	"tmp":                  {},
	"tres-bind":            {},
	"tres-per-task":        {variable: "SBATCH_TRES_PER_TASK"},
	"uid":                  {role: untried},
	"usage":                {value: takesNone, role: untried},
	"use-min-nodes":        {value: takesNone},
	"verbose":              {letter: 'v', value: takesNone, role: harmless},
	"version":              {letter: 'V', value: takesNone, role: untried},
	"wait":                 {letter: 'W', value: takesNone, role: harmless},
	"wait-all-nodes":       {carries: true},
	"wckey":                {carries: true, variable: "SBATCH_WCKEY"},
	"wrap":                 {role: harmless},
}

var longNames = slices.Sorted(maps.Keys(longOptions))

func nameOfLetter(letter byte) (name string, known bool) {
	at := slices.IndexFunc(longNames, func(name string) bool { return longOptions[name].letter == letter })
	if at < 0 || letter == 0 {
		return "", false
	}
	return longNames[at], true
}

// optionWord is an option and its value as one argument.
func optionWord(name, value string) string {
	known, isKnown := longOptions[name]
	needsValue := isKnown && known.value == takesValue
	if known.value == takesNone || value == "" && !needsValue {
		return "--" + name
	}
	return "--" + name + "=" + value
}

// otherNames maps an option's second name to its first.
var otherNames = map[string]string{"tasks-per-node": "ntasks-per-node", "cluster": "clusters"}

// ScriptVariables names those that sbatch reads, and that bear on a job's start.
func ScriptVariables() []string {
	var names []string
	for _, name := range longNames {
		if variable := longOptions[name].variable; variable != "" {
			names = append(names, variable)
		}
	}
	return names
}
