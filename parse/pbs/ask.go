package pbs

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// The keys of an Ask's Own.
const (
	ownResource = "Resource_List." // before the name of each resource that is asked for the whole job
	ownQueue    = "queue"          // the one that has already let the job in
	ownHost     = "submit host"
	ownGroup    = "group"
	ownProject  = "project"
	ownSilent   = "silent" // Torque's scheduler has said nothing of the job
)

// More chunks of a kind than any server takes. It keeps sums from overflowing.
const maxChunks = 1_000_000

// askFor is the request in a list of resources, as qsub -l gives them or a job's record has them.
func askFor(list settings) rules.Ask {
	ask := rules.Ask{
		Time:    text.Duration(cmp.Or(list["max_walltime"], list["walltime"])).Or(0),
		MinTime: text.Duration(list["min_walltime"]).Or(0),
		Own:     map[string]string{},
	}
	for name, value := range list {
		ask.Own[ownResource+name] = value
	}
	place := list["place"]
	switch {
	case list["select"] != "":
		ask.Pieces = selectPieces(list["select"])
	case list["nodes"] != "":
		ask.Pieces = nodePieces(list["nodes"])
		shareMemory(ask.Pieces, list)
		place = cmp.Or(place, "scatter")
	case list["procs"] != "":
		count := min(max(1, text.Int(list["procs"]).Or(1)), maxChunks)
		ask.Pieces = []rules.Piece{{Count: count, Needs: rules.Amounts{model.CPUs: 1}}}
		shareMemory(ask.Pieces, list)
	default:
		ask.Pieces = []rules.Piece{onlyPiece(list)}
	}
	setPlace(&ask, place)
	return ask
}

// selectPieces reads "2:ncpus=4:mem=8gb+1:ngpus=1:model=a100".
func selectPieces(spec string) []rules.Piece {
	var pieces []rules.Piece
	for chunk := range strings.SplitSeq(spec, "+") {
		piece := newPiece(chunk)
		for entry := range strings.SplitSeq(chunk, ":") {
			if name, value, ok := strings.Cut(entry, "="); ok {
				require(&piece, strings.TrimSpace(name), strings.Trim(value, `"' `))
			}
		}
		pieces = append(pieces, piece)
	}
	return pieces
}

// nodePieces reads Torque's "2:ppn=4:gpus=1:bigmem+n07".
func nodePieces(spec string) []rules.Piece {
	spec, _, _ = strings.Cut(spec, "#")
	var pieces []rules.Piece
	for part := range strings.SplitSeq(spec, "+") {
		piece := newPiece(part)
		piece.Needs[model.CPUs] = 1
		for i, entry := range strings.Split(part, ":") {
			name, value, hasValue := strings.Cut(entry, "=")
			switch {
			case hasValue:
				require(&piece, cmp.Or(nodeWords[name], name), value)
			case text.Digits(entry) || slices.Contains(gpuModes, entry):
			case i == 0:
				// Torque takes a node's name for one of its properties.
				either := []rules.Constraint{{Label: labelOf("host", entry)}, {Label: entry}}
				piece.Wants.All = append(piece.Wants.All, rules.Constraint{Any: either})
			default:
				require(&piece, entry, "true")
			}
		}
		pieces = append(pieces, piece)
	}
	return pieces
}

var (
	nodeWords = map[string]string{"ppn": "ncpus", "gpus": "ngpus"}
	gpuModes  = []string{"default", "shared", "exclusive", "exclusive_process", "exclusive_thread", "reseterr"}
)

// onlyPiece is the chunk that the server makes for a job that names none.
func onlyPiece(list settings) rules.Piece {
	piece := newPiece("1")
	for _, name := range []string{"ncpus", "mem", "ngpus", "arch", "host"} {
		if value := list[name]; value != "" {
			require(&piece, name, value)
		}
	}
	return piece
}

func newPiece(chunk string) rules.Piece {
	count, _, _ := strings.Cut(chunk, ":")
	return rules.Piece{Count: min(max(1, text.Int(count).Or(1)), maxChunks), Needs: rules.Amounts{}}
}

// These shape how a job is started, and no vnode has them.
var launchOnly = []string{"mpiprocs", "ompthreads", "nchunk"}

// require adds one resource to what a piece needs or wants.
func require(piece *rules.Piece, name, value string) {
	if slices.Contains(launchOnly, name) {
		return
	}
	if resource, n, isAmount := measure(name, value); isAmount {
		piece.Needs[resource] = n
		return
	}
	wanted := rules.Constraint{Label: labelOf(name, value), Not: isFalse(value)}
	piece.Wants.All = append(slices.Clip(piece.Wants.All), wanted)
}

// mentions reports whether a piece says anything of a resource, which then takes no default.
func mentions(piece rules.Piece, name, value string) bool {
	resource, _, _ := measure(name, value)
	_, needed := piece.Needs[resource]
	isAbout := func(wanted rules.Constraint) bool { return labelName(wanted.Label) == name }
	return needed || slices.ContainsFunc(piece.Wants.All, isAbout)
}

// shareMemory gives each CPU its pmem, or an equal part of the job's mem.
func shareMemory(pieces []rules.Piece, list settings) {
	cpus := max(1, rules.Ask{Pieces: pieces}.Total(model.CPUs))
	each := max(int64(size(list["pmem"]).Or(0)), int64(size(list["mem"]).Or(0))/cpus)
	for _, piece := range pieces {
		if each > 0 {
			piece.Needs[model.Memory] = each * piece.Needs[model.CPUs]
		}
	}
}

// setPlace reads "scatter:excl". How vnodes are shared out is left to the Book.
func setPlace(ask *rules.Ask, place string) {
	for word := range strings.SplitSeq(place, ":") {
		switch strings.ToLower(word) {
		case "", "free", "shared":
		case "pack":
			ask.MaxNodes = 1
		case "scatter", "vscatter":
			ask.PiecesPerNode = 1
		case "excl", "exclhost":
			ask.Exclusive = true
		default:
			ask.Unread = append(ask.Unread, "place="+word)
		}
	}
}

func isPlaced(ask rules.Ask, word string) bool {
	return slices.Contains(strings.Split(strings.ToLower(ask.Own[ownResource+"place"]), ":"), word)
}

// jobWide is the resources that a request has for the whole job, with the sums that the server made of its chunks.
func jobWide(ask rules.Ask) settings {
	list := settings{}
	for key, value := range ask.Own {
		if name, ok := strings.CutPrefix(key, ownResource); ok {
			list[name] = value
		}
	}
	return list
}

func (s settings) names() []string { return slices.Sorted(maps.Keys(s)) }
