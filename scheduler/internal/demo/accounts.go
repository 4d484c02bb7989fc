package demo

import "hpcq/parse/model"

// fairShares has no account's own, as under Slurm's usual algorithm.
var fairShares = []model.FairShare{
	{Account: "science", User: User, Factor: 0.82},
	{Account: "science", User: "dave", Factor: 0.33},
	{Account: "science", User: "erin", Factor: 0.25},
	{Account: "science", User: "frank", Factor: 0.9},
	{Account: "genomics", User: "bob", Factor: 0.41},
	{Account: "genomics", User: "carol", Factor: 0.58},
	{Account: "climate", User: "carol", Factor: 0.07},
}

// accountOf has carol work for two accounts.
func accountOf(h habit) string {
	switch {
	case h.user == "carol" && h.queue == "cpu":
		return "climate"
	case h.user == "bob" || h.user == "carol":
		return "genomics"
	}
	return "science"
}
