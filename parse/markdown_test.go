package parse

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
)

const markdownJobs = "| JOBID | PARTITION | NAME | USER | ST |\n|---|---|---|---|---|\n| 12 | cpu | a | erin | PD |\n"

func TestAMarkdownTableIsRefusedByName(t *testing.T) {
	for _, table := range []string{
		markdownJobs,
		inReply(markdownJobs),
		"| Job id | Name | S |\n| :--- | :---: | ---: |\n| 12.srv | a | Q |\n",
		"|PARTITION|STATE|NODELIST|\n|-|-|-|\n|cpu*|idle|n[1-2]|\n",
	} {
		out := &model.Listing{}
		err := Read(strings.NewReader("Hello,\n\n"+table), time.UTC, out)
		if !strings.Contains(fmt.Sprint(err), "Markdown tables are not") || len(out.Jobs)+len(out.Nodes) > 0 {
			t.Errorf("in\n%s\ngot %d jobs, %d nodes and %v", table, len(out.Jobs), len(out.Nodes), err)
		}
	}
}

func TestOutputBesideAMarkdownTableIsRead(t *testing.T) {
	picture, out := readPicture(t, markdownJobs+squeueHead+squeueRow("7", "a", "erin", "PD", "(Priority)"))
	if len(out.Jobs) != 1 || out.Scheduler != model.Slurm {
		t.Errorf("got %d jobs of %v", len(out.Jobs), out.Scheduler)
	}
	const want = "not read: a Markdown table (lines 1-3): Markdown tables are not read"
	if account := picture.Account(); !strings.Contains(strings.Join(account, "\n"), want) {
		t.Errorf("got %q", account)
	}
}
