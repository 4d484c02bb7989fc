// Package widget has the pieces that parts of the screen are drawn with.
package widget

import (
	"fmt"
	"image"

	"hpcq/ui/internal/tui/part"
)

// Cursor is a position in a list, of which only a window is drawn.
type Cursor struct {
	At     int
	Top    int // the first row of the last window
	Height int // of the last window

	place image.Rectangle // of that window on the screen
}

// Move stops at the ends of a list of that length.
func (c *Cursor) Move(by, length int) { c.At = max(0, min(c.At+by, length-1)) }

// Window scrolls just enough to show the cursor, and returns the rows to draw.
func (c *Cursor) Window(length, height int) (from, to int) {
	c.Height = max(1, height)
	c.Move(0, length)
	c.Top = max(0, min(c.Top, c.At, length-c.Height), c.At-c.Height+1)
	return c.Top, min(length, c.Top+c.Height)
}

// Position reads "3 of 40". It is empty if the window had room for all.
func (c *Cursor) Position(length int) string {
	if length <= c.Height {
		return ""
	}
	return fmt.Sprintf("%d of %d", c.At+1, length)
}

// Place notes that the window is drawn in a box, after some other lines.
func (c *Cursor) Place(f part.Frame, box Box, linesBefore int) {
	top := f.Top + box.Y + 1 + linesBefore
	c.place = image.Rect(box.X, top, box.X+box.Width, top+c.Height)
}

// Click moves to the row that was drawn at a point, if one was.
func (c *Cursor) Click(at part.Point, length int) part.Request {
	row := c.Top + at.Y - c.place.Min.Y
	if !at.In(c.place) || row >= length {
		return nil
	}
	return part.Move{By: row - c.At}
}
