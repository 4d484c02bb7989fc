package faulttest

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"hpcq/parse/slurm"
)

// A bigSite is a made-up Slurm with 1,000 busy nodes, 500 users in 50 accounts with limits, a licence, a reservation
// and coming maintenance. What its commands print is in files, with savedSeparator between the cells.
type bigSite struct {
	random  *rand.Rand
	now     int64
	nodes   []*bigNode
	jobs    []cells
	running map[string]int // jobs, by user
	cpus    map[string]int // in use, by account
}

const (
	bigUsers, bigAccounts = 500, 50
	bigJobs               = 100_000
	savedSeparator        = "¦"
	// replayProgram prints a file, with the separator that the arguments after it ask for.
	replayProgram = "replay"
)

// cells is a row, by the names that squeue and sinfo give their fields.
type cells map[string]string

type bigNode struct {
	name, queue                    string
	memory, gpus                   int
	cpusUsed, memoryUsed, gpusUsed int
	down                           bool
}

// bigRequest is what a job asks for. Its memory is in MiB.
type bigRequest struct {
	user, cpus, memory, gpus, nodes, hours int
	queue, licence                         string
}

func (r bigRequest) owner() string   { return fmt.Sprintf("user%03d", r.user) }
func (r bigRequest) account() string { return fmt.Sprintf("lab%02d", r.user%bigAccounts) }

// newBigSite has so many different requests among its waiting jobs.
func newBigSite(requests int) *bigSite {
	s := &bigSite{
		random: rand.New(rand.NewPCG(1, 2)), now: time.Now().Unix(), running: map[string]int{}, cpus: map[string]int{},
	}
	for i := range 1000 {
		node := &bigNode{name: fmt.Sprintf("n%04d", i), queue: "cpu", memory: 256_000, down: i%97 == 0}
		switch {
		case i >= 950:
			node.queue = "bigmem"
			node.memory = 2_000_000
		case i >= 800:
			node.queue = "gpu"
			node.gpus = 4
		}
		s.nodes = append(s.nodes, node)
		s.fill(node)
	}
	wishes := make([]bigRequest, min(requests, bigJobs))
	for i := range wishes {
		wishes[i] = s.draw(i % bigUsers)
		if requests >= bigJobs {
			wishes[i].memory += i / bigUsers // so that no two are the same
		}
	}
	for i := 0; len(s.jobs) < bigJobs; i++ {
		s.addWaiting(wishes[i%len(wishes)], i)
	}
	return s
}

func (s *bigSite) oneOf(choices ...int) int { return choices[s.random.IntN(len(choices))] }

func (s *bigSite) draw(user int) bigRequest {
	r := bigRequest{
		user: user, queue: "cpu", cpus: s.oneOf(1, 1, 2, 4, 4, 8, 12, 16, 32), nodes: s.oneOf(1, 1, 1, 1, 1, 1, 2, 8),
		memory: 1024 * s.oneOf(1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 100), hours: s.oneOf(1, 2, 4, 8, 12, 24, 48),
	}
	switch s.random.IntN(20) {
	case 0, 1, 2:
		r.queue = "gpu"
		r.gpus = s.oneOf(1, 1, 2, 4)
	case 3:
		r.queue = "bigmem"
		r.memory *= 10
	case 4:
		r.licence = "matlab:1"
	}
	return r
}

// fill starts jobs on the node until it has little left.
func (s *bigSite) fill(node *bigNode) {
	for try := 0; try < 200 && !node.down; try++ {
		r := s.draw(s.random.IntN(bigUsers))
		fits := node.cpusUsed+r.cpus <= 64 && node.memoryUsed+r.memory <= node.memory &&
			node.gpusUsed+r.gpus <= node.gpus
		if !fits || r.queue != node.queue || r.nodes > 1 || r.licence != "" {
			continue
		}
		node.cpusUsed += r.cpus
		node.memoryUsed += r.memory
		node.gpusUsed += r.gpus
		s.running[r.owner()]++
		s.cpus[r.account()] += r.cpus
		s.add(r, cells{"State": "RUNNING", "NodeList": node.name, "StartTime": fmt.Sprint(s.now - 600)})
	}
}

// addWaiting holds one job in fifty, and has one in ten wait for the job before it.
func (s *bigSite) addWaiting(r bigRequest, i int) {
	state := cells{"State": "PENDING", "Reason": "Priority"}
	switch s.random.IntN(50) {
	case 0:
		state["Reason"] = "JobHeldUser"
	case 1, 2, 3, 4, 5:
		state["Reason"] = "Dependency"
		state["Dependency"] = fmt.Sprintf("afterok:%d(unfulfilled)", len(s.jobs))
	}
	state["SubmitTime"] = fmt.Sprint(s.now - int64(bigJobs-i))
	s.add(r, state)
}

func (s *bigSite) add(r bigRequest, state cells) {
	id := fmt.Sprint(len(s.jobs) + 1)
	tres := fmt.Sprintf("cpu=%d,mem=%dM,node=%d", r.cpus*r.nodes, r.memory*r.nodes, r.nodes)
	job := cells{
		"JobArrayID": id, "Name": "sample_" + id, "UserName": r.owner(), "GroupID": "100", "Account": r.account(),
		"Partition": r.queue, "QOS": "normal", "Reason": "None", "tres-alloc": tres, "NodeList": "",
		"NumTasks": fmt.Sprint(r.nodes), "NumNodes": fmt.Sprint(r.nodes), "MaxNodes": fmt.Sprint(r.nodes),
		"cpus-per-task": fmt.Sprint(r.cpus), "MinCPUs": fmt.Sprint(r.cpus), "MinMemory": fmt.Sprint(r.memory, "M"),
		"SubmitTime": fmt.Sprint(s.now - 900), "TimeUsed": "0:00", "TimeLimit": fmt.Sprint(r.hours, ":00:00"),
		"exit_code": "0:0", "WorkDir": "/home/" + r.owner(), "PriorityLong": "1000", "MinTime": "0:00",
		"Licenses": cmp.Or(r.licence, "(null)"), "ReqNodes": "", "ExcNodes": "", "OverSubscribe": "OK", "Exclusive": "",
		"SCT": "*:*:*", "Contiguous": "0", "NTPerNode": "0", "MinTmpDisk": "0", "SiblingsActive": "NA",
		"Dependency": "(null)", "Reservation": "(null)", "Feature": "(null)", "BurstBuffer": "(null)",
		"Comment": "(null)",
	}
	if r.gpus > 0 {
		job["tres-per-node"] = fmt.Sprint("gres/gpu:", r.gpus)
		job["tres-alloc"] += fmt.Sprint(",gres/gpu=", r.gpus*r.nodes)
	}
	maps.Copy(job, state)
	s.jobs = append(s.jobs, job)
}

// printed is the rows in one of hpcq's formats, under a header.
func printed(format string, rows []cells) string {
	fields := strings.Split(strings.TrimSuffix(format, ":"+savedSeparator+"."), ":"+savedSeparator+",")
	var text strings.Builder
	text.WriteString(strings.Join(fields, savedSeparator) + savedSeparator + ".\n")
	for _, row := range rows {
		for _, field := range fields {
			cell, given := row[field]
			if !given {
				cell = "N/A"
			}
			text.WriteString(cell + savedSeparator)
		}
		text.WriteString(".\n")
	}
	return text.String()
}

// nodeTexts is what sinfo and scontrol print.
func (s *bigSite) nodeTexts() (table, records string) {
	var rows []cells
	var text strings.Builder
	for _, n := range s.nodes {
		state, reason, gres, gresUsed := "mixed", "none", "(null)", "(null)"
		if n.down {
			state, reason = "down", "power supply"
		}
		if n.gpus > 0 {
			gres, gresUsed = fmt.Sprint("gpu:", n.gpus), fmt.Sprint("gpu:", n.gpusUsed)
		}
		rows = append(rows, cells{
			"NodeList": n.name, "Partition": n.queue, "StateLong": state, "Reason": reason, "Gres": gres,
			"GresUsed": gresUsed, "CPUsState": fmt.Sprintf("%d/%d/0/64", n.cpusUsed, 64-n.cpusUsed),
			"Memory": fmt.Sprint(n.memory), "AllocMem": fmt.Sprint(n.memoryUsed),
		})
		const format = "NodeName=%s CPUAlloc=%d CPUEfctv=64 CPUTot=64 AvailableFeatures=ib Gres=%s GresUsed=%s " +
			"RealMemory=%d AllocMem=%d State=%s ThreadsPerCore=1 TmpDisk=0 Partitions=%s BootTime=None Reason=%s\n"
		fmt.Fprintf(&text, format,
			n.name, n.cpusUsed, gres, gresUsed, n.memory, n.memoryUsed, strings.ToUpper(state), n.queue, reason)
	}
	return printed(slurm.Separator(savedSeparator).NodesFormat(), rows), text.String()
}

// usage puts every fifth account at its limit on CPUs, and lets each user run 30 jobs.
func (s *bigSite) usage() (counts, associations string) {
	const record = "ClusterName=site Account=%s UserName=%s Partition= ID=1\n    ParentAccount=%s\n    GrpTRES=cpu=%s\n"
	counts = "Association Records\n\n" + fmt.Sprintf(record, "root", "", "", "N(0)")
	associations = "Account|User|Partition|QOS|Def QOS\n"
	byUser := ""
	for user := range bigUsers {
		r := bigRequest{user: user}
		if used := s.cpus[r.account()]; user < bigAccounts {
			counts += fmt.Sprintf(record, r.account(), "", "root(1)", fmt.Sprintf("%d(%d)", used+user%5*500, used))
		}
		named := fmt.Sprintf("%s(%d)", r.owner(), 2000+user)
		counts += fmt.Sprintf(record, r.account(), named, "", "N(0)")
		associations += r.account() + "|" + r.owner() + "||normal|normal\n"
		byUser += fmt.Sprintf("      %s\n        MaxJobsPU=30(%d)\n", named, s.running[r.owner()])
	}
	return counts + "\nQOS Records\n\nQOS=normal(1)\n    User Limits\n" + byUser, associations
}

// install writes the site's commands into a folder.
func (s *bigSite) install(b *testing.B, folder string) {
	config, err := os.ReadFile("../testdata/slurm-site/config.txt")
	if err != nil {
		b.Fatal(err)
	}
	const partition = "PartitionName=%s AllowGroups=ALL AllowAccounts=ALL AllowQos=ALL " +
		"MaxTime=2-00:00:00 Nodes=%s State=UP\n"
	const reservation = "ReservationName=%s StartTime=%d EndTime=%d Nodes=%s Flags=%s Users=root State=%s\n"
	table, records := s.nodeTexts()
	counts, associations := s.usage()
	separator := slurm.Separator(savedSeparator)
	files := map[string]string{
		"queue.txt":   printed(separator.QueueFormat(), s.jobs),
		"entries.txt": printed(separator.EntriesFormat(), s.jobs),
		"sinfo.txt":   table, "node.txt": records, "config.txt": string(config), "assoc_mgr.txt": counts,
		"assoc.txt": associations, "qos.txt": "Name|Flags|UsageFactor|LimitFactor\nnormal||1.000000|\n",
		"licenses.txt": "LicenseName=matlab Total=20 Used=20 Free=0 Reserved=0 Remote=no\n",
		"partition.txt": fmt.Sprintf(partition, "cpu", "n[0000-0799]") + fmt.Sprintf(partition, "gpu", "n[0800-0949]") +
			fmt.Sprintf(partition, "bigmem", "n[0950-0999]"),
		"reservation.txt": fmt.Sprintf(reservation, "course", s.now-60, s.now+9000, "n[0010-0029]", "", "ACTIVE") +
			fmt.Sprintf(reservation, "upgrade", s.now+72_000, s.now+99_000, "n[0800-0949]", "MAINT", "INACTIVE"),

		"squeue": `case $* in *GroupID*) exec replay entries.txt "$@" ;; esac; exec replay queue.txt "$@"`,
		"sinfo":  `exec replay sinfo.txt "$@"`,
		"sacct":  `echo "Slurm accounting storage is disabled" >&2; exit 1`,
	}
	files["scontrol"] = `while [ "$1" != show ]; do shift; done; exec cat "$2.txt"`
	files["sacctmgr"] = files["scontrol"]
	for name, text := range files {
		if filepath.Ext(name) == "" {
			text = "#!/bin/sh\ncd \"${0%/*}\"\n" + text
		}
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o700); err != nil {
			b.Fatal(err)
		}
	}
}

func replay() {
	separator := regexp.MustCompile(`~[A-Z2-7]{7}`).FindString(strings.Join(os.Args[2:], " "))
	text, err := os.ReadFile(os.Args[1])
	exitOn(err)
	for len(text) > 0 {
		// Whole lines at a time, so that hpcq reads while this prints.
		end := min(len(text)-1, 32<<10)
		end += bytes.IndexByte(text[end:], '\n') + 1
		_, err := os.Stdout.Write(bytes.ReplaceAll(text[:end], []byte(savedSeparator), []byte(separator)))
		exitOn(err)
		text = text[end:]
	}
}
