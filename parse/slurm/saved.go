package slurm

import (
	"hpcq/parse/internal/saved"
	"hpcq/parse/model"
)

// SavedFormats declares the saved output of Slurm that package parse recognises beside that of the Finders.
func SavedFormats() []saved.Format {
	return []saved.Format{
		{
			Scheduler: model.Slurm,
			Start:     `\{\s*"(meta|jobs"\s*:\s*\[|nodes"\s*:\s*\[|sinfo|errors|last_update)`,
			Read: saved.Refuse("hpcq does not read Slurm's --json, which changes between versions; " +
				"save the output of squeue, sinfo or sacct -P instead"),
		},
	}
}
