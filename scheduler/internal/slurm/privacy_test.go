package slurm

import (
	"testing"

	"hpcq/parse/model"
	bt "hpcq/scheduler/internal/backendtest"
)

func configWith(private string) bt.Answer {
	return bt.Answer{Stdout: "PrivateData             = " + private + "\nSlurmUser               = slurm(64030)\n"}
}

func aliceAt(level string) bt.Answer {
	return bt.Answer{Stdout: "Current Association Manager state\n\nUser Records\n\n" +
		"UserName=alice(1001) DefAccount=dept DefWckey= AdminLevel=" + level + "\n"}
}

func databaseWith(controller, database string) bt.Answer {
	own := "\nSlurmDBD configuration:\n" + configWith(database).Stdout
	return bt.Answer{Stdout: configWith(controller).Stdout + own}
}

func TestWhomSlurmHidesJobsFrom(t *testing.T) {
	const config, level = "scontrol show config", "; scontrol show assoc_mgr flags=users users=alice"
	const database = "sacctmgr show config"
	private, archive := configWith("accounts,jobs"), databaseWith("none", "jobs")
	noAccounting := bt.Answer{Stdout: "Current Association Manager state\n\nNo users currently cached in Slurm.\n"}
	const jobs, history = model.OthersJobs, model.OthersHistory
	for name, c := range map[string]struct {
		user    string
		subject model.Subject
		answers []bt.Answer
		hidden  bool
		ran     string
	}{
		"open":          {"alice", jobs, []bt.Answer{configWith("none")}, false, config},
		"only usage":    {"alice", jobs, []bt.Answer{configWith("usage")}, false, config},
		"user":          {"alice", jobs, []bt.Answer{private, aliceAt("None")}, true, config + level},
		"no accounting": {"alice", jobs, []bt.Answer{private, noAccounting}, true, config + level},
		"operator":      {"alice", jobs, []bt.Answer{private, aliceAt("Operator")}, false, config + level},
		"administrator": {"alice", jobs, []bt.Answer{private, aliceAt("Administrator")}, false, config + level},
		"SlurmUser":     {"slurm", jobs, []bt.Answer{private}, false, config},
		"root":          {"root", jobs, nil, false, ""},
		"open database": {"alice", history, []bt.Answer{databaseWith("jobs", "none")}, false, database},
		"database":      {"alice", history, []bt.Answer{archive, aliceAt("None")}, true, database + level},
	} {
		script, b := answering(c.answers...)
		secrets, err := b.Secrets(t.Context(), c.user, c.subject)
		bt.Same(t, name+": error", err, nil)
		bt.Same(t, name+": hidden", secrets[c.subject], c.hidden)
		bt.Same(t, name+": commands", script.Ran(), c.ran)
	}
}

func TestWhatMayBeHiddenFromAllButOperatorsIsNotSettledInPassing(t *testing.T) {
	_, b := answering(configWith("usage"))
	secrets, _ := b.Secrets(t.Context(), "alice", model.OthersJobs)
	_, settlesUsage := secrets[model.OthersUsage]
	_, settlesReservations := secrets[model.OthersReservations]
	bt.Same(t, "usage", settlesUsage, false)
	bt.Same(t, "reservations", settlesReservations, true)
}

func TestAnAnswerThatLacksTheSettingIsNotANo(t *testing.T) {
	for words, c := range map[string]struct {
		subject model.Subject
		answers []bt.Answer
	}{
		"no PrivateData":        {model.OthersJobs, []bt.Answer{{}}},
		"who the operators are": {model.OthersJobs, []bt.Answer{configWith("jobs"), {}}},
		"settings of slurmdbd":  {model.OthersHistory, []bt.Answer{configWith("none")}},
	} {
		_, b := answering(c.answers...)
		_, err := b.Secrets(t.Context(), "alice", c.subject)
		bt.Says(t, err, words)
	}
}
