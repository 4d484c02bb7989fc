#!/bin/sh
# Builds hpcq, empties the lab's queues, seeds them, and waits until the seeded jobs have settled.
# It touches no scheduler unless the lab's own state is there. With LAB_AS_IT_IS set, it only builds.
set -e
folder=$1
lab_dir=$2
lab=$3

within_a_minute() {
	for _ in $(seq 300); do
		"$@" && return
		sleep 0.2
	done
	return 1
}

queues_are_empty() { [ -z "$(squeue -h)$(qstat -u '*')" ]; }

listed() { squeue -h "$@" | grep -q .; }

settled() {
	squeue -h -o %r | grep -q NeverSatisfied &&
		squeue -h -o %r | grep -q PerUser &&
		[ "$(qstat -u alice | grep -c Eqw)" = 2 ]
}

if [ ! -f "$lab_dir/slurmctld.pid" ]; then
	echo "the lab is not up; as root, run $lab up"
	exit 1
fi
chmod 755 "$folder"
CGO_ENABLED=0 go build -buildvcs=false -o "$folder/hpcq" ..
[ -z "${LAB_AS_IT_IS:-}" ] || exit 0

for user in alice bob carol; do scancel -Q -u $user; done
qdel -u alice,bob,carol || true
within_a_minute queues_are_empty || true
# A run that was killed leaves its spare queues behind.
for queue in use.q warn.q; do qconf -dq $queue 2>/dev/null || true; done
"$lab" seed

# Once alice has used more than her share, bob's job can take the GPUs before hers does, and be over.
within_a_minute listed -t R -n train || true
listed -t PD -n four-gpus || su bob -c 'cd && sbatch -Q -J four-gpus -p gpu --gres=gpu:4 -t 30 --wrap true'
within_a_minute settled
