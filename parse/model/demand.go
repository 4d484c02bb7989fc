package model

// NodeType is a kind of node that could be added.
type NodeType struct {
	Name     string   `json:"name"`
	CPUs     int      `json:"cpus"`
	GPUs     int      `json:"gpus"`
	Memory   Bytes    `json:"memory_bytes"` // zero for no constraint
	Max      *int     `json:"max"`          // nil for no limit
	Existing int      `json:"existing"`
	Price    *float64 `json:"price"` // nil for CPUs + 16 × GPUs
}

// DemandRequest is Count equal pieces of work, each of which needs room on one node.
type DemandRequest struct {
	CPUs   int      `json:"cpus"`
	GPUs   int      `json:"gpus"`
	Memory Bytes    `json:"memory_bytes"`
	Count  int      `json:"count"`
	Spread bool     `json:"spread"` // no two of them may share a node
	Jobs   []string `json:"jobs,omitempty"`
}

// DemandProblem asks which nodes to add.
type DemandProblem struct {
	NodeTypes []NodeType      `json:"node_types"`
	Requests  []DemandRequest `json:"requests"`
	MaxNew    *int            `json:"max_new"` // nil for no limit
}

// NodeGroup is new nodes of one type that each hold the same requests.
type NodeGroup struct {
	Type  string
	Nodes int
	Holds []DemandRequest // Count is for one node
}

// DemandPlan answers a DemandProblem.
type DemandPlan struct {
	Groups   []NodeGroup
	Cost     float64
	Unplaced []DemandRequest
}
