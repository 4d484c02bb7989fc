package listing

import (
	"testing"

	"hpcq/parse/model"
)

func TestAJobGoesByTheNameThatIsShown(t *testing.T) {
	const run = "0b9d3c52-7a41-4f0e-9c11-5d2f6e8a7b30"
	step := &model.Job{Name: run, Comment: "rule_map_reads_wildcards_liver"}
	plain := &model.Job{Name: "train", Comment: "map_reads"}
	for _, c := range []struct {
		job     *model.Job
		pattern string
		want    bool
	}{
		{step, run, true},
		{step, "map_reads", true},
		{step, "map_reads (liver)", true},
		{step, "map_reads (lung)", false},
		{plain, "train", true},
		{plain, "map_reads", false},
	} {
		if got := goesBy(c.job, c.pattern); got != c.want {
			t.Errorf("%s goes by %q: got %t", c.job.Name, c.pattern, got)
		}
	}
}
