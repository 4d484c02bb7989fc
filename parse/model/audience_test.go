package model

import "testing"

func TestAnAudienceSaysWhatEachNameIs(t *testing.T) {
	for want, r := range map[string]Reservation{
		"account free":             {Accounts: []string{"free"}},
		"all but bob; group staff": {Users: []string{"-bob"}, Groups: []string{"staff"}},
		"a, b and 1 more":          {Users: []string{"a", "b", "c"}},
		"":                         {},
	} {
		if got := r.Audience(2); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
