outage='slurm_load_jobs error: Socket timed out on send/recv operation'
# squeue answers with whatever separator it is given.
for arg; do
	case $arg in --Format=*) sep=${arg#*:}; sep=${sep%%,*} ;; esac
done
answer() {
	for id in JOBID 1 2 3; do
		for cell in $id name alice acct cpu normal RUNNING None cpu=1 N/A N/A N/A 1 cn1 100 200 300 0:01 1:00 '(null)' 0 /w 1; do
			printf %s "$cell$sep"
		done
		echo .
	done
}
