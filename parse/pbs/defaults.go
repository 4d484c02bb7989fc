package pbs

import (
	"maps"
	"slices"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// isIn reports whether the job is one that the queue has already let in.
func isIn(queue *level, ask rules.Ask) bool { return ask.Own[ownQueue] == queue.id }

// withDefaults is the request as a queue takes it. Its chunks then hold all that goes on a host,
// and Shared all other amounts.
func (s *site) withDefaults(queue *level, original rules.Ask) rules.Ask {
	ask := original.Clone()
	moveIntoChunks(&ask)
	// A job's record never shows the defaults of its chunks, though it shows all others.
	for i := range ask.Pieces {
		fillChunk(&ask.Pieces[i], queue.chunkDefaults)
		fillChunk(&ask.Pieces[i], s.server.chunkDefaults)
		fillChunk(&ask.Pieces[i], settings{"ncpus": "1"})
		s.wantNodes(queue, &ask.Pieces[i])
	}
	if !isIn(queue, ask) {
		s.fillJob(queue, &ask)
	}
	ask.Unlimited = ask.Time == 0
	for resource, n := range jobWide(ask).amounts() {
		if !inChunks(ask, resource) && resource != model.WallTime && resource != model.Nodes {
			ask.Shared[resource] = n
		}
	}
	return ask
}

// moveIntoChunks shares out what is asked for each node, which PBS has no way to ask for.
func moveIntoChunks(ask *rules.Ask) {
	nodes, chunks := int64(ask.FewestNodes()), int64(max(1, ask.PieceCount()))
	for resource, n := range ask.PerNode {
		for _, piece := range ask.Pieces {
			piece.Needs[resource] += (n*nodes + chunks - 1) / chunks
		}
	}
	clear(ask.PerNode)
}

func fillChunk(piece *rules.Piece, defaults settings) {
	for _, name := range defaults.names() {
		if !mentions(*piece, name, defaults[name]) {
			require(piece, name, defaults[name])
		}
	}
}

// wantNodes ties a chunk to the nodes with a property, which is how Torque gives a queue its nodes.
func (s *site) wantNodes(queue *level, piece *rules.Piece) {
	if property := queue.defaults["neednodes"]; s.torque && property != "" && !text.IsDigit(property[0]) {
		require(piece, property, "true")
	}
}

// fillJob gives the whole job what it does not ask for. Where there is no default, the maximum serves as one.
func (s *site) fillJob(queue *level, ask *rules.Ask) {
	list := settings{}
	if !s.torque {
		maps.Copy(list, s.server.most)
		maps.Copy(list, queue.most)
		delete(list, "place")
	}
	maps.Copy(list, s.server.defaults)
	maps.Copy(list, queue.defaults)
	if ask.Time == 0 && ask.MinTime == 0 {
		ask.Time = text.Duration(list["walltime"]).Or(time.Duration(0))
	}
	if ask.Own[ownResource+"place"] == "" && ask.MaxNodes == 0 && ask.PiecesPerNode == 0 {
		setPlace(ask, list["place"])
	}
	for name, value := range list {
		if _, given := ask.Own[ownResource+name]; !given && name != "select" {
			ask.Own[ownResource+name] = value
		}
	}
}

func inChunks(ask rules.Ask, resource model.Resource) bool {
	return slices.ContainsFunc(ask.Pieces, func(piece rules.Piece) bool {
		_, needed := piece.Needs[resource]
		return needed
	})
}

// asked is how much of a resource a request has in all, once it has its defaults.
// A limit on a resource that it does not mention, even a minimum, does not touch it.
func asked(ask rules.Ask, resource model.Resource) (n int64, mentioned bool) {
	switch resource {
	case model.Nodes:
		return int64(ask.PieceCount()), true
	case model.WallTime:
		return ask.Total(resource), ask.ShortestTime() > 0
	case model.RunningJobs, model.QueuedJobs:
		return 1, true
	}
	_, isShared := ask.Shared[resource]
	return ask.Total(resource), isShared || inChunks(ask, resource) || ask.Spread[resource] > 0
}
