package capacity

import (
	"math"
	"slices"

	"hpcq/parse/model"
)

// sizeTree finds the first of a row of sizes that fits in some room, without looking at them all.
// The sizes are its leaves. Entry i holds the least of each resource in entries 2i and 2i+1, and the root is entry 1.
type sizeTree struct {
	least []model.Resources
	steps int
}

// fitsNowhere fills the positions that hold no size.
var fitsNowhere = model.Resources{CPUs: math.MaxInt, GPUs: math.MaxInt, Memory: math.MaxInt64}

func newSizeTree(positions int) *sizeTree {
	leaves := 1
	for leaves < positions {
		leaves *= 2
	}
	return &sizeTree{least: slices.Repeat([]model.Resources{fitsNowhere}, 2*leaves)}
}

func (t *sizeTree) set(position int, size model.Resources) {
	leaf := len(t.least)/2 + position
	t.least[leaf] = size
	for at := leaf / 2; at >= 1; at /= 2 {
		t.least[at] = leastOfEach(t.least[2*at], t.least[2*at+1])
	}
}

func (t *sizeTree) remove(position int) { t.set(position, fitsNowhere) }

// firstFitting is the lowest position, from a given one on, whose size fits. It is -1 if there is none.
func (t *sizeTree) firstFitting(room model.Resources, from int) int {
	leaves := len(t.least) / 2
	if from >= leaves {
		return -1
	}
	for at := leaves + from; ; t.steps++ {
		switch {
		case !fits(t.least[at], room):
			// Climb out of right-hand branches, and move to the next branch on the right.
			for at%2 == 1 {
				at /= 2
			}
			if at == 0 {
				return -1
			}
			at++
		case at >= leaves:
			return at - leaves
		default:
			at *= 2
		}
	}
}
