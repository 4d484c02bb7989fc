package listing

import (
	"cmp"
	"slices"
)

// Columns with at least this Drop matter so little that they go before any other is made brief.
const dropBeforeBrief = 4

// narrow drops columns, and makes others brief, until the least of each fits the width.
func (t *Table[T]) narrow(columns []filledColumn[T], rows []T, width int) []filledColumn[T] {
	columns = dropToFit(columns, width, dropBeforeBrief)
	for _, first := range []bool{true, false} {
		if spareWidth(columns, width) >= 0 {
			return columns
		}
		for i, c := range columns {
			if c.Brief != nil && c.BriefFirst == first {
				columns[i] = t.fill(c.Column, columnForm{title: cmp.Or(c.BriefTitle, c.Title), brief: true}, rows)
			}
		}
		columns = slices.DeleteFunc(columns, func(c filledColumn[T]) bool { return c.width == 0 })
	}
	return dropToFit(columns, width, 1)
}

// dropToFit keeps every column whose Drop is under minDrop, even if the table is then too wide.
func dropToFit[T any](columns []filledColumn[T], width, minDrop int) []filledColumn[T] {
	for spareWidth(columns, width) < 0 {
		next := 0
		for i := range columns {
			if columns[i].Drop > columns[next].Drop {
				next = i
			}
		}
		if columns[next].Drop < minDrop {
			break
		}
		columns = slices.Delete(columns, next, next+1)
	}
	return columns
}

// leastWidth is how far the column may be cut in a table of that width.
func (c *filledColumn[T]) leastWidth(tableWidth int) int {
	if c.Min == 0 {
		return c.width
	}
	fairShare := tableWidth * 2 / 7
	return min(c.width, c.Min, fairShare)
}

// spareWidth is what is left once each column has its least. It is negative if they do not fit.
func spareWidth[T any](columns []filledColumn[T], width int) int {
	spare := width + len(gap) // the last column has no gap after it
	for i := range columns {
		spare -= columns[i].leastWidth(width) + len(gap)
	}
	return spare
}

// shareWidth cuts each column to its least, and hands out what is left to each in turn.
// The last column is the one that explains, so it gains twice as fast, and gives way where even the least is too much.
func shareWidth[T any](columns []filledColumn[T], width int) {
	spare := spareWidth(columns, width)
	wanted := make([]int, len(columns))
	lacking := 0
	for i := range columns {
		wanted[i] = columns[i].width
		columns[i].width = columns[i].leastWidth(width)
		lacking += wanted[i] - columns[i].width
	}
	last := len(columns) - 1
	if spare < 0 && columns[last].Min > 0 {
		columns[last].width = max(1, columns[last].width+spare)
	}
	toShare := min(spare, lacking)
	turnsPerRound := len(columns) + 1
	for turn := 0; toShare > 0; turn++ {
		i := min(turn%turnsPerRound, last)
		if columns[i].width < wanted[i] {
			columns[i].width++
			toShare--
		}
	}
}
