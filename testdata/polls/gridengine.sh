outage='error: commlib error: got select error (Connection refused)'
answer() { cat "$data/gridengine/qstat-r.xml"; }
