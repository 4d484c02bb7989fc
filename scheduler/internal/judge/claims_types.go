package judge

import (
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

const typedGPUSuffix = " " + model.GPUs

// OfType is the claims on the host's GPUs of one type, or on all of them where its rules do not tell them apart.
func (w *Wanted) OfType(gpuType string) Claims {
	if claims := w.byType[model.Resource(gpuType)+typedGPUSuffix]; claims != nil {
		return *claims
	}
	return w.GPUs
}

func isTypedGPU(resource model.Resource) bool {
	return strings.HasSuffix(string(resource), string(typedGPUSuffix))
}

// addByType claims only those of a host's types of GPU that the job could be given.
func (c *claimant) addByType(wanted *Wanted, host *rules.Host) {
	for gpuType := range host.Size {
		if !isTypedGPU(gpuType) {
			continue
		}
		if wanted.byType == nil {
			wanted.byType = map[model.Resource]*Claims{}
		}
		if wanted.byType[gpuType] == nil {
			wanted.byType[gpuType] = &Claims{}
		}
		if slices.ContainsFunc(c.shares, func(share rules.Amounts) bool { return mayTake(share, gpuType) }) {
			c.add(wanted.byType[gpuType], host, gpuType)
		}
	}
}

// mayTake reports whether a share names the type, or leaves the type of some of its GPUs open.
func mayTake(share rules.Amounts, gpuType model.Resource) bool {
	var named int64
	for resource, count := range share {
		if isTypedGPU(resource) {
			named += count
		}
	}
	return share[gpuType] > 0 || named == 0 || share[model.GPUs] > named
}

// WantsWholeNodes reports whether a waiting job would share no node, by its own wish or by its queue's rule.
func (j *Judge) WantsWholeNodes(job *model.Job) bool {
	ask := j.AskOf(job)
	return ask != nil && j.rulingOn(ask).Ask.Exclusive
}
