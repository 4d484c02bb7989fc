#!/usr/bin/env bash
# Gives the lab's Grid Engine the rules of a real site, for the jobs of two projects. Other jobs cannot use them.
#   rules.sh add | remove | show
set -euo pipefail

[[ -d ${LAB:-/var/tmp/hpcq-lab} ]] || { echo "the lab is not up; as root, run testdata/lab/lab up" >&2; exit 1; }
host=$(qconf -sel)
file=$(mktemp)
trap 'rm -f "$file"' EXIT

# load OPTION gives qconf the object on stdin.
load() {
	cat >"$file"
	qconf "$1" "$file"
}

# with SETTING... changes the object on stdin. Each setting is "name value".
with() {
	local setting script=
	for setting; do script+="s/^${setting%% *} .*/$setting/;"; done
	sed "$script"
}

queue() { qconf -sq | with "hostlist $host" "load_thresholds NONE" "pe_list NONE" "projects optics genome" "$@" | load -Aq; }

environment() {
	printf '%s\n' "pe_name $1" "slots $2" "allocation_rule $3" "user_lists NONE" "xuser_lists NONE" \
		"start_proc_args NONE" "stop_proc_args NONE" "control_slaves FALSE" "job_is_first_task TRUE" \
		"urgency_slots min" "accounting_summary FALSE" "qsort_args NONE" | load -Ap
}

add() {
	{
		qconf -sc
		echo "matlab matlab INT <= YES JOB 0 0"
		echo "token token INT <= YES YES 0 0"
		echo "gpu gpu INT <= YES YES 0 0"
		echo "scratch scratch MEMORY <= YES YES 0 0"
		echo "highmem highmem BOOL == FORCED NO 0 0"
	} | load -Mc
	qconf -aattr exechost complex_values matlab=2,token=6 global
	qconf -aattr exechost complex_values scratch=10G "$host"
	qconf -au bob club
	for project in optics genome probe; do
		printf '%s\n' "name $project" "oticket 0" "fshare 0" "acl NONE" "xacl NONE" | load -Aprj
	done
	qconf -aattr queue xprojects optics,genome all.q low.q
	environment smp 99 '$pe_slots'
	environment mpi 10 '$fill_up'
	environment pair 99 2
	environment orphan 99 '$fill_up'
	queue "qname short.q" "slots 6" "h_rt 1:00:00" "pe_list smp mpi pair"
	queue "qname long.q" "slots 4" "h_rt 48:00:00" "h_vmem 4G" "pe_list mpi" "user_lists club"
	queue "qname big.q" "slots 8" "pe_list smp mpi" "complex_values highmem=TRUE"
	queue "qname gpu.q" "slots 4" "h_rt 12:00:00" "pe_list smp" "complex_values gpu=2" "projects optics"
	queue "qname shut.q" "slots 4" "initial_state disabled"
	queue "qname probe.q" "projects probe"
	load -Arqs <<-END
		{
		name fair
		enabled TRUE
		limit users carol queues big.q to slots=0
		limit users {alice,carol} projects optics,genome to slots=4
		}
		{
		name tokens
		enabled TRUE
		limit projects genome to token=3
		}
	END
}

jobs_left() {
	qstat -u '*' -ext | awk '$6 ~ /^(optics|genome|probe)$/ { print $1 }' | sort -u
}

# remove goes on after a failure, since add may have stopped part of the way.
remove() {
	set +e
	jobs_left | xargs -r qdel
	for _ in $(seq 300); do
		[[ -n $(jobs_left) ]] || break
		sleep 0.2
	done
	qconf -drqs fair,tokens
	for name in short long big gpu shut probe; do qconf -dq $name.q; done
	for name in smp mpi pair orphan; do qconf -dp $name; done
	qconf -dattr queue xprojects optics,genome all.q low.q
	qconf -dprj optics,genome,probe
	qconf -dul club
	qconf -dattr exechost complex_values matlab=2,token=6 global
	qconf -dattr exechost complex_values scratch=10G "$host"
	qconf -sc | grep -vE '^(matlab|token|gpu|scratch|highmem) ' | load -Mc
}

# show prints all that add changes. qconf fails where there is none of something.
show() {
	qconf -sc -sq '*' -spl -sprjl -sul -srqs 2>&1 || true
	qconf -se global -se "$host" | grep complex_values
}

case ${1:-} in
add | remove | show) "$1" ;;
*) sed -n '2,3s/^# //p' "$0"; exit 2 ;;
esac
