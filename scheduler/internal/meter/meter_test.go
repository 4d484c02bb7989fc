package meter

import (
	"math"
	"testing"
	"time"

	"hpcq/parse/model"
)

const start model.Time = 1000

func running(cpus int) *model.Job {
	return &model.Job{Base: "1", State: model.Running, Started: start, CPUs: model.Some(cpus)}
}

func seconds(n int) model.Opt[time.Duration] { return model.Some(time.Duration(n) * time.Second) }

// record gives the newest sample, after a reading at so many seconds into the run.
func record(m *Meter, job *model.Job, at int, reading model.Reading) model.Use {
	m.Record(job, reading, time.Duration(at)*time.Second, job.Started+model.Time(at))
	return m.Trend(job).Last()
}

func counted(used int, steps string, ended model.Opt[time.Duration]) model.Reading {
	return model.Reading{CPUTime: seconds(used), Steps: steps, EndedCPUTime: ended, Memory: model.Some(model.GiB)}
}

func TestALoadIsOfTheLatestSpanThatCanBeTold(t *testing.T) {
	var m Meter
	var unknown model.Opt[time.Duration]
	job := running(2)
	for _, step := range []struct {
		what      string
		at        int
		reading   model.Reading
		cpu       string
		isAverage bool
	}{
		{"just started", 2, counted(1, "0", seconds(0)), "", false},
		{"too soon after the last", 10, counted(20, "0", seconds(0)), "100", true},
		{"busy", 100, counted(200, "0", seconds(0)), "100", false},
		{"gone idle", 200, counted(200, "0", seconds(0)), "0", false},
		{"a step came and went", 300, counted(200, "0", seconds(100)), "50", true},
		{"a new step, with the last in accounting", 400, counted(200, "1", seconds(200)), "50", true},
		{"a new step, with no accounting", 500, counted(10, "2", unknown), "", false},
		{"the same step again", 600, counted(110, "2", unknown), "50", false},
		{"a count that fell", 700, counted(5, "2", unknown), "", false},
		{"after the fall", 800, counted(205, "2", unknown), "100", false},
	} {
		got := record(&m, job, step.at, step.reading)
		if got.CPU.String() != step.cpu || got.CPUIsAverage != step.isAverage {
			t.Errorf("%s: %q%%, average %t", step.what, got.CPU, got.CPUIsAverage)
		}
	}
}

func TestLateReportsNeverPutALoadFarOut(t *testing.T) {
	const lag = 40
	for _, every := range []int{7, 10, 25, 60} {
		for phase := range lag {
			var m Meter
			job := running(1)
			var last model.Use
			for at := lag + 1; at < 1200; at += every {
				reading := counted(at-(at+phase)%lag, "", seconds(0))
				reading.Lag = lag * time.Second
				last = record(&m, job, at, reading)
				if math.Abs(float64(last.CPU.Or(100)-100)) > 15 {
					t.Fatalf("polls every %d s, phase %d: %s%% at %d s", every, phase, last.CPU, at)
				}
			}
			if !last.CPU.Known() || last.CPUIsAverage {
				t.Fatalf("polls every %d s, phase %d: no present load after 20 minutes", every, phase)
			}
		}
	}
}

func TestAFirstReportOfNothingIsNoSignOfIdleness(t *testing.T) {
	var m Meter
	job := running(1)
	reading := counted(0, "", seconds(0))
	reading.Lag = 40 * time.Second
	if got := record(&m, job, 60, reading); got.CPU.Known() {
		t.Errorf("after a minute it has %s%%", got.CPU)
	}
	if got := record(&m, job, 110, reading); got.CPU != model.Some(0) {
		t.Errorf("after two reports it has %q%%", got.CPU)
	}
}

func TestADatedReportAgesUntilThereIsAnother(t *testing.T) {
	var m Meter
	job := running(1)
	report := counted(60, "", seconds(0))
	report.Ran = seconds(120)
	record(&m, job, 900, report)
	got := record(&m, job, 1000, report)
	if got.Sampled != start+120 || got.CPU != model.Some(50) || len(m.Trend(job)) != 1 {
		t.Errorf("got %+v", m.Trend(job))
	}
}

func TestARequeuedJobStartsAfresh(t *testing.T) {
	var m Meter
	job := running(1)
	record(&m, job, 100, counted(100, "", seconds(0)))
	again := *job
	again.Started += 500
	if len(m.Trend(&again)) > 0 {
		t.Error("it has the samples of its last run")
	}
	m.KeepOnly(func(model.Key) *model.Job { return &again })
	if len(m.Trends()) > 0 {
		t.Error("the last run is kept")
	}
}

func TestMemoryOutlastsSamplesThatHaveOnlyCPU(t *testing.T) {
	var m Meter
	job := running(1)
	for at := 100; at < 400; at += 10 {
		reading := counted(at, "", seconds(0))
		if at != 120 {
			reading.Memory = model.Opt[model.Bytes]{}
		}
		record(&m, job, at, reading)
	}
	last := m.Trend(job).LastWith(model.Use.HasMemory)
	if !last.HasMemory() || last.Sampled > start+120+60 {
		t.Errorf("got %+v", last)
	}
}
