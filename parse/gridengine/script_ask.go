package gridengine

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/parse/script"
)

// rewriting are the options by which a job may come to ask for something else.
var rewriting = []string{"-@", "-jsv", "-jc", "-adds", "-mods", "-clearp", "-clears"}

func (r *scriptReader) part() script.Part {
	requests := map[string]string{}
	for _, resource := range r.resources {
		r.checkResource(resource)
		requests[resource.Name] = resource.Value
	}
	environment, slots, _ := strings.Cut(r.options["-pe"].Value, " ")
	if r.Wish.CPUs > 0 {
		slots = strconv.Itoa(r.Wish.CPUs)
	}
	ask := askOf(requests, environment, slots)
	ask.User = r.User
	ask.Account = r.options["-P"].Value
	ask.Queues = r.lists["-q"]
	ask.Begin = script.QsubTime(r.options["-a"].Value, r.Now, false)
	ask = ask.Amended(r.Wish.Amendment, r.Wish.CPUs)
	for _, name := range slices.Sorted(maps.Keys(r.options)) {
		switch known := qsubOptions[name]; {
		case name == "-jsv" && r.options[name].Line == 0: // the site's own, which the trial runs
		case slices.Contains(rewriting, name):
			r.job.Rewrites = append(r.job.Rewrites, name)
		case known.unjudged || name == "-now" && r.isYes(name):
			ask.Unread = append(ask.Unread, name)
		}
	}
	// Only an operator may ask for one, and the trial does not check that.
	if text.Int(r.options["-p"].Value).Or(0) > 0 {
		ask.Unread = append(ask.Unread, "-p above 0, which only an operator may give")
	}
	if r.Wish.Nodes > 1 {
		ask.Unread = append(ask.Unread, "--nodes, which a parallel environment settles")
	}
	return script.Part{Ask: ask, Trial: r.trial(ask, requests, environment, slots)}
}

var (
	limitForm  = lazy.Compile(`^(?i)(\d+(\.\d*)?|[\d.]*:[\d.]*:[\d.]*|infinity)$`)
	memoryForm = lazy.Compile(`^(?i)((\d+\.?\d*|\.\d+)[kmgt]?|infinity)$`)
)

func (r *scriptReader) checkResource(resource script.Option) {
	findings := &r.job.Findings
	name, value := resource.Name, resource.Value
	spelled := name + "=" + value
	bytes := text.Int(value).Or(0)
	switch {
	case (name == "h_rt" || name == "s_rt") && !limitForm.MatchString(value):
		findings.Invalid(resource.Line, spelled, "hours:minutes:seconds, such as 36:00:00")
	case isMemory(name) && !memoryForm.MatchString(value):
		findings.Invalid(resource.Line, spelled, "a number with one letter for its unit, such as 4G")
	case isMemory(name) && bytes > 0 && model.Bytes(bytes) < model.MiB && r.Wish.Memory == 0:
		findings.Warn(resource.Line, model.NoUnit,
			fmt.Sprintf("%s has no unit, so it asks for %d bytes", spelled, bytes),
			fmt.Sprintf("Write %dG for gigabytes, or %[1]dM.", bytes))
	default:
		findings.Unexpanded(resource, "")
	}
}

// trial leaves out the sizes that the wish replaces, since only the Book knows how the site counts those.
func (r *scriptReader) trial(ask rules.Ask, requests map[string]string, environment, slots string) []string {
	var words []string
	if r.cleared {
		words = append(words, "-clear")
	}
	options := maps.Clone(r.options)
	options.Drop("-pe")
	options.Set("-P", ask.Account)
	options.Set("-q", strings.Join(ask.Queues, ","))
	maps.DeleteFunc(requests, func(name, _ string) bool {
		isResized := isMemory(name) && r.Wish.Memory > 0 || isGPU(name) && r.Wish.GPUs.Known()
		return isResized || name == "s_rt" && r.Wish.Time > 0
	})
	if r.Wish.Time > 0 {
		requests["h_rt"] = strconv.Itoa(int(r.Wish.Time.Seconds()))
	}
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		words = append(words, "-l", strings.TrimSuffix(name+"="+requests[name], "="))
	}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if qsubOptions[name].tried {
			words = append(words, name, options[name].Value)
		}
	}
	if environment != "" {
		words = append(words, "-pe", environment, slots)
	}
	return words
}
