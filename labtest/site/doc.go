// Package site tests hpcq's outlooks against the realistic Slurm of testdata/lab/site, which is their judge.
// Its tests build only with the tag lab, and need root.
package site
