package config

import "strings"

// LogPane is the size that the log beside the list starts with.
type LogPane string

// The values of log_pane.
const (
	LogNormal LogPane = "normal"
	LogLarge  LogPane = "large"
	LogHidden LogPane = "hidden"
)

// Is compares in any letter case.
func (p LogPane) Is(other LogPane) bool { return strings.EqualFold(string(p), string(other)) }

func checkLogPane(given LogPane) *mistake {
	valid := []string{string(LogNormal), string(LogLarge), string(LogHidden)}
	if isOneOf(string(given), valid) {
		return nil
	}
	return &mistake{noSuch("size", string(given), valid), []string{"log_pane"}}
}
