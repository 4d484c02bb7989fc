// Package widget has the pieces that parts of the screen are drawn with.
package widget

// Cursor is a position in a list, of which only a window is drawn.
type Cursor struct {
	At     int
	Top    int // the first row of the last window
	Height int // of the last window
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
