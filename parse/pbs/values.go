// Package pbs reads the output of qstat and pbsnodes, from OpenPBS, PBS Professional and Torque.
package pbs

import (
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// SplitID fills in a job's ID, Base, Task, Shape and Tasks from an id such as "12", "12.srv", "12[3].srv", "12[4-6]" or "12[].srv".
// Of an id that a table cut short ("412.head.clus*") it keeps what is before the server.
func SplitID(id string, job *model.Job) bool {
	name, server, dotted := strings.Cut(id, ".")
	if strings.HasSuffix(server, "*") {
		id = name
	}
	base, inside, bracketed := strings.Cut(name, "[")
	task, closed := strings.CutSuffix(inside, "]")
	job.ID, job.Base, job.Task, job.Shape, job.Tasks = id, base, task, model.Single, model.Some(1)
	switch {
	case !text.Digits(base) || bracketed != closed || dotted && strings.Trim(server, "0123456789-:,") == "":
		return false
	case !bracketed:
	case task == "":
		job.Shape, job.Tasks = model.Whole, model.Opt[int]{}
	case text.Digits(task):
		job.Shape = model.Task
	default:
		set, ok := model.ParseTasks(task)
		job.Shape, job.Tasks = model.Unstarted, model.Some(set.Count())
		return ok
	}
	return true
}

// WithTask is the id of other tasks of the job's array, or with none, of the array itself.
func WithTask(job *model.Job, task string) string {
	_, server, _ := strings.Cut(job.ID, "]")
	return job.Base + "[" + task + "]" + server
}

// size reads "8580kb" or "52gb". A word, as in "2mw", is eight bytes.
func size(s string) model.Opt[model.Bytes] {
	s = strings.ToLower(s)
	if words, ok := strings.CutSuffix(s, "w"); ok {
		return text.Scaled(words, 1024, 1).Times(8)
	}
	return text.Scaled(strings.TrimSuffix(s, "b"), 1024, 1)
}

// chunks adds up a select ("2:ncpus=4:mem=8gb+1:ngpus=1") or Torque's nodes ("2:ppn=4:gpus=1+n07").
func chunks(spec string) (count int, total model.Resources) {
	for chunk := range strings.SplitSeq(spec, "+") {
		first, _, _ := strings.Cut(chunk, ":")
		times, each := min(text.Int(first).Or(1), 1e6), model.Resources{CPUs: 1}
		for entry := range strings.SplitSeq(chunk, ":") {
			switch name, value, _ := strings.Cut(entry, "="); name {
			case "ncpus", "ppn":
				each.CPUs = min(text.Int(value).Or(1), 1e6)
			case "ngpus", "gpus":
				each.GPUs = min(text.Int(value).Or(0), 1e6)
			case "mem":
				each.Memory = size(value).Or(0)
			}
		}
		count += times
		total = total.Plus(model.Resources{CPUs: times * each.CPUs, GPUs: times * each.GPUs, Memory: model.Bytes(times) * each.Memory})
	}
	return count, total
}

// setHosts reads exec_host, "node01/0*4+node02/0*4", in which a host may come many times.
func setHosts(job *model.Job, list string) {
	var names []string
	seen := map[string]bool{"": true}
	for entry := range strings.SplitSeq(list, "+") {
		if name, _, _ := strings.Cut(entry, "/"); !seen[name] && !strings.ContainsAny(name, "[], ") {
			seen[name], names = true, append(names, name)
		}
	}
	if len(names) > 0 {
		job.Hosts, job.Nodes = model.JoinHosts(names), model.Some(len(names))
	}
}

// dependencies splits "afterok:10.srv@srv,beforeany:12.srv" into what the job waits for and what waits for it.
func dependencies(list string) (waits model.Depends, blocks []string) {
	var after []string
	for entry := range strings.SplitSeq(list, ",") {
		kind, ids, _ := strings.Cut(entry, ":")
		for id := range strings.SplitSeq(ids, ":") {
			id, _, _ = strings.Cut(id, "@")
			switch {
			case id == "" || text.Digits(id) && strings.Contains(ids, "@"): // a server's port
			case strings.HasPrefix(kind, "after"):
				after = append(after, kind+":"+id)
			case strings.HasPrefix(kind, "before"):
				blocks = append(blocks, id)
			}
		}
	}
	return model.Depends(strings.Join(after, ",")), blocks
}
