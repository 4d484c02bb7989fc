package slurm

import (
	"hpcq/parse/internal/saved"
	"hpcq/parse/model"
)

// SavedFormats declares the saved output of Slurm that package parse recognises.
func SavedFormats() []saved.Format {
	return []saved.Format{
		{Scheduler: model.Slurm, IsHeader: IsTableHeader, Read: ReadTable},
		{Scheduler: model.Slurm, Start: `CLUSTER: \S+\s`, Read: ReadTable},
		{Scheduler: model.Slurm, Start: `JobId=\d`, Read: ReadJobDetails},
		{Scheduler: model.Slurm, Start: `NodeName=\S+ .*(Arch|CoresPerSocket|CPUAlloc)=`, Read: ReadNodeDetails},
		{
			Scheduler: model.Slurm,
			Start:     `PartitionName=`,
			Read: saved.Refuse("this describes partitions, not jobs or nodes; save the output of sinfo instead, " +
				"or add that of scontrol show job or show node"),
		},
		{
			Scheduler: model.Slurm,
			Start:     `\{\s*"(meta|jobs"\s*:\s*\[|nodes"\s*:\s*\[|sinfo|errors|last_update)`,
			Read: saved.Refuse("hpcq does not read Slurm's --json, which changes between versions; " +
				"save the output of squeue, sinfo or sacct -P instead"),
		},
	}
}
