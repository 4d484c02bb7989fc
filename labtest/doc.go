// Package labtest runs the hpcq binary against the real Slurm, Grid Engine and sshd that testdata/lab/lab starts.
// Its tests need root and the build tag "lab". They cancel the jobs of the lab's users, and seed it afresh.
package labtest
