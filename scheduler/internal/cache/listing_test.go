package cache

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"testing"
	"time"

	"hpcq/parse/model"
)

// fill gives every field a value of its own, by reflection, so that one which is added later is covered.
func fill(t *testing.T, value reflect.Value, next *int) {
	t.Helper()
	*next++
	if optional, isOptional := value.Addr().Interface().(gob.GobDecoder); isOptional {
		encoded, _ := model.Some(*next).GobEncode()
		if err := optional.GobDecode(encoded); err != nil {
			t.Fatal(err)
		}
		return
	}
	switch {
	case value.Kind() == reflect.Struct:
		for i := range value.NumField() {
			fill(t, value.Field(i), next)
		}
	case value.Kind() == reflect.String:
		value.SetString("text \x00\xff" + strconv.Itoa(*next))
	case value.Kind() == reflect.Bool:
		value.SetBool(true)
	case value.CanInt():
		value.SetInt(int64(*next))
	case value.CanUint():
		value.SetUint(uint64(*next))
	default:
		value.SetFloat(float64(*next) / 7)
	}
}

func emptyListing() *model.Listing {
	return &model.Listing{Cluster: "c", Scheduler: model.Slurm, Readings: map[model.Key]model.Reading{}}
}

func TestEveryFieldOfAListingComesBack(t *testing.T) {
	var full model.Job
	var reading model.Reading
	fill(t, reflect.ValueOf(&full).Elem(), new(0))
	fill(t, reflect.ValueOf(&reading).Elem(), new(0))
	extremes := model.Job{
		CPUs: model.Some(0), ExitCode: model.Some(-1), Signal: model.Some(math.MinInt), Priority: -0.5,
		Memory: model.Some[model.Bytes](math.MaxInt64 - 1), Started: -1,
	}
	want := emptyListing()
	want.Jobs = append(manyJobs(20_000), &full, &model.Job{}, &extremes, &full)
	for _, job := range want.Jobs {
		job.Cluster, job.Scheduler = want.Cluster, want.Scheduler
	}
	want.Readings[model.Key{Cluster: "c", Base: "7", Task: "2"}] = reading
	want.Readings[model.Key{Cluster: "c", Base: "8"}] = model.Reading{}
	want.Unreadable, want.FirstUnreadable, want.Warning = 2, "12|cut", "a warning"
	got := emptyListing()
	if !decodeListing(encodeListing(want), got) || !reflect.DeepEqual(got, want) {
		t.Errorf("the listing came back changed; its full job is %+v", got.Jobs[max(0, len(got.Jobs)-1):])
	}
}

func TestACutBodyLeavesTheListingAsItWas(t *testing.T) {
	whole := emptyListing()
	whole.Jobs = manyJobs(5)
	whole.Readings[whole.Jobs[0].Key()] = model.Reading{Steps: "0"}
	body := encodeListing(whole)
	for size := range len(body) {
		got := emptyListing()
		if decodeListing(body[:size], got) || !reflect.DeepEqual(got, emptyListing()) {
			t.Fatalf("%d of %d bytes gave %+v", size, len(body), got)
		}
	}
}

func TestAJobThatHasNotChangedIsShared(t *testing.T) {
	jobs := manyJobs(2)
	changed := *jobs[1]
	changed.State = model.Held
	got := emptyListing()
	got.Previous = map[model.Key]*model.Job{jobs[0].Key(): jobs[0], changed.Key(): &changed}
	decodeListing(encodeListing(&model.Listing{Jobs: jobs}), got)
	if got.Jobs[0] != jobs[0] || *got.Jobs[1] != *jobs[1] {
		t.Errorf("got %+v and %+v", got.Jobs[0], got.Jobs[1])
	}
}

func manyJobs(count int) []*model.Job {
	jobs := make([]*model.Job, count)
	for i := range jobs {
		id, user := strconv.Itoa(1_000_000+i), fmt.Sprint("user", i%200)
		jobs[i] = &model.Job{
			Cluster: "c", Scheduler: model.Slurm, ID: id, Base: id, Name: fmt.Sprint("align_", i%5000), User: user,
			Account: "physics", Queue: "normal", QOS: "normal", WorkDir: "/home/" + user + "/project",
			State: model.Pending, RawState: "PENDING", Reason: "Priority", Why: "other jobs are ahead of it",
			Tasks: model.Some(1), CPUs: model.Some(1 + i%16), Nodes: model.Some(1), Priority: float64(i),
			Memory: model.Some(model.Bytes(1+i%4) << 30), Limit: model.Some(time.Duration(1+i%24) * time.Hour),
			Submitted: model.Time(1_700_000_000 + i),
		}
	}
	return jobs
}

// BenchmarkListing shows why listings have a coder of their own.
func BenchmarkListing(b *testing.B) {
	listing := &model.Listing{Jobs: manyJobs(20_000)}
	body := encodeListing(listing)
	var gobbed bytes.Buffer
	_ = gob.NewEncoder(&gobbed).Encode(listing)
	for _, way := range []struct {
		name string
		size int
		run  func()
	}{
		{"encode", len(body), func() { encodeListing(listing) }},
		{"decode", len(body), func() { decodeListing(body, emptyListing()) }},
		{"gob-encode", gobbed.Len(), func() { _ = gob.NewEncoder(&bytes.Buffer{}).Encode(listing) }},
		{"gob-decode", gobbed.Len(), func() {
			_ = gob.NewDecoder(bytes.NewReader(gobbed.Bytes())).Decode(emptyListing())
		}},
	} {
		b.Run(way.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				way.run()
			}
			b.ReportMetric(float64(way.size), "file-bytes")
		})
	}
}

func TestNoFieldOfAListingIsLeftOutUnawares(t *testing.T) {
	kept := []string{"Jobs", "Readings", "Unreadable", "FirstUnreadable", "Warning"}
	leftOut := []string{"Cluster", "Scheduler", "Previous", "Added", "Queues", "Nodes", "Details"}
	for field := range reflect.TypeFor[model.Listing]().Fields() {
		if !slices.Contains(slices.Concat(kept, leftOut), field.Name) {
			t.Errorf("if a poll fills in %s, keep it in KeepListing and the coder; then name it here", field.Name)
		}
	}
}

func TestNoJobIsMadeThatABodyOnlyClaims(t *testing.T) {
	jobs, readings := sectionSize, 0
	body := appendSection(nil, func(c *coder) { c.summary(&model.Listing{}, &jobs, &readings) })
	body = append(body, make([]byte, jobs*leastRecordSize)...)
	made := testing.AllocsPerRun(1, func() {
		if decodeListing(body, emptyListing()) {
			t.Error("it was read")
		}
	})
	if made > sectionSize/10 {
		t.Errorf("%.0f allocations", made)
	}
}
