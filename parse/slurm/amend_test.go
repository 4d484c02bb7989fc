package slurm

import (
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// recordShown is that of a job of which scontrol shows those attributes.
func recordShown(t *testing.T, shown string) rules.Record {
	t.Helper()
	record := "JobId=7 JobName=a UserId=alice(1) GroupId=g(1) " + shown + " WorkDir=/ StdIn=/dev/null\n"
	records, err := ReadRecords(strings.NewReader(record+"JobId=8 WorkDir=/\n"), time.UTC, []string{"7"})
	if err != nil || len(records) != 1 {
		t.Fatal(records, err)
	}
	return records[0]
}

// amended gives the settings for a waiting job, or the refusal.
func amended(t *testing.T, shown string, to model.Amendment) string {
	t.Helper()
	rewrite, err := recordShown(t, "JobState=PENDING "+shown).Amend(to)
	if err != nil {
		return "refused: " + err.Error()
	}
	return strings.Join(rewrite.Commands[0], " ")
}

func TestAmendKeepsTheRestOfTheRequest(t *testing.T) {
	type to = model.Amendment
	gpus := func(count int) to { return to{GPUs: model.Some(count)} }
	const fourTasks = "NumCPUs=4 NumTasks=4 CPUs/Task=1 MinMemoryCPU=512M"
	for _, c := range []struct {
		shown string
		to    to
		want  string
	}{
		{"TimeLimit=00:10:00", to{Time: 90 * time.Second}, "TimeLimit=00:02:00"},
		{"TimeLimit=00:10:00 TimeMin=00:05:00", to{Time: 3 * time.Minute}, "TimeLimit=00:03:00 TimeMin=00:03:00"},
		{"", to{Queue: "a,b", QOS: "high", Account: "bio"}, "Partition=a,b QOS=high Account=bio"},

		{"MinMemoryCPU=512M", to{Memory: 2 * model.GiB}, "MinMemoryNode=2048"},
		{"TRES=node=2 MinMemoryNode=1G", to{Memory: 3 * model.GiB}, "MinMemoryNode=1536"},
		{"NumNodes=2 TRES=node=1 MinMemoryNode=1G", to{Memory: 3 * model.GiB}, "MinMemoryNode=3072"},
		{fourTasks, to{Memory: 1001 * model.MiB}, "MinMemoryCPU=251"},
		{"MemPerTres=gres/gpu:100", to{Memory: model.GiB}, "refused: it asks for memory for each GPU"},

		{
			"NumCPUs=4 CPUs/Task=4 MinCPUsNode=4 MinMemoryNode=1G TresPerTask=cpu=4", to{CPUs: 2},
			"NumCPUs=2 CPUsPerTask=2 MinCPUsNode=2 TresPerTask=cpu=2",
		},
		{fourTasks, to{CPUs: 8}, "NumCPUs=8 CPUsPerTask=2 MinCPUsNode=2 MinMemoryCPU=512"},
		{fourTasks, to{CPUs: 3}, "NumTasks=3 NumCPUs=3 CPUsPerTask=1 MinCPUsNode=1 MinMemoryCPU=512"},
		{"NumCPUs=4 NumTasks=4 MinCPUsNode=4", to{CPUs: 8}, "NumCPUs=8 CPUsPerTask=2 MinCPUsNode=4"},
		{fourTasks + " NtasksPerN:B:S:C=2:0:*:*", to{CPUs: 3}, "refused: 3 CPUs cannot be shared evenly"},
		{"CpusPerTres=gres/gpu:2", to{CPUs: 3}, "refused: it asks for CPUs for each GPU"},

		{"", gpus(1), "Gres=gpu:1"},
		{"TresPerNode=gres/tmp:10G", gpus(1), "Gres=tmp:10G,gpu:1"},
		{"TRES=node=2 TresPerNode=gres:gpu:a100:1,gres:mic:2", gpus(4), "Gres=gpu:a100:2,mic:2"},
		{"TresPerNode=gres/gpu:a100", gpus(2), "Gres=gpu:a100:2"},
		{"TresPerJob=gres/gpu:1", gpus(3), "TresPerJob=gres/gpu:3"},
		{"NumTasks=2 TresPerTask=cpu=1,gres/gpu=1", gpus(4), "TresPerTask=cpu=1,gres/gpu=2"},
		{"TRES=node=2", gpus(3), "refused: 3 GPUs cannot be shared evenly among its 2 nodes"},
		{"TresPerNode=gres/gpu:1", gpus(0), "refused: a job's last GPU"},
		{"TresPerNode=gres/gpu:a100:1,gres/gpu:v100:1", gpus(4), "refused: it asks for GPUs in more than one way"},
	} {
		got := amended(t, c.shown, c.to)
		isRefusedAsWanted := strings.HasPrefix(c.want, "refused") && strings.HasPrefix(got, c.want)
		if got != c.want && !isRefusedAsWanted {
			t.Errorf("%s, %v:\n got %s\nwant %s", c.shown, c.to.Flags(), got, c.want)
		}
	}
}

func TestARecordRestatesOnlyWhatSlurmMayMakeOfAChange(t *testing.T) {
	type to = model.Amendment
	const (
		waits = "JobState=PENDING "
		runs  = "JobState=RUNNING StartTime=2026-01-01T00:00:00 "
		least = " TimeMin=00:35:00"
	)
	shorter := to{Time: 4 * time.Hour}
	larger := to{Memory: 6 * model.GiB}
	oneGPU := to{GPUs: model.Some(1)}
	for _, c := range []struct {
		before string
		to     to
		after  string
		want   bool
	}{
		{least, shorter, runs + "TimeLimit=00:35:00" + least, true},
		{least, shorter, runs + "TimeLimit=05:00:00" + least, false},
		{least, shorter, waits + "TimeLimit=00:35:00" + least, false},
		{"", shorter, runs + "TimeLimit=00:35:00 TimeMin=N/A", false},

		{"MinMemoryNode=1G", larger, runs + "NumNodes=2 MinMemoryNode=6G", true},
		{"MinMemoryNode=1G", larger, runs + "NumNodes=2 MinMemoryNode=1G", false},
		{"NumCPUs=3 NumTasks=3 MinMemoryCPU=1G", larger, runs + "NumCPUs=16 MinMemoryCPU=2G", true},
		{"NumCPUs=3 NumTasks=3 MinMemoryCPU=1G", larger, runs + "NumCPUs=16 MinMemoryCPU=1G", false},
		{"TresPerNode=gres/gpu:2", oneGPU, runs + "NumNodes=2 TresPerNode=gres/gpu:1", true},
		{"TresPerNode=gres/gpu:2", oneGPU, runs + "NumNodes=2 TresPerNode=gres/gpu:2", false},

		{"Partition=a", to{Queue: "b,a"}, waits + "Partition=a,b", true},
		{"Partition=a", to{Queue: "b,a"}, waits + "Partition=a", false},
		{"Partition=a", to{Queue: "b,a"}, runs + "Partition=a", true},
		{"Partition=a", to{Queue: "b,c"}, runs + "Partition=a", false},
		{"QOS=normal", to{QOS: "HIGH,long"}, runs + "QOS=high", true},
		{"Account=bio", to{Account: "LAB1"}, waits + "Account=lab1", true},
		{"Account=bio", to{Account: "LAB1"}, waits + "Account=bio", false},
	} {
		rewrite, err := recordShown(t, waits+c.before).Amend(c.to)
		if err != nil {
			t.Fatal(err)
		}
		if got := recordShown(t, c.after).(rules.Restating).Restates(rewrite, c.to.Sets()[0]); got != c.want {
			t.Errorf("%s, with %v, became %s: got %v", c.before, c.to.Flags(), c.after, got)
		}
	}
}

func TestAnAccountAndAQOSAreGivenInLowerCase(t *testing.T) {
	rewrite, err := recordShown(t, "JobState=PENDING Account=bio").Amend(model.Amendment{Account: "LAB1", QOS: "High"})
	if err != nil || rewrite.Gives.Account != "lab1" || rewrite.Gives.QOS != "high" {
		t.Errorf("got %v, %v", rewrite.Gives.Flags(), err)
	}
}
