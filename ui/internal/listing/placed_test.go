package listing

import (
	"slices"
	"testing"

	"hpcq/parse/model"
)

func TestAFilterGoesByWhatIsKnownOfAccountsAndHosts(t *testing.T) {
	jobs := []*model.Job{
		{ID: "1", State: model.Running, Account: "physics", Hosts: "n1"},
		{ID: "2", State: model.Running, AccountUntold: true, Hosts: "head", Vnodes: "n1"},
		{ID: "3", State: model.Running, Hosts: "n2"},
	}
	for text, want := range map[string]string{"!account:physics": "3", "host:n1": "12", "!host:n1": "3"} {
		filter, _ := ParseFilter(text)
		if err := filter.Confirm(jobs, nil); err != nil {
			t.Fatal(err)
		}
		var got string
		for _, job := range filter.Apply(slices.Clone(jobs)) {
			got += job.ID
		}
		if got != want {
			t.Errorf("%s picks %s, want %s", text, got, want)
		}
	}
	if on := JobsOn(RowName{Name: "n1"}, jobs); !slices.Equal(on, jobs[:2]) {
		t.Errorf("n1 has %v", on)
	}
}

func TestAnAccountIsOneValueWhateverItsText(t *testing.T) {
	var jobs []*model.Job
	for _, account := range []string{"a", "b", "a,b", "a user:bob", `"a"`, `a"`, "!a", "a\u00a0b"} {
		jobs = append(jobs, &model.Job{Account: account})
	}
	for _, job := range jobs {
		filter, err := ParseFilter(AccountWord(job.Account))
		if got := filter.Apply(slices.Clone(jobs)); err != nil || !slices.Equal(got, []*model.Job{job}) {
			t.Errorf("%s picks %d jobs, %v", AccountWord(job.Account), len(got), err)
		}
	}
}
