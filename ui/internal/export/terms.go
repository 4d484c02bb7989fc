package export

import (
	"io"
	"strconv"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

// Reservations are the fields of a reservation.
var Reservations = []Field[model.Reservation]{
	{"cluster", func(r model.Reservation) Value { return text(r.Cluster) }},
	{"name", func(r model.Reservation) Value { return text(r.Name) }},
	{"id", func(r model.Reservation) Value { return text(r.ID) }},
	{"raw_state", func(r model.Reservation) Value { return text(r.RawState) }},
	{"start", func(r model.Reservation) Value { return moment(r.Start) }},
	{"end", func(r model.Reservation) Value { return moment(r.End) }},
	{"repeats", func(r model.Reservation) Value { return text(r.Repeats) }},
	{"floats", func(r model.Reservation) Value { return yesOrNo(model.AnswerOf(r.Floats)) }},
	{"maintenance", func(r model.Reservation) Value { return yesOrNo(model.AnswerOf(r.Maintenance)) }},
	{"nodes", func(r model.Reservation) Value { return list(r.Hosts) }},
	{"all_nodes", func(r model.Reservation) Value { return yesOrNo(model.AnswerOf(r.AllHosts)) }},
	{"cpus", func(r model.Reservation) Value { return number(r.SharedCPUs()) }},
	{"licences", func(r model.Reservation) Value { return list(r.Licences) }},
	{"users", func(r model.Reservation) Value { return list(r.Users) }},
	{"groups", func(r model.Reservation) Value { return list(r.Groups) }},
	{"accounts", func(r model.Reservation) Value { return list(r.Accounts) }},
	{"usable", func(r model.Reservation) Value { return yesOrNo(r.Usable) }},
}

// Limits are the fields of a limit.
var Limits = []Field[model.Allowance]{
	{"cluster", func(a model.Allowance) Value { return text(a.Cluster) }},
	{"kind", func(a model.Allowance) Value { return text(string(a.Setter)) }},
	{"name", func(a model.Allowance) Value { return text(a.Name) }},
	{"resource", func(a model.Allowance) Value { return text(string(a.Resource)) }},
	{"limit", func(a model.Allowance) Value { return number(a.Limit) }},
	{"used", func(a model.Allowance) Value { return number(a.Used) }},
	{"per", func(a model.Allowance) Value { return text(string(a.Per)) }},
	{"minimum", func(a model.Allowance) Value { return yesOrNo(model.AnswerOf(a.Minimum)) }},
	{"budget", func(a model.Allowance) Value { return yesOrNo(model.AnswerOf(a.Budget)) }},
	{"enforced", func(a model.Allowance) Value { return yesOrNo(a.Enforced) }},
	{"user", func(a model.Allowance) Value { return text(a.User) }},
	{"account", func(a model.Allowance) Value { return text(a.Account) }},
	{"queues", func(a model.Allowance) Value { return list(a.Queues) }},
	{"notes", func(a model.Allowance) Value { return list(a.Notes) }},
}

// freeCPUs is what a new job of the user's could get.
func freeCPUs(n *model.Node) Value {
	if !n.CPUs.Known() || !n.CPUsUsed.Known() {
		return Value{}
	}
	return count(n.Free("").CPUs)
}

func yesOrNo(answer model.Answer) Value {
	if answer == model.Unsure {
		return Value{}
	}
	return rawJSON(strconv.AppendBool(nil, answer == model.Yes))
}

// Caveat is an entry of "caveats": something that a cluster's part of a listing may lack.
type Caveat = Failure

// JSONWithCaveats is JSON with the key "caveats" too.
func JSONWithCaveats[T any](
	w io.Writer, name string, fields []Field[T], records []T, failures []Failure, caveats []Caveat,
	hidden []scheduler.Hidden,
) error {
	out := openJSON(w, name, fields, records, failures)
	_, _ = out.WriteString(",\n \"caveats\": ")
	writeArray(out, failureFields, caveats)
	return closeJSON(out, hidden)
}
