outage='qstat: cannot connect to server srv (errno=111)'
answer() {
	echo "<Data>$(for i in 1 2 3 4 5; do echo "<Job><Job_Id>$i.srv</Job_Id><job_state>R</job_state></Job>"; done)</Data>"
}
