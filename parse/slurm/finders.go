package slurm

import (
	"hpcq/parse/internal/saved"
	"hpcq/parse/model"
)

// Finders declares the blocks of Slurm that package parse looks for in a message.
func Finders() []saved.Finder {
	return []saved.Finder{
		{Scheduler: model.Slurm, Find: findTable},
		{Scheduler: model.Slurm, Find: pastedJobs.find},
		{Scheduler: model.Slurm, Find: pastedNodes.find},
		{Scheduler: model.Slurm, Find: findUnusedRules},
		{Scheduler: model.Slurm, Find: findMail},
		{Scheduler: model.Slurm, Find: findSeff},
		{Scheduler: model.Slurm, Find: findHeadless},
		{Scheduler: model.Slurm, Find: findJSON},
		{Scheduler: model.Slurm, Find: findJobAfterWords},
	}
}
