package slurm

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// partition is a queue with what decides who may use it, and what its jobs get.
type partition struct {
	model.Queue
	isDefault bool
	nodes     []string

	accounts, qos, groups      access
	rootOnly, needsReservation bool

	defaultTime, maxTime      time.Duration // zero for none
	minNodes, maxNodes        int           // zero for none
	mostCPUs                  int64         // of each node; zero for all
	defaultMemory, mostMemory memoryRule
	memoryPerGPU, cpusPerGPU  int64 // the defaults of a job with GPUs
	wholeNodes                bool
	billing                   map[model.Resource]float64
}

// access is who may use something. With no list of the allowed, all may who are not denied.
type access struct{ allowed, denied []string }

func (a attributes) access(kind string) access {
	if allowed := a.get("Allow" + kind); allowed != "ALL" && present(allowed) != "" {
		return access{allowed: commaList(allowed)}
	}
	return access{denied: commaList(a.get("Deny" + kind))}
}

// admits reports whether someone who goes by all of these names may enter.
func (a access) admits(names ...string) bool {
	for _, name := range names {
		switch {
		case hasWord(a.denied, name):
			return false
		case hasWord(a.allowed, name):
			return true
		}
	}
	return len(a.allowed) == 0
}

func (s *Site) readPartitions(r io.Reader) error {
	var damage model.Listing
	err := shownPartitions.read(r, &damage, func(a attributes) error {
		s.partitions = append(s.partitions, a.partition())
		return nil
	})
	if err == nil && len(s.partitions) == 0 {
		err = errors.New("it lists no partitions")
	}
	return cmp.Or(err, damage.Incomplete())
}

func (a attributes) partition() partition {
	sharing := a.get("OverSubscribe")
	defaults := splitAttributes(strings.ReplaceAll(a.get("JobDefaults"), ",", " "))
	return partition{
		Queue:            a.queue(),
		isDefault:        a.get("Default") == "YES",
		nodes:            model.HostList(present(a.get("Nodes"))).Names(),
		accounts:         a.access("Accounts"),
		qos:              a.access("Qos"),
		groups:           a.access("Groups"),
		rootOnly:         a.get("RootOnly") == "YES",
		needsReservation: a.get("ReqResv") == "YES",
		defaultTime:      duration(a.get("DefaultTime")).Or(0),
		maxTime:          duration(a.get("MaxTime")).Or(0),
		minNodes:         text.Int(a.get("MinNodes")).Or(0),
		maxNodes:         text.Int(a.get("MaxNodes")).Or(0),
		mostCPUs:         int64(text.Int(a.get("MaxCPUsPerNode")).Or(0)),
		defaultMemory:    a.memoryRule("Def"),
		mostMemory:       a.memoryRule("Max"),
		memoryPerGPU:     int64(memory(defaults.get("DefMemPerGPU")).Or(0)),
		cpusPerGPU:       int64(text.Int(defaults.get("DefCpuPerGPU")).Or(0)),
		wholeNodes:       sharing == "EXCLUSIVE" || a.get("Exclusive") == "NODE",
		billing:          readWeights(a.get("TRESBillingWeights")),
	}
}

// readWeights reads "CPU=1.0,Mem=0.25G,GRES/gpu=2" as the price of each resource in the model's unit.
func readWeights(s string) map[model.Resource]float64 {
	weights := map[model.Resource]float64{}
	for _, entry := range commaList(s) {
		name, value, _ := strings.Cut(entry, "=")
		resource := trackedResource(strings.ToLower(name))
		number := strings.TrimRight(value, "KMGTPkmgtp")
		weight, _ := text.Float(number)
		unit := text.Scaled("1"+value[len(number):], 1024, model.Bytes(unitOf(resource)))
		weights[resource] = weight / float64(unit.Or(1))
	}
	return weights
}

func (s *Site) partition(name string) *partition {
	for i := range s.partitions {
		if p := &s.partitions[i]; p.Name == name || name == "" && p.isDefault {
			return p
		}
	}
	return nil
}
