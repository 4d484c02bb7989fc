package slurm

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// Privacy is what one of Slurm's daemons keeps from ordinary users.
type Privacy struct {
	private   []string // the words of PrivateData
	slurmUser string
}

// ReadControllerPrivacy reads scontrol show config.
func ReadControllerPrivacy(r io.Reader) (Privacy, error) { return readPrivacy(text.NewLines(r)) }

// ReadDatabasePrivacy reads sacctmgr show config, which prints the settings of slurm.conf before slurmdbd's own.
func ReadDatabasePrivacy(r io.Reader) (Privacy, error) {
	lines := text.NewLines(r)
	for lines.NextContent() {
		if strings.HasPrefix(lines.Text, "SlurmDBD configuration") {
			return readPrivacy(lines)
		}
	}
	return Privacy{}, cmp.Or(lines.Err(), errors.New("its output lacks the settings of slurmdbd"))
}

func readPrivacy(lines *text.Lines) (Privacy, error) {
	settings := readSettings(lines)
	if lines.Err() != nil || !settings.has("PrivateData") {
		return Privacy{}, cmp.Or(lines.Err(), errors.New("its output has no PrivateData"))
	}
	slurmUser, _, _ := strings.Cut(settings.get("SlurmUser"), "(")
	return Privacy{private: commaList(settings.get("PrivateData")), slurmUser: slurmUser}, nil
}

// Hides reports whether the subject is kept from a user who is no operator.
func (p Privacy) Hides(subject model.Subject, user string) bool {
	word := map[model.Subject]string{
		model.OthersJobs:         "jobs",
		model.OthersHistory:      "jobs",
		model.OthersUsage:        "usage",
		model.OthersReservations: "reservations",
	}[subject]
	return user != p.slurmUser && hasWord(p.private, word)
}

// ReadIsOperator reads from scontrol show assoc_mgr flags=users whether the user is an operator or an administrator.
// A coordinator is neither, and sees only the jobs of their own accounts.
func ReadIsOperator(r io.Reader, user string) (bool, error) {
	lines := text.NewLines(r)
	if !lines.NextContent() || !strings.Contains(lines.Text, "Association Manager") {
		return false, cmp.Or(lines.Err(), errors.New("its output does not say who the operators are"))
	}
	isOperator := false
	for lines.NextContent() {
		if strings.HasPrefix(strings.ToLower(lines.Text), strings.ToLower("UserName="+user+"(")) {
			words := strings.Fields(lines.Text)
			isOperator = hasWord(words, "AdminLevel=Operator") || hasWord(words, "AdminLevel=Administrator")
		}
	}
	return isOperator, lines.Err()
}
