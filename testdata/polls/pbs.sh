outage='qstat: cannot connect to server pbs01 (errno=15010)'
answer() { cat "$data/openpbs/qstat-f-w-t.txt"; }
