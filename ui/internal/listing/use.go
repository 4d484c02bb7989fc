package listing

import (
	"fmt"
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// A sample that is older than this is shown with its age.
const oldSample = 2 * time.Minute

// UseSource gives a running job's samples, and the present time on its cluster's clock. It may be nil.
type UseSource func(*model.Job) (model.Trend, model.Time)

// AddTo gives the diagnosis of a row the latest samples of its job, unless its own are as new.
func (source UseSource) AddTo(d model.Diagnosis, row Row) model.Diagnosis {
	if source == nil || d.Job == nil || row.Fold != nil {
		return d
	}
	trend, now := source(d.Job)
	if trend.Last().Sampled > d.Use.Last().Sampled {
		d.Use = trend
	}
	d.UseAsOf = max(d.UseAsOf, now)
	return d
}

// PartLines is the use of the part that stands for a fold, under its id. It is empty if that has no sample.
func (source UseSource) PartLines(th theme.Theme, row Row, width int) []string {
	part := row.Running()
	if row.Fold == nil || part == nil {
		return nil
	}
	lines := useLines(th, source.AddTo(model.Diagnosis{Job: part}, Row{Job: part}), width)
	if len(lines) == 0 {
		return nil
	}
	return append([]string{th.Faint("One that is running, " + model.Printable(part.ID) + ":")}, lines...)
}

// Running is the row's job or, for a fold, the first of its parts that is running. It is nil if there is none.
func (r Row) Running() *model.Job {
	if r.Fold == nil {
		return pick.If(r.Job.State == model.Running, r.Job, nil)
	}
	if workflow := r.Workflow(); workflow != nil {
		return Row{Job: workflow.Lead}.Running()
	}
	const mostSearched = 1000 // it is asked at every key
	for _, part := range r.Fold.Parts[:min(len(r.Fold.Parts), mostSearched)] {
		if part.State == model.Running {
			return part
		}
	}
	return nil
}

// UseText reads "cpu 96%  mem 71%".
func (tc TableContext) UseText(row Row) string {
	if tc.Use == nil || row.Fold != nil {
		return ""
	}
	trend, now := tc.Use(row.Job)
	if len(trend) == 0 {
		return ""
	}
	var figures []string
	oldest := now
	add := func(sample model.Use, name, figure string) {
		if sample.Sampled.Known() {
			figures = append(figures, fmt.Sprintf("%s %3s", name, figure))
			oldest = min(oldest, sample.Sampled)
		}
	}
	cpu := trend.LastWith(model.Use.HasCPU)
	add(cpu, "cpu", percentText(cpu.CPU))
	memory := trend.LastWith(model.Use.HasMemory)
	share := memory.MemoryPercent(row.Job)
	amount := pick.If(share.Known(), percentText(share), bytesText(memory.Memory))
	add(memory, memoryWords[memory.MemoryKind].brief, amount)
	gpu := trend.LastWith(model.Use.HasGPU)
	add(gpu, "gpu", percentText(gpu.GPU))
	return joinKnown(strings.Join(figures, "  "), "  ", ageIfOld(oldest, now))
}

// briefUseText is the CPU alone, which best tells whether a job is working.
func (tc TableContext) briefUseText(row Row) string {
	if tc.Use == nil || row.Fold != nil {
		return ""
	}
	trend, now := tc.Use(row.Job)
	cpu := trend.LastWith(model.Use.HasCPU)
	if !cpu.HasCPU() {
		return ""
	}
	return joinKnown(fmt.Sprintf("cpu %3s", percentText(cpu.CPU)), "  ", ageIfOld(cpu.Sampled, now))
}

var memoryWords = map[model.MemoryKind]struct{ brief, note string }{
	model.ResidentMemory: {"mem", ""},
	model.VirtualMemory:  {"vmem", "virtual"},
	model.PeakResident:   {"peak", "at its peak"},
}

func percentText(percent model.Opt[int]) string { return percent.String() + "%" }

func ageIfOld(sampled, now model.Time) string {
	age := now.Since(sampled).Or(0)
	if age <= oldSample {
		return ""
	}
	return model.Span(age.Truncate(time.Minute)) + " ago"
}

// useGauge is one resource of a running job.
type useGauge struct {
	name    string
	has     func(model.Use) bool
	percent func(model.Use, *model.Job) model.Opt[int]
	words   func(*model.Job, model.Use) string
}

var useGauges = []useGauge{
	{"CPU", model.Use.HasCPU, func(u model.Use, _ *model.Job) model.Opt[int] { return u.CPU }, cpuUseWords},
	{"Memory", model.Use.HasMemory, model.Use.MemoryPercent, memoryUseWords},
	{"GPU", model.Use.HasGPU, func(u model.Use, _ *model.Job) model.Opt[int] { return u.GPU }, gpuUseWords},
}

func cpuUseWords(job *model.Job, u model.Use) string {
	words := percentText(u.CPU) + " of " + model.Plural(job.CPUs.Or(0), "CPU")
	const longSpan = 10 * time.Minute
	switch {
	case u.CPUIsAverage:
		return words + ", on average since it started"
	case u.CPUOver > longSpan:
		return words + ", on average over " + model.Span(u.CPUOver.Truncate(time.Minute))
	}
	return words
}

func memoryUseWords(job *model.Job, u model.Use) string {
	words := bytesText(u.Memory)
	if share := u.MemoryPercent(job); share.Known() {
		words += fmt.Sprintf(" of %s (%s)", bytesText(job.Memory), percentText(share))
	}
	return joinKnown(words, ", ", memoryWords[u.MemoryKind].note)
}

func gpuUseWords(job *model.Job, u model.Use) string {
	return percentText(u.GPU) + " of " + model.Plural(job.GPUs.Or(0), "GPU")
}

// useLines has a line for each resource that was measured, with its trend where there is one.
func useLines(th theme.Theme, d model.Diagnosis, width int) []string {
	if len(d.Use) == 0 {
		return nil
	}
	const nameWidth, leastBars, mostBars, wordsWidth = 8, 6, 24, 44
	bars := min(max(leastBars, width-wordsWidth), mostBars)
	sparks := make([]string, len(useGauges))
	sparkWidth := 0
	for i, g := range useGauges {
		if percents := g.trend(d, bars); len(percents) > 1 {
			sparks[i] = theme.Spark(percents)
			sparkWidth = max(sparkWidth, len(percents)+len(gap))
		}
	}
	var lines []string
	for i, g := range useGauges {
		last := d.Use.LastWith(g.has)
		if !g.has(last) {
			continue
		}
		lead := th.Faint(theme.Pad(g.name, nameWidth)) + th.Paint(model.Running, theme.Pad(sparks[i], sparkWidth))
		words := joinKnown(g.words(d.Job, last), ", ", ageIfOld(last.Sampled, d.UseAsOf))
		indent := nameWidth + sparkWidth
		for _, line := range theme.Wrap(words, max(0, width-indent), "") {
			lines = append(lines, lead+line)
			lead = strings.Repeat(" ", indent)
		}
	}
	return lines
}

// trend is up to so many of the latest figures, in percent.
func (g useGauge) trend(d model.Diagnosis, most int) []int {
	var percents []int
	for _, sample := range d.Use {
		if percent, isKnown := g.percent(sample, d.Job).Get(); isKnown {
			percents = append(percents, percent)
		}
	}
	return percents[max(0, len(percents)-most):]
}
