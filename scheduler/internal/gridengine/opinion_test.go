package gridengine_test

import (
	"fmt"
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	bt "hpcq/scheduler/internal/backendtest"
	"hpcq/scheduler/internal/gridengine"
)

// trialsOf is what qalter -w printed of a job in the cell, in each of the modes.
func trialsOf(t *testing.T, name string, modes ...string) []bt.Answer {
	var answers []bt.Answer
	for _, mode := range modes {
		answer := fromTheCell(t, "trials/"+name+"-"+mode+".txt")
		if strings.Contains(answer.Stdout, "no suitable queues") {
			answer.Exit = 1
		}
		answers = append(answers, answer)
	}
	return answers
}

func TestAJobThatHasRoomIsTriedOnce(t *testing.T) {
	script, b := answering(trialsOf(t, "room", "p")...)
	opinion, err := b.Opinion(t.Context(), bt.Job(t, gridengine.Kind, "7.2"))
	bt.Same(t, "runnable, now and error", fmt.Sprint(opinion.Runnable, opinion.Now, err), "true true <nil>")
	bt.Same(t, "commands", script.Ran(), "qalter -w p 7")
}

func TestAJobThatHasNoRoomIsTriedOnAnEmptyCluster(t *testing.T) {
	for name, want := range map[string]struct {
		runnable bool
		words    string
	}{
		"at-quota": {true, `cannot run because it exceeds limit "alice/////" in rule "fair/2"`},
		"licence":  {true, `cannot run in PE "smp" because it only offers 0 slots`},
		"disabled": {true, "queue instance shut.q@vm is temporarily not available"},
		"unforced": {false, `does not request 'forced' resource "highmem" of queue instance big.q@vm`},
		"no-quota": {false, `cannot run because it exceeds limit "/////" in rule "fair/1"`},
		"licences": {false, "(-l matlab=3) cannot run globally because it offers only gc:matlab=2.000000"},
		"tokens":   {false, `cannot run in PE "smp" because it only offers 3 slots`},
	} {
		script, b := answering(trialsOf(t, name, "p", "v")...)
		opinion, err := b.Opinion(t.Context(), bt.Job(t, gridengine.Kind, "7"))
		bt.Same(t, name+": error", err, nil)
		bt.Same(t, name+": runnable", opinion.Runnable, want.runnable)
		bt.Same(t, name+": now", opinion.Now, false)
		bt.Same(t, name+": words", strings.Join(opinion.Words, "; "), want.words)
		bt.Same(t, name+": commands", script.Ran(), "qalter -w p 7; qalter -w v 7")
	}
}

func TestOpinionsLeaveTheRulingsOfTheRules(t *testing.T) {
	facts := theCell(t).facts(t)
	for name, want := range cellRulings {
		modes := []string{"p", "v"}
		if name == "room" {
			modes = modes[:1]
		}
		job := jobNamed(t, facts, name)
		_, b := answering(trialsOf(t, name, modes...)...)
		facts.Opinions = nil
		if opinion, err := b.Opinion(t.Context(), job); err == nil {
			facts.Opinions = map[string]rules.Opinion{job.Base: opinion}
		}
		bt.Same(t, name, rulingOn(job, facts), want)
	}
}

func TestAnEmptyClusterCannotJudgeALoadValue(t *testing.T) {
	_, b := answering(trialsOf(t, "load-value", "p", "v")...)
	_, err := b.Opinion(t.Context(), bt.Job(t, gridengine.Kind, "7"))
	bt.Says(t, err, "cannot test this job")
}

func TestAHeldJobIsNotLeftWithTheOption(t *testing.T) {
	script, b := answering(trialsOf(t, "held", "p")...)
	job := bt.Job(t, gridengine.Kind, "7")
	_, err := b.Opinion(t.Context(), job)
	bt.Says(t, err, "cannot test this job")
	job.State = model.Held
	_, err = b.Opinion(t.Context(), job)
	bt.Says(t, err, "cannot test this job")
	bt.Same(t, "commands", script.Ran(), "qalter -w p 7; qalter -w n 7")
}

func TestAFailedTrialIsNoRejection(t *testing.T) {
	for _, answers := range [][]bt.Answer{{masterIsDown}, append(trialsOf(t, "at-quota", "p"), masterIsDown)} {
		_, b := answering(answers...)
		_, err := b.Opinion(t.Context(), bt.Job(t, gridengine.Kind, "7"))
		bt.Says(t, err, "unable to contact qmaster")
	}
}
