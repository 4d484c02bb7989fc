package slurm_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/parse/script"
	"hpcq/parse/slurm"
	bt "hpcq/scheduler/internal/backendtest"
	"hpcq/scheduler/internal/judge"
)

// recording is a cluster at one moment. A source that it lacks could not be read.
type recording struct {
	t       *testing.T
	now     time.Time
	outputs map[slurm.Source]string
	queue   string // the output of squeue, where the entries are from that
	entries []rules.Entry

	user   string
	groups []string // all of that user's
}

var sourceFiles = map[slurm.Source]string{
	slurm.ConfigSource:      "config.txt",
	slurm.PartitionSource:   "partitions.txt",
	slurm.NodeSource:        "nodes.txt",
	slurm.ReservationSource: "reservations.txt",
	slurm.LicenceSource:     "licences.txt",
	slurm.UsageSource:       "usage.txt",
	slurm.QOSFlagSource:     "qos.txt",
	slurm.QOSListSource:     "associations.txt",
	slurm.GroupSource:       "groups.txt",
}

// theSite is the lab's site, seeded, with the rules that its tests add.
func theSite(t *testing.T) recording {
	r := recording{t: t, outputs: map[slurm.Source]string{}}
	for source, file := range sourceFiles {
		r.outputs[source] = bt.Recording(t, "slurm-site/"+file).Stdout
	}
	r = r.listing(bt.Recording(t, "slurm-site/jobs.txt").Stdout)
	r.now = r.entries[len(r.entries)-1].Job.Submitted.In(time.UTC)
	return r
}

func (r recording) listing(queue string) recording {
	r.t.Helper()
	var err error
	r.queue = queue
	r.entries, err = slurm.ReadEntries(strings.NewReader(queue), bt.Separator, &model.Listing{})
	if err != nil {
		r.t.Fatal(err)
	}
	return r
}

// slurm26 is another cluster, as one user sees it. Its users' QOS were not recorded, and are taken from the site.
func slurm26(t *testing.T, user string) recording {
	r := recording{t: t, now: time.Unix(1798219100, 0).UTC(), outputs: map[slurm.Source]string{}}
	for source, file := range sourceFiles {
		switch source {
		case slurm.UsageSource:
			r.outputs[source] = bt.Recording(t, "slurm-26/usage-"+user+".txt").Stdout
		case slurm.QOSListSource:
			r.outputs[source] = bt.Recording(t, "slurm-site/"+file).Stdout
		case slurm.GroupSource:
		default:
			r.outputs[source] = bt.Recording(t, "slurm-26/"+file).Stdout
		}
	}
	var shown model.Listing
	jobs := strings.NewReader(bt.Recording(t, "slurm-26/jobs.txt").Stdout)
	if err := slurm.ReadJobDetails(jobs, time.UTC, &shown); err != nil {
		t.Fatal(err)
	}
	for _, detail := range shown.Details {
		entry, _ := slurm.EntryOf(detail, time.UTC)
		r.entries = append(r.entries, entry)
	}
	return r
}

// edited is the recording with every match of a pattern replaced in one source.
func (r recording) edited(source slurm.Source, pattern, replacement string) recording {
	r.t.Helper()
	r.outputs = maps.Clone(r.outputs)
	r.outputs[source] = r.replaced(r.outputs[source], pattern, replacement)
	return r
}

// withJobs is edited, for the output of squeue.
func (r recording) withJobs(pattern, replacement string) recording {
	r.t.Helper()
	return r.listing(r.replaced(r.queue, pattern, replacement))
}

func (r recording) replaced(output, pattern, replacement string) string {
	r.t.Helper()
	changed := regexp.MustCompile(pattern).ReplaceAllString(output, replacement)
	if changed == output {
		r.t.Fatalf("%s changes nothing", pattern)
	}
	return changed
}

func (r recording) withoutFields(fields ...string) recording {
	r.t.Helper()
	all := strings.Split(slurm.Separator("").EntriesFormat(), ":,")
	for _, field := range fields {
		r = r.withJobs(fmt.Sprintf(`(?m)^((?:[^¦]*¦){%d})[^¦]*`, slices.Index(all, field)), "$1")
	}
	return r
}

func (r recording) configured(setting, value string) recording {
	r.t.Helper()
	return r.edited(slurm.ConfigSource, `(?m)^`+setting+` *= .*`, setting+" = "+value)
}

func (r recording) without(source slurm.Source) recording {
	r.outputs = maps.Clone(r.outputs)
	delete(r.outputs, source)
	return r
}

func (r recording) ofUser(user string, groups ...string) recording {
	r.user = user
	r.groups = groups
	return r
}

func (r recording) judge() *judge.Judge {
	r.t.Helper()
	site := new(slurm.Site)
	for _, source := range slices.Sorted(maps.Keys(r.outputs)) {
		if err := site.Read(source, strings.NewReader(r.outputs[source])); err != nil {
			r.t.Fatalf("%s: %v", sourceFiles[source], err)
		}
	}
	if r.user != "" {
		site.SetGroups(r.user, r.groups)
	}
	return judge.New(judge.Facts{Now: r.now, Book: site, Entries: r.entries, Rivals: r.entries})
}

// rulings has, for each subject, a pattern for the whole of "outlook: obstacle | obstacle".
type rulings map[string]string

// wantOfRequests takes a user and the options of sbatch as each subject.
func (r recording) wantOfRequests(want rulings) {
	r.t.Helper()
	j := r.judge()
	for request, pattern := range want {
		r.compare(request, j.Request(r.ask(request)), pattern)
	}
}

func (r recording) ask(request string) rules.Ask {
	user, options, _ := strings.Cut(request, " ")
	job := slurm.ReadScript(script.Submission{Text: "#!/bin/sh\n#SBATCH " + options + "\n", User: user, Now: r.now})
	return job.Parts[0].Ask
}

// wantOfJobs takes the name of a job in the queue as each subject.
func (r recording) wantOfJobs(want rulings) {
	r.t.Helper()
	j := r.judge()
	for name, pattern := range want {
		r.compare(name, j.Job(r.entry(name).Job), pattern)
	}
}

func (r recording) entry(name string) rules.Entry {
	r.t.Helper()
	for _, entry := range r.entries {
		if entry.Job.Name == name {
			return entry
		}
	}
	r.t.Fatalf("no job is named %s", name)
	return rules.Entry{}
}

// compare takes "…" in a pattern for any text within one obstacle.
func (r recording) compare(subject string, ruling judge.Ruling, pattern string) {
	r.t.Helper()
	got := string(ruling.Outlook)
	if phrases := ruling.Phrases(r.now); len(phrases) > 0 {
		got += ": " + strings.Join(phrases, " | ")
	}
	expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), "…", `[^|]*`)
	if !regexp.MustCompile("^" + expression + "$").MatchString(got) {
		r.t.Errorf("%s:\n got %s\nwant %s", subject, got, pattern)
	}
}
