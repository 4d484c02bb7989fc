// Package meter turns what a scheduler has counted of running jobs into samples of their use. It does no I/O.
package meter

import (
	"maps"
	"sync"
	"time"

	"hpcq/parse/model"
)

// Meter keeps the samples of one cluster's jobs. The zero Meter is ready, and its methods may be called concurrently.
type Meter struct {
	mu   sync.Mutex
	runs map[model.Key]*run
}

// run is one of the times that a job was started.
type run struct {
	started model.Time
	read    model.Time // when its last reading was made
	counter counter
	trend   model.Trend
}

// Record takes a reading that was made now, when the job had run for so long.
func (m *Meter) Record(job *model.Job, reading model.Reading, ran time.Duration, now model.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.runs[job.Key()]
	if r == nil || r.started != job.Started {
		r = &run{started: job.Started}
		if m.runs == nil {
			m.runs = map[model.Key]*run{}
		}
		m.runs[job.Key()] = r
	}
	if now < r.read {
		return // another window's, which one of this window's has overtaken
	}
	r.read = now
	sample := model.Use{Sampled: now, Memory: reading.Memory, MemoryKind: reading.MemoryKind, GPU: reading.GPU}
	isFirst := len(r.counter.counts) == 0
	isNew := r.counter.add(reading, ran)
	countedAt, isDated := reading.Ran.Get()
	switch {
	case isDated && !isNew:
		return // the same report as before, which is left to age
	case isDated && isFirst && job.Started.Known():
		sample.Sampled = min(now, job.Started+model.Time(countedAt/time.Second))
	}
	if isNew || sample.Measured() && reading.CPUTime.Known() {
		sample = r.counter.withLoad(sample, job.CPUs)
	}
	if sample.Measured() {
		r.trend = r.trend.With(sample)
	}
}

// Trend is empty for a job that has no sample of its present run.
func (m *Meter) Trend(job *model.Job) model.Trend {
	m.mu.Lock()
	defer m.mu.Unlock()
	if r := m.runs[job.Key()]; r != nil && r.started == job.Started {
		return r.trend
	}
	return nil
}

// Trends gives all that it has, in a map of the caller's own.
func (m *Meter) Trends() map[model.Key]model.Trend {
	m.mu.Lock()
	defer m.mu.Unlock()
	trends := make(map[model.Key]model.Trend, len(m.runs))
	for key, r := range m.runs {
		trends[key] = r.trend
	}
	return trends
}

// KeepOnly forgets each run that is over, or that the listing does not have.
func (m *Meter) KeepOnly(listed func(model.Key) *model.Job) {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.runs, func(key model.Key, r *run) bool {
		job := listed(key)
		return job == nil || job.State != model.Running || job.Started != r.started
	})
}
