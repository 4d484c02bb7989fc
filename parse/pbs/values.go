// Package pbs reads the output of qstat and pbsnodes, from OpenPBS, PBS Professional and Torque.
package pbs

import (
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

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
		times, each := readChunk(chunk)
		count += times
		total.CPUs += times * each.CPUs
		total.GPUs += times * each.GPUs
		total.Memory += model.Bytes(times) * each.Memory
	}
	return count, total
}

func readChunk(chunk string) (times int, each model.Resources) {
	const most = 1_000_000 // so that a product of two cannot overflow
	first, _, _ := strings.Cut(chunk, ":")
	each.CPUs = 1
	for entry := range strings.SplitSeq(chunk, ":") {
		switch name, value, _ := strings.Cut(entry, "="); name {
		case "ncpus", "ppn":
			each.CPUs = min(text.Int(value).Or(1), most)
		case "ngpus", "gpus":
			each.GPUs = min(text.Int(value).Or(0), most)
		case "mem":
			each.Memory = size(value).Or(0)
		}
	}
	return min(text.Int(first).Or(1), most), each
}

// setHosts reads exec_host, "node01/0*4+node02/0*4", in which a host may come many times.
func setHosts(job *model.Job, list string) {
	var names []string
	seen := map[string]bool{"": true}
	for entry := range strings.SplitSeq(list, "+") {
		if name, _, _ := strings.Cut(entry, "/"); !seen[name] && !strings.ContainsAny(name, "[], ") {
			seen[name] = true
			names = append(names, name)
		}
	}
	if len(names) > 0 {
		job.Hosts = model.JoinHosts(names)
		job.Nodes = model.Some(len(names))
	}
}

// setVnodes reads exec_vnode, "(n1:ncpus=4+n2[0]:mem=1gb)+(n3:ncpus=1)", in which n2[0] is a part of n2.
func setVnodes(job *model.Job, list string) {
	var names []string
	seen := map[string]bool{"": true}
	for _, host := range job.Hosts.Names() {
		seen[host] = true
		seen[withoutDomain(host)] = true
	}
	for entry := range strings.SplitSeq(list, "+") {
		vnode, _, isWhole := strings.Cut(strings.TrimPrefix(entry, "("), ":")
		name, _, _ := strings.Cut(vnode, "[")
		if isWhole && !seen[name] && !strings.ContainsAny(name, "], ") {
			seen[name] = true
			names = append(names, name)
		}
	}
	job.Vnodes = model.JoinHosts(names)
}

// dependencies splits "afterok:10.srv@srv,beforeany:12.srv" into what the job waits for and what waits for it.
func dependencies(list string) (waits model.Depends, blocks []string) {
	var after []string
	for entry := range strings.SplitSeq(list, ",") {
		kind, ids, _ := strings.Cut(entry, ":")
		for id := range strings.SplitSeq(ids, ":") {
			id, _, _ = strings.Cut(id, "@")
			isServerPort := text.Digits(id) && strings.Contains(ids, "@")
			if id == "" || isServerPort {
				continue
			}
			switch {
			case strings.HasPrefix(kind, "after"):
				after = append(after, kind+":"+id)
			case strings.HasPrefix(kind, "before"):
				blocks = append(blocks, id)
			}
		}
	}
	return model.Depends(strings.Join(after, ",")), blocks
}
