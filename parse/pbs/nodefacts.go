package pbs

import (
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

var torqueGPUName = lazy.Compile(`gpu_product_name=([^;,]+)`)

// describe sets the facts that only tell of the vnode. Its labels must have been read.
func (v *vnode) describe(r *record) {
	for _, label := range v.labels {
		switch name, value, _ := strings.Cut(label, "="); {
		case text.NamesGPUType(name):
			v.GPUType = value
		case name != "" && name != "host" && name != "vnode":
			v.Features = append(v.Features, label)
		}
	}
	slices.Sort(v.Features)
	var detected []model.GPUGroup
	names := torqueGPUName.FindAllStringSubmatch(r.get("gpu_status"), -1)
	for _, name := range names {
		detected = model.AddGPUGroup(detected, model.GPUGroup{Type: name[1], Count: 1})
	}
	if len(names) > 0 && len(names) == v.GPUs.Or(0) {
		v.SetGPUTypes(detected)
	}
	if torquePower := r.get("power_state"); v.says("sleep") || torquePower != "" && torquePower != "Running" {
		v.Power = model.PoweredDown
	}
}

// mergeFacts gives a host the GPUs and features of all its vnodes. It is asleep if all that run jobs are.
func mergeFacts(host *model.Node, parts []*vnode) {
	var groups []model.GPUGroup
	var features []string
	for _, part := range parts {
		for _, group := range part.GPUsByType() {
			groups = model.AddGPUGroup(groups, group)
		}
		features = append(features, part.Features...)
		host.Power = max(host.Power, part.Power)
	}
	host.SetGPUTypes(groups)
	slices.Sort(features)
	host.Features = slices.Compact(features)
	if slices.ContainsFunc(parts, func(v *vnode) bool { return v.computes() && v.Power == model.PoweredOn }) {
		host.Power = model.PoweredOn
	}
}
