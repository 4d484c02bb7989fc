package theme

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// Cut shortens a line that is wider than a width, and shows that it did.
func Cut(line string, width int) string {
	if len(line) <= width || widthOf(line) <= width { // no byte takes more than a cell
		return line
	}
	return ansi.Truncate(line, max(0, width), "…")
}

// Pad cuts or extends a line to a width.
func Pad(line string, width int) string {
	line = Cut(line, width)
	return line + strings.Repeat(" ", max(0, width-widthOf(line)))
}

// Spread puts two texts at the ends of a line. The left one gives way.
func Spread(left, right string, width int) string {
	return Pad(left, width-lipgloss.Width(right)-1) + " " + right
}

// Fill cuts or extends lines to a height.
func Fill(lines []string, height int) []string {
	filled := make([]string, max(0, height))
	copy(filled, lines)
	return filled
}

// Columns flows lines down as many columns as fit in a width, and at least one.
func Columns(lines []string, columnWidth, width int) []string {
	count := max(1, width/columnWidth)
	height := max(1, (len(lines)+count-1)/count)
	var columns []string
	for column := range slices.Chunk(lines, height) {
		columns = append(columns, lipgloss.PlaceHorizontal(columnWidth, lipgloss.Left, strings.Join(column, "\n")))
	}
	flowed := strings.Split(lipgloss.JoinHorizontal(lipgloss.Top, columns...), "\n")
	for i, line := range flowed {
		flowed[i] = strings.TrimRight(line, " ")
	}
	return flowed
}

// Rule is a line across a width, with a title, and something at its right.
func (t Theme) Rule(title, right string, width int) string {
	if right != "" {
		right = " " + right + " "
	}
	title = Cut(title, max(8, width-lipgloss.Width(right)-8))
	stretch := strings.Repeat("─", max(1, width-lipgloss.Width(title)-lipgloss.Width(right)-6))
	return t.Border(" ─ ") + t.Title(title) + " " + t.Border(stretch) + right + t.Border("─")
}
