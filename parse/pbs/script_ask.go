package pbs

import (
	"cmp"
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

// ownNewTasks is the key, in the Own of a script's request, of the size of its array.
const ownNewTasks = "new tasks"

// plainAttributes have no bearing on whether a job starts, or are judged.
var plainAttributes = []string{"depend", "group_list", "umask", "block", "stageout", "sandbox", "max_run_subjobs"}

var variableName = lazy.Compile(`^[A-Za-z_]\w*$`)

func (r *scriptReader) ask() rules.Ask {
	list := settings{}
	for name, resource := range r.resources {
		list[name] = resource.Value
	}
	applyWish(list, r.Wish, r.isTorque())
	ask := askFor(list)
	ask.User = r.User
	ask.Account = cmp.Or(r.Wish.Account, r.options["-A"].Value)
	ask.Begin = script.QsubTime(r.options["-a"].Value, r.Now, true)
	if queue := cmp.Or(r.Wish.Queue, r.options["-q"].Value); queue != "" {
		ask.Queues = []string{queue}
	}
	if project := r.options["-P"].Value; project != "" && !r.isTorque() {
		ask.Own[ownProject] = project
	}
	if group := r.attributes["group_list"].Value; group != "" {
		ask.Own[ownGroup] = group
	}
	if !r.isTorque() {
		ask.Own[ownNewTasks] = strconv.Itoa(r.job.Array.Count())
	}
	// qsub refuses to pass on a variable that is not set, though it may be by then.
	for entry := range strings.SplitSeq(r.options["-v"].Value, ",") {
		name := strings.TrimSpace(entry)
		if variableName.MatchString(name) && !slices.Contains(r.Exported, name) && !r.isTorque() {
			ask.Unread = append(ask.Unread, "-v "+script.Clip(name)+", which is not set now")
			break
		}
	}
	for _, name := range []string{"-u", "-I", "-L", "-n", "-D"} {
		if r.options.Has(name) {
			ask.Unread = append(ask.Unread, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.attributes)) {
		if !slices.Contains(plainAttributes, name) {
			ask.Unread = append(ask.Unread, "-W "+script.Clip(name))
		}
	}
	return ask
}

// applyWish lays hpcq's flags over the resources. A size is shared evenly among the chunks.
func applyWish(list settings, wish model.Wish, torque bool) {
	if wish.Time > 0 {
		list["walltime"] = model.Clock(wish.Time)
		delete(list, "min_walltime")
		delete(list, "max_walltime")
	}
	if wish.Nodes == 0 && !wish.Resizes() {
		return
	}
	spec, cpus, gpus := "select", "ncpus", "ngpus"
	if torque || list["nodes"] != "" {
		spec, cpus, gpus = "nodes", "ppn", "gpus"
	}
	parts := strings.Split(cmp.Or(list[spec], chunkOfList(list, spec)), "+")
	if wish.Nodes > 0 {
		first, rest, _ := strings.Cut(parts[0], ":")
		if !text.Digits(first) {
			rest = parts[0]
		}
		parts = []string{strings.TrimSuffix(strconv.Itoa(wish.Nodes)+":"+rest, ":")}
		list["place"] = cmp.Or(list["place"], "scatter")
	}
	count, _ := chunks(strings.Join(parts, "+"))
	setEach := func(name string, total int, unit string) {
		for i := range parts {
			parts[i] = withEntry(parts[i], name, strconv.Itoa((total+max(1, count)-1)/max(1, count))+unit)
		}
	}
	if wish.CPUs > 0 {
		setEach(cpus, wish.CPUs, "")
	}
	if total, given := wish.GPUs.Get(); given {
		setEach(gpus, total, "")
	}
	megabytes := int((wish.Memory + model.MiB - 1) / model.MiB)
	switch {
	case megabytes > 0 && spec == "select":
		setEach("mem", megabytes, "mb")
	case megabytes > 0:
		list["mem"] = strconv.Itoa(megabytes) + "mb"
		delete(list, "pmem")
	}
	list[spec] = strings.Join(parts, "+")
}

// chunkOfList moves what is asked for the whole job into one chunk of a select.
func chunkOfList(list settings, spec string) string {
	chunk := "1"
	for _, name := range chunkNames {
		if list[name] != "" && spec == "select" {
			chunk = withEntry(chunk, name, list[name])
			delete(list, name)
		}
	}
	return chunk
}

func withEntry(chunk, name, value string) string {
	isOld := func(entry string) bool { return strings.HasPrefix(entry, name+"=") }
	return strings.Join(append(slices.DeleteFunc(strings.Split(chunk, ":"), isOld), name+"="+value), ":")
}

// builtInNames are resources that every server has, beside the usual ones.
var builtInNames = []string{"arch", "host", "vnode", "software", "nice", "soft_walltime", "preempt_targets", "site"}

// addSubmission adds what only qsub checks of a script. PBS shows users no list of its resources,
// so one of the site's own is known only if the server or a queue has a setting for it.
func (s *site) addSubmission(ask rules.Ask, terms *rules.Terms) {
	tasks, isScript := text.Int(ask.Own[ownNewTasks]).Get()
	if !isScript {
		return
	}
	const usualMost = 10_000
	if most := text.Int(s.server.get("max_array_size")).Or(usualMost); tasks > most {
		words := "an array may have " + model.Plural(most, "task") + ", and this one has " + strconv.Itoa(tasks)
		terms.Refusals = append(terms.Refusals, s.server.refusal(rules.RequestGate, words))
	}
	for _, name := range jobWide(ask).names() {
		isSet := func(l *level) bool { return l.most[name]+l.least[name]+l.defaults[name]+l.available[name] != "" }
		isBuiltIn := slices.Contains(usualNames, name) && name != "procs" || slices.Contains(builtInNames, name)
		if !isBuiltIn && !isSet(s.server) && !slices.ContainsFunc(s.queues, isSet) {
			terms.Unseen = append(terms.Unseen, unseenResource(name))
		}
	}
	// Every vnode would do for a chunk that wants a boolean to be false, even one that does not exist.
	for _, piece := range ask.Pieces {
		for _, wanted := range piece.Wants.All {
			if wanted.Not && !s.isOnVnodes(wanted.Label) {
				terms.Unseen = append(terms.Unseen, unseenResource(wanted.Label))
			}
		}
	}
}

func unseenResource(name string) rules.Unseen {
	return rules.Unseen{What: "whether the server has a resource " + script.Clip(name)}
}
