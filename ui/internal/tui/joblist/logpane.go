package joblist

import (
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// logSize is how much room the log of the current job asks for.
func (l *List) logSize(part.Frame) widget.LogSize { return widget.LogHidden }

// logPane fills a box that is shown. It has room for box.Lines() lines of box.TextWidth().
func (l *List) logPane(_ part.Frame, box widget.Box) widget.Pane { return widget.Pane{Box: box} }
