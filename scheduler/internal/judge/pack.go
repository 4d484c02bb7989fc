package judge

import (
	"cmp"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// packing is how far the pieces of a request could be given out.
type packing struct {
	complete bool
	placed   int // pieces
	usable   int // hosts that could take one
}

// bin is a host that is being filled.
type bin struct {
	host   *rules.Host
	taken  rules.Amounts
	pieces int
	room   int // for pieces of the kind that is being placed
}

// pack gives out the kinds of piece that fit fewest hosts first, each to the roomiest hosts.
// For pieces of one kind that is exact. For several it tries the ways that schedulers do themselves.
func (p placement) pack() packing {
	best := p.packBy(p.hardestFirst, p.comparePreference)
	if best.complete || len(p.ask.Pieces) < 2 {
		return best
	}
	if plain := p.packInOrder(); plain.complete {
		return plain
	}
	if snug := p.packBy(p.hardestFirst, compareSizes); snug.complete {
		return snug
	}
	return best
}

// compareSizes puts the smallest hosts first, which leaves the large ones whole.
func compareSizes(a, b *bin) int {
	return cmp.Or(
		cmp.Compare(a.host.Size[model.CPUs], b.host.Size[model.CPUs]),
		cmp.Compare(a.host.Size[model.Memory], b.host.Size[model.Memory]),
	)
}

// packInOrder gives each piece in turn the first host with room.
func (p placement) packInOrder() packing {
	asListed := func([]*bin, rules.Amounts) []rules.Piece { return p.ask.Pieces }
	return p.packBy(asListed, func(_, _ *bin) int { return 0 })
}

func (p placement) packBy(turns func([]*bin, rules.Amounts) []rules.Piece, preference func(a, b *bin) int) packing {
	overhead := p.overhead()
	if p.ask.MostNodes() > 1 {
		overhead = p.smallestShare(rules.Piece{})
	}
	var bins []*bin
	for _, host := range p.hosts {
		if p.has(host, overhead) {
			bins = append(bins, &bin{host: host})
		}
	}
	var result packing
	usable := map[*bin]bool{}
	for _, piece := range turns(bins, overhead) {
		for _, b := range bins {
			b.room = p.roomFor(piece, b, overhead)
			if b.room > 0 {
				usable[b] = true
			}
		}
		slices.SortStableFunc(bins, preference)
		result.placed += p.place(piece, bins)
	}
	result.usable = len(usable)
	allPlaced := result.placed == p.ask.PieceCount()
	spansEnough := len(bins) > 0 && result.usable >= p.ask.MinNodes
	result.complete = allPlaced && spansEnough && p.usesNamed(usable) && p.hasSpread(usable)
	return result
}

func (p placement) hardestFirst(bins []*bin, overhead rules.Amounts) []rules.Piece {
	if len(p.ask.Pieces) == 1 {
		return p.ask.Pieces
	}
	type kind struct {
		piece rules.Piece
		room  int
	}
	kinds := make([]kind, len(p.ask.Pieces))
	for i, piece := range p.ask.Pieces {
		kinds[i].piece = piece
		for _, b := range bins {
			kinds[i].room += p.roomByResources(piece, b, overhead)
		}
	}
	slices.SortStableFunc(kinds, func(a, b kind) int { return cmp.Compare(a.room, b.room) })
	pieces := make([]rules.Piece, len(kinds))
	for i, k := range kinds {
		pieces[i] = k.piece
	}
	return pieces
}

// A piece that needs nothing fits this often, which is more than any job has.
const boundless = 1 << 30

func (p placement) roomByResources(piece rules.Piece, b *bin, overhead rules.Amounts) int {
	if !p.admits(b.host, piece) {
		return 0
	}
	room := int64(boundless)
	for resource, amount := range piece.Needs {
		if amount > 0 {
			left := p.roomOn(b.host, resource) - overhead[resource] - b.taken[resource]
			room = min(room, max(0, left)/amount)
		}
	}
	return int(room)
}

func (p placement) roomFor(piece rules.Piece, b *bin, overhead rules.Amounts) int {
	room := p.roomByResources(piece, b, overhead)
	if p.ask.PiecesPerNode > 0 {
		return min(room, p.ask.PiecesPerNode-b.pieces)
	}
	return room
}

// comparePreference puts first the hosts that the job names or already uses, and then the roomiest.
func (p placement) comparePreference(a, b *bin) int {
	isBound := func(candidate *bin) int {
		if candidate.pieces > 0 || slices.Contains(p.ask.On, candidate.host.Name) {
			return 1
		}
		return 0
	}
	return cmp.Or(isBound(b)-isBound(a), cmp.Compare(b.room, a.room))
}

// place fills the bins in order, as many as the job may use, and returns how many pieces went in.
func (p placement) place(piece rules.Piece, bins []*bin) int {
	placed, opened := 0, 0
	for _, b := range bins {
		if b.pieces > 0 {
			opened++
		}
	}
	for _, b := range bins {
		count := min(b.room, piece.Count-placed)
		if count == 0 || b.pieces == 0 && opened == p.ask.MostNodes() {
			continue
		}
		if b.pieces == 0 {
			opened++
			b.taken = rules.Amounts{}
		}
		for resource, amount := range piece.Needs {
			b.taken[resource] += amount * int64(count)
		}
		b.pieces += count
		placed += count
	}
	return placed
}

func (p placement) usesNamed(usable map[*bin]bool) bool {
	named := 0
	for b := range usable {
		if slices.Contains(p.ask.On, b.host.Name) {
			named++
		}
	}
	return named >= len(p.ask.On)
}

// hasSpread reports whether the richest hosts that the job may use have what it asks for in all.
func (p placement) hasSpread(usable map[*bin]bool) bool {
	var hosts []*rules.Host
	for b := range usable {
		hosts = append(hosts, b.host)
	}
	for resource, amount := range p.ask.Spread {
		if p.mostInAll(hosts, resource) < amount {
			return false
		}
	}
	return true
}

func (p placement) mostInAll(hosts []*rules.Host, resource model.Resource) int64 {
	rooms := make([]int64, len(hosts))
	for i, host := range hosts {
		rooms[i] = p.roomOn(host, resource)
	}
	slices.Sort(rooms)
	var total int64
	for _, room := range rooms[max(0, len(rooms)-p.ask.MostNodes()):] {
		total = min(total+room, rules.Endless-1)
	}
	return total
}
