package export

import (
	"slices"

	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
)

// Users are the fields of a user.
var Users = slices.Concat(loads, []Field[*listing.UserLoad]{
	{"accounts", func(u *listing.UserLoad) Value { return list(u.Accounts) }},
	fairSharesField,
})

// Accounts are the fields of an account.
var Accounts = slices.Concat(loads, []Field[*listing.UserLoad]{
	{"users", func(a *listing.UserLoad) Value { return list(a.Users) }},
	fairSharesField,
})

var fairSharesField = Field[*listing.UserLoad]{
	"fair_shares", func(u *listing.UserLoad) Value { return objects(fairShares, u.FairShares) },
}

var fairShares = []Field[model.FairShare]{
	{"account", func(s model.FairShare) Value { return text(s.Account) }},
	{"user", func(s model.FairShare) Value { return text(s.User) }},
	{"fair_share", func(s model.FairShare) Value { return fraction(&s.Factor) }},
}

func stateCount(state model.State) Field[*listing.UserLoad] {
	return Field[*listing.UserLoad]{
		Name:  state.String(),
		Value: func(u *listing.UserLoad) Value { return count(u.Counts[state]) },
	}
}

// loads are the fields that users and accounts share.
var loads = []Field[*listing.UserLoad]{
	{"cluster", func(u *listing.UserLoad) Value { return text(u.Cluster) }},
	{"name", func(u *listing.UserLoad) Value { return text(u.Name) }},
	stateCount(model.Errored),
	stateCount(model.Failed),
	stateCount(model.Running),
	stateCount(model.Suspended),
	stateCount(model.Pending),
	stateCount(model.Held),
	{"cpus", func(u *listing.UserLoad) Value { return count(u.CPUs) }},
	{"gpus", func(u *listing.UserLoad) Value { return count(u.GPUs) }},
	{"share", func(u *listing.UserLoad) Value { return fraction(u.Share) }},
	{"oldest_wait_seconds", func(u *listing.UserLoad) Value { return seconds(u.OldestWait) }},
	{"fair_share", func(u *listing.UserLoad) Value { return fraction(u.FairShare) }},
}
