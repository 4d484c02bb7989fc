package slurm

import (
	"io"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// FairShareFormat is the argument of sshare -P -o whose output ReadFairShares reads.
const FairShareFormat = "Account,User,FairShare"

// ReadFairShares reads the factor of each user in each account, and an account's own where Slurm gives one.
// A user who has one for each of several partitions gets the best.
func ReadFairShares(r io.Reader) ([]model.FairShare, error) {
	var shares []model.FairShare
	places := map[[2]string]int{}
	lines := text.NewLines(r)
	for lines.NextContent() {
		account, rest, _ := strings.Cut(strings.TrimSpace(lines.Text), "|")
		user, value, _ := strings.Cut(rest, "|")
		factor, ok := text.Float(value)
		if !ok || factor < 0 || factor > 1 {
			continue
		}
		at, isListed := places[[2]string{account, user}]
		if !isListed {
			at = len(shares)
			places[[2]string{account, user}] = at
			shares = append(shares, model.FairShare{Account: account, User: user})
		}
		shares[at].Factor = max(shares[at].Factor, factor)
	}
	return shares, lines.Err()
}

// ReadShares reads each user's fair-share factor from sshare -P -o User,FairShare.
// A user with several accounts gets the best.
//
// Deprecated: Use ReadFairShares, which keeps each account's.
func ReadShares(r io.Reader) (map[string]float64, error) {
	shares := map[string]float64{}
	lines := text.NewLines(r)
	for lines.NextContent() {
		user, value, _ := strings.Cut(lines.Text, "|")
		if share, ok := text.Float(value); ok && user != "" {
			shares[user] = max(shares[user], share)
		}
	}
	return shares, lines.Err()
}
