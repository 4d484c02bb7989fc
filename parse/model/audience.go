package model

import (
	"slices"
	"strings"
)

// Audience says who may use a reservation, with at most so many names in a row: "carol, dave; account bio", or
// "all but bob". It is empty if the reservation names nobody.
func (r *Reservation) Audience(most int) string {
	phrases := []string{
		admitted("", r.Users, most), admitted("group ", r.Groups, most), admitted("account ", r.Accounts, most),
	}
	return strings.Join(slices.DeleteFunc(phrases, func(phrase string) bool { return phrase == "" }), "; ")
}

func admitted(noun string, names []string, most int) string {
	var allowed, denied []string
	for _, name := range names {
		switch other, isDenied := strings.CutPrefix(name, "-"); {
		case name == "+":
			allowed = append(allowed, "all")
		case !isDenied:
			allowed = append(allowed, noun+name)
		case other != "":
			denied = append(denied, noun+other)
		}
	}
	switch {
	case len(denied) == 0:
		return Abridge(allowed, most)
	case len(allowed) == 0:
		return "all but " + Abridge(denied, most)
	}
	return Abridge(allowed, most) + " but " + Abridge(denied, most)
}
