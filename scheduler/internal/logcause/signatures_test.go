package logcause

import (
	"slices"
	"strings"
	"testing"
)

var everyFlag = Flags{
	MoreMemory: "--mem=8G", MoreTime: "--time=2:00:00", OneGPU: "--gpus=1", Tasks: "--ntasks",
	Bash: "-S /bin/bash", AvoidNode: "--exclude", StartHere: "-cwd",
}

func TestEachSignatureFindsItsSampleAndNotItsMiss(t *testing.T) {
	for _, known := range signatures() {
		t.Run(known.Name, func(t *testing.T) {
			found, isKnown := Find(known.Sample, "")
			if !isKnown || found.root.signature != known {
				t.Fatalf("its sample gives %q", found.Cause)
			}
			for _, words := range []string{found.Cause, found.Advice(everyFlag), found.Advice(Flags{})} {
				if strings.ContainsAny(words, "{}") || strings.Contains(words, "[,") {
					t.Errorf("%q has a gap", words)
				}
			}
			for _, name := range found.root.names {
				if !strings.Contains(strings.Join(found.Lines, "\n"), name) {
					t.Errorf("%q is not in the quoted lines %q", name, found.Lines)
				}
			}
			if missed, isKnown := Find(known.Miss, ""); isKnown && missed.root.signature == known {
				t.Errorf("it finds its miss, as %q", missed.Cause)
			}
		})
	}
}

func TestEachSignatureIsWhole(t *testing.T) {
	var names []string
	var topics []topic
	for _, known := range signatures() {
		if slices.Contains(names, known.Name) {
			t.Errorf("two are called %q", known.Name)
		}
		names = append(names, known.Name)
		topics = append(topics, known.Topic)
	}
	roles := []role{verdict, fatal, vague, complaint, aside, fallout, relay, hint}
	for _, known := range signatures() {
		if known.Cause == "" || known.Miss == "" || !slices.Contains(roles, known.Role) {
			t.Errorf("%s lacks a cause, a miss or a role", known.Name)
		}
		if !strings.Contains(known.Advice, ". ") {
			t.Errorf("%s has no next step", known.Name)
		}
		for _, later := range slices.Concat(known.LeadsTo, known.MayLeadTo) {
			if !slices.Contains(topics, later) {
				t.Errorf("%s leads to %q, which is no signature's topic", known.Name, later)
			}
		}
		for _, p := range known.Match {
			if p.clues == nil && !known.AfterTraceback {
				t.Errorf("%s has no plain text in %s, so it would run on every line", known.Name, p)
			}
		}
	}
}

func TestOnlyALackOfTheJobsOwnMemoryWantsMore(t *testing.T) {
	for log, want := range map[string]bool{
		"Error: cannot allocate vector of size 7.5 Gb":                             true,
		`Exception in thread "main" java.lang.OutOfMemoryError: Java heap space`:   false,
		"torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 20.00 MiB.": false,
	} {
		if found, isKnown := Find(log, ""); !isKnown || found.WantsMemory() != want {
			t.Errorf("%s gives %q, which wants memory: %t", log, found.Cause, found.WantsMemory())
		}
	}
}

func TestTheFolderOfAJobIsBlamedOnlyForARelativePath(t *testing.T) {
	for file, want := range map[string]bool{"data/in.csv": true, "/data/in.csv": false} {
		found, _ := Find("FileNotFoundError: [Errno 2] No such file or directory: '"+file+"'", "")
		if advice := found.Advice(everyFlag); strings.Contains(advice, "-cwd") != want {
			t.Errorf("the advice for %s is %q", file, advice)
		}
	}
}
