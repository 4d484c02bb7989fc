package slurm

import (
	"io"

	"hpcq/parse/model"
)

// SessionFormat is the argument of squeue -O whose output ReadSessionless reads.
func (s Separator) SessionFormat() string { return s.format([]string{"JobID", "AllocSID"}) }

// ReadSessionless reads the ids of the jobs that no login session submitted, as is the case with those of scrontab.
func ReadSessionless(r io.Reader, sep Separator) (map[string]bool, error) {
	sessionless := map[string]bool{}
	rows := delimited{sep: sep, end: recordEnd + "\n", width: 2, asText: copied}
	var damage model.Listing
	err := rows.read(r, &damage, func(cells []string) error {
		// Slurm's "no value", as a signed or an unsigned number.
		if cells[1] == "-2" || cells[1] == "4294967294" {
			sessionless[cells[0]] = true
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return sessionless, damage.Incomplete()
}
