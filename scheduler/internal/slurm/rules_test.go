package slurm

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
)

func fromTheSite(t *testing.T, files string) []bt.Answer {
	var answers []bt.Answer
	for file := range strings.FieldsSeq(files) {
		answers = append(answers, bt.Recording(t, "slurm-site/"+file+".txt"))
	}
	return answers
}

const (
	ofTheController = "config partitions nodes reservations licences usage"
	askingScontrol  = "scontrol show config; scontrol --all --oneliner show partition; " +
		"scontrol --all --details --oneliner show node; scontrol --oneliner show reservation; " +
		"scontrol --oneliner show licenses; "
)

func TestTheRulesOfOneUserAreAskedForInTheCLocale(t *testing.T) {
	answers := append(fromTheSite(t, ofTheController+" qos associations"), bt.Answer{Stdout: "alice bob\n"})
	script, b := answering(answers...)
	book, err := b.Book(t.Context(), "alice")
	bt.Same(t, "error", err, nil)
	bt.Same(t, "commands", strings.Replace(script.Ran(), askingScontrol, "", 1),
		"scontrol show assoc_mgr flags=users,assoc,qos users=alice; "+
			"sacctmgr --parsable2 show qos format=Name,Flags,UsageFactor,LimitFactor,"+
			"MaxTRESPU,MaxTRESPA,MaxJobsPU,MaxJobsPA,MaxSubmitPU,MaxSubmitPA; "+
			"sacctmgr --parsable2 show assoc format=Account,User,Partition,QOS,DefaultQOS cluster=site users=alice; "+
			"id -Gn -- alice")
	club := book.Terms(rules.Ask{User: "alice", Queues: []string{"club"}})[0]
	bt.Same(t, "refusals and unseen in her group's queue", fmt.Sprint(club.Refusals, club.Unseen), "[] []")
	for _, cmd := range script.Commands {
		bt.Same(t, cmd.Args[0]+" has the C locale", slices.Contains(cmd.Env, "LC_ALL=C"), true)
	}
}

func TestASiteWithoutADatabaseIsNotAskedOfOne(t *testing.T) {
	answers := fromTheSite(t, "config partitions nodes reservations licences groups")
	answers[0].Stdout = strings.ReplaceAll(answers[0].Stdout, "accounting_storage/slurmdbd", "(null)")
	script, b := answering(answers...)
	_, err := b.Book(t.Context(), "")
	bt.Same(t, "error", err, nil)
	bt.Same(t, "commands", script.Ran(), askingScontrol+"getent group -- bob")
}

func TestADatabaseThatIsDownCostsOnlyWhatItWouldTell(t *testing.T) {
	down := bt.Answer{Stderr: "sacctmgr: error: failed to open persistent connection to host:db:6819", Exit: 1}
	script, b := answering(append(fromTheSite(t, ofTheController), down)...)
	book, err := b.Book(t.Context(), "alice")
	bt.Same(t, "error", err, nil)
	bt.Same(t, "questions to the database", strings.Count(script.Ran(), "sacctmgr"), 1)
	longest := book.Terms(rules.Ask{User: "alice", QOS: "long"})[0].Bounds[0]
	bt.Same(t, "doubt", longest.Doubt.What, "the flags of QOS long (slurmdbd does not answer)")
}

func TestASilentControllerIsAskedOnce(t *testing.T) {
	script, b := answering(bt.Answer{Stderr: "slurm_load_ctl_conf error: Unable to contact slurm controller", Exit: 1})
	_, err := b.Book(t.Context(), "alice")
	bt.Says(t, err, "Unable to contact")
	bt.Same(t, "commands", script.Ran(), "scontrol show config")
}

func TestAFieldThatSqueueLacksDoesNotCostTheListing(t *testing.T) {
	lacking := func(answer bt.Answer, field string) bt.Answer {
		answer.Stderr = "squeue: error: Invalid job format specification: " + field + "\n"
		return answer
	}
	withoutGPUs := records(".", strings.Replace(queuedRow, "cpu=1 N/A N/A N/A", "   ", 1))
	_, b := answering(lacking(withoutGPUs, "tres-alloc"), lacking(fromTheSite(t, "jobs")[0], "Exclusive"))
	var out model.Listing
	bt.Same(t, "error", b.Jobs(t.Context(), backend.Query{}, &out), nil)
	bt.Same(t, "warning", out.Warning, "")
	bt.Same(t, "state", out.Jobs[0].State, model.Running)
	bt.Same(t, "CPUs", out.Jobs[0].CPUs, model.Opt[int]{})
	bt.Same(t, "GPUs", out.Jobs[0].GPUs, model.Opt[int]{})

	entries, err := b.Entries(t.Context(), backend.Query{})
	bt.Same(t, "error", err, nil)
	bt.Same(t, "the last request", entries[len(entries)-1].Job.Name, "laid-out")
}
