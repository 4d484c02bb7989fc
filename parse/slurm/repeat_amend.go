package slurm

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// amend asks for each thing with the option that the job already uses for it.
// A command line cannot take back a directive, and sbatch refuses two ways to ask for one thing.
func (r *repetition) amend(to model.Amendment) error {
	r.line.Set("partition", to.Queue)
	r.line.Set("qos", to.QOS)
	r.line.Set("account", to.Account)
	if to.Time > 0 {
		limit := model.RoundUp(to.Time, time.Minute)
		r.line.Set("time", model.Clock(limit))
		if least := r.inEffect()["time-min"].Value; least != "" && askedTime(least) > limit {
			r.line.Set("time-min", model.Clock(limit))
		}
	}
	return cmp.Or(r.setCPUs(to.CPUs), r.setGPUs(to.GPUs), r.setMemory(to.Memory))
}

func (r *repetition) setCPUs(total int) error {
	options := r.inEffect()
	switch {
	case total == 0:
		return nil
	case options.Has("cpus-per-gpu"):
		return errors.New("it asks for CPUs for each GPU, so they follow --gpus")
	}
	each, err := rules.EvenShare(total, model.CPUs, shapeOf(options).tasks, "task")
	r.line.Set("cpus-per-task", strconv.Itoa(each))
	return err
}

func (r *repetition) setGPUs(wanted model.Opt[int]) error {
	total, given := wanted.Get()
	if !given {
		return nil
	}
	options := r.inEffect()
	shape := shapeOf(options)
	if options.Has("gpus-per-socket", "ntasks-per-gpu") || readGPUs(options["tres-per-task"].Value).count > 0 {
		return errors.New("hpcq cannot change GPUs that are asked for in this way; change the script")
	}
	isSet := false
	for _, way := range []struct {
		option, holder string
		among          int
	}{{"gpus", "job", 1}, {"gpus-per-node", "node", shape.minNodes}, {"gpus-per-task", "task", shape.tasks}} {
		if !options.Has(way.option) {
			continue
		}
		each, err := rules.EvenShare(total, model.GPUs, way.among, way.holder)
		if err != nil {
			return err
		}
		kind := readGPUs(asGPUs(options[way.option].Value)).kind
		r.line.Set(way.option, strings.TrimPrefix(fmt.Sprintf("%s:%d", kind, each), ":"))
		isSet = true
	}
	if isSet && readGPUs(options["gres"].Value).count == 0 {
		return nil
	}
	_, err := rules.EvenShare(total, model.GPUs, shape.minNodes, "node")
	hadGres := options.Has("gres")
	wishGPUs(options, total)
	if hadGres || total > 0 {
		r.line.Set("gres", cmp.Or(options["gres"].Value, "none"))
	}
	return err
}

func (r *repetition) setMemory(total model.Bytes) error {
	options := r.inEffect()
	shape := shapeOf(options)
	ask := scriptAsk(options, r.Submission)
	switch {
	case total == 0:
	case options.Has("mem-per-gpu"):
		gpus := ask.Totals().GPUs.Or(0)
		if gpus == 0 {
			return errors.New("it asks for memory for each GPU, and for no GPUs; change the script")
		}
		r.line.Set("mem-per-gpu", total.Share(gpus).Exact())
	case options.Has("mem-per-cpu"):
		r.line.Set("mem-per-cpu", total.Share(int(ask.Total(model.CPUs))).Exact())
	case options.Has("mem"):
		r.line.Set("mem", total.Share(shape.minNodes).Exact())
	default:
		wishMemory(options, total)
		r.line.Set("mem", options["mem"].Value)
		r.line.Set("mem-per-cpu", options["mem-per-cpu"].Value)
	}
	return nil
}
