package slurm

import (
	"io"
	"strings"

	"hpcq/parse/internal/text"
)

// ReadShares reads each user's fair-share factor from sshare -P -o User,FairShare.
// A user with several accounts gets the best.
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
