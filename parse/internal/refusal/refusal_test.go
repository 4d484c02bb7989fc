package refusal

import (
	"slices"
	"strings"
	"testing"

	"hpcq/parse/internal/saved"
	"hpcq/parse/model"
)

func read(text string) (refusal model.Refusal, lines int) {
	block, found := find(saved.Passage{Lines: strings.Split(text, "\n")})
	if !found {
		return model.Refusal{}, 0
	}
	return *block.Refusal, block.Lines
}

func TestEachMessageExplainsItsSample(t *testing.T) {
	for _, m := range messages() {
		refusal, lines := read(m.Sample + "\nany ideas?")
		found, _ := lookUp(m.Sample, refusal.Program)
		words := refusal.Why + refusal.Next
		if lines != 1 || found.message != m || refusal.Why == "" || refusal.Next == "" || strings.Contains(words, "{") {
			t.Errorf("%s: took %d lines, as %+v", m.Sample, lines, refusal)
		}
	}
}

func TestAWrappedRefusalHasTheSameCause(t *testing.T) {
	for _, m := range messages() {
		whole, _ := read(m.Sample)
		for _, width := range []int{60, 72} {
			if len(m.Sample) <= width {
				continue
			}
			space := strings.LastIndexByte(m.Sample[:width+1], ' ')
			wrapped := m.Sample[:space] + "\n" + m.Sample[space+1:]
			if got, _ := read(wrapped); got.Why != whole.Why {
				t.Errorf("%s: got %q", wrapped, got.Why)
			}
		}
	}
}

const (
	failed = "sbatch: error: Batch job submission failed: "
	policy = failed + "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)"
)

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		text, why string
		lines     int
	}{
		{"sbatch: error: QOSMaxWallDurationPerJobLimit\n" + policy, "asks for more time than its QOS allows", 2},
		{"sbatch: error: AssocMaxSubmitJobLimit\n" + policy, "at the account's limit on submitted jobs", 2},
		{"sbatch: error: QOSMaxCpuPerUserLimit\n" + policy, "by itself it is over the limit on CPUs per user", 2},
		{"sbatch: error: QOSMinGRES\nallocation failure: Job violates accounting/QOS policy",
			"asks for too few GPUs", 2},
		{"sbatch: error: invalid partition specified: x\n" + failed + "Invalid partition name specified\nThanks",
			"the cluster has no partition x", 2},
		{failed + "Requested node configuration is not a\nvailable", "no node has what it asks for", 2},
		{"Unable to run job: unknown resource \"gpu\"\nExiting.\nWhy?", "the cluster has no resource gpu", 2},
		{"Unable to run job: warning: erin's job is not allowed to run in any queue\n" +
			"error: no suitable queues\nExiting.",
			"no queue that its owner may use has what it asks for", 3},
		{"All I get is \"qsub: Unknown queue\", why?", "the cluster has no queue of that name", 1},
		{`RuntimeError: b'` + failed + `Invalid qos specification\n'`,
			"its QOS does not exist, or is not open to this account or partition", 1},
		{"[qsub: illegal -a value]\nusage: qsub [-a date_time]\n\t[-C prefix]\nHelp",
			"the value of -a is not valid", 3},
		{failed + "Invalid feature specification\n" + policy, "no node has a feature that it asks for", 1},
		{"_sbatch : error : Batch job submission failed : Requested node configuration is not available_",
			"no node has what it asks for", 1},
		{"sbatch: error:   --> error: no more than 12 hours\nsbatch: error:\n" + policy,
			`the site says "no more than 12 hours"`, 3},
		{`I see "drmaa.DeniedByDrmException: code 17: Job was rejected because job requests unknown queue "a.q"` +
			` with "run"`, "the cluster has no queue a.q", 1},
		{"DeniedByDrmException: code 17: error: no suitable queues",
			"no queue that its owner may use has what it asks for", 1},
		{"Output: 'Unable to read script file because of error: ERROR! -q option must have queue list argument'",
			"the option -q has no value", 1},
		{"It says 'qsub: Failed to save job/resv, refer server logs for details'. Why?",
			"the server could not store the job", 1},
		{"qsub: Please name a project with -P", "", 1},
		{failed + "Burst Buffer request invalid", "", 1},
	} {
		if got, lines := read(c.text); got.Why != c.why || lines != c.lines {
			t.Errorf("%s: took %d lines, as %q", c.text, lines, got.Why)
		}
	}
}

func TestASitesOwnWordsAreKept(t *testing.T) {
	said := []string{"sbatch: error: GPU jobs need a project", "sbatch: error:", failed + "Unspecified error"}
	if got, _ := read(strings.Join(said, "\n")); !slices.Equal(got.Lines, said) {
		t.Errorf("got %q", got.Lines)
	}
}

func TestALostAnswerMayHaveLeftAJob(t *testing.T) {
	lost, _ := read(failed + "Socket timed out on send/recv operation")
	refused, _ := read(policy)
	if !lost.Unsure || refused.Unsure {
		t.Errorf("got %+v and %+v", lost, refused)
	}
}

func TestGridEngineMayTakeAJobThatItCallsUnableToRun(t *testing.T) {
	got, lines := read("Unable to run job: warning: erin's job is not allowed to run in any queue\n" +
		"Your job 12 (\"a\") has been submitted\nExiting.")
	if !got.Taken || lines != 3 {
		t.Errorf("took %d lines, as %+v", lines, got)
	}
}

func TestWhatIsNoRefusal(t *testing.T) {
	for _, text := range []string{
		"sbatch: error: the site has set your time limit to 1 hour\nSubmitted batch job 12",
		"solver: Memory allocation failure: Out of space",
		"sbatch: warning: can't run 1 processes on 2 nodes, setting nnodes to 1",
		"qsub: waiting for job 12.head to start",
		"bash: qsub: command not found",
		"srun: error: n01: task 4: Out Of Memory",
		"srun: error: Unable to create step for job 12: More processors requested than permitted",
		"srun: job 12 queued and waiting for resources",
		"I have trouble with qsub: it hangs.",
		"I doubt that the requested node configuration is not available.",
	} {
		if got, lines := read(text); lines > 0 {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}
