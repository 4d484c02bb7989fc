package theme

import "strings"

var sparkLevels = []rune("▁▂▃▄▅▆▇█")

// Spark draws percentages as a row of bars, on a scale from 0 to 100. Only the lowest bar is near nothing.
func Spark(percents []int) string {
	var bars strings.Builder
	top := len(sparkLevels) - 1
	for _, percent := range percents {
		const nearNothing = 3
		level := (min(percent, 100)*top + 50) / 100
		if percent >= nearNothing {
			level = max(level, 1)
		}
		bars.WriteRune(sparkLevels[max(0, level)])
	}
	return bars.String()
}
