package slurm

import (
	"strings"
	"testing"

	"hpcq/parse/rules"
)

func TestTheGroupThatAJobWasSubmittedUnderCountsByNameOrNumber(t *testing.T) {
	var site Site
	if err := site.Read(GroupSource, strings.NewReader("club:x:1001:\n")); err != nil {
		t.Fatal(err)
	}
	for group, want := range map[string]bool{"club": true, "1001": true, "1002": false} {
		ask := rules.Ask{User: "bob", Own: map[string]string{ownGroup: group}}
		if member, known := site.inGroup(ask, []string{"club"}); member != want || known != want {
			t.Errorf("under %s: a member is %v, and that is known is %v", group, member, known)
		}
	}
}
