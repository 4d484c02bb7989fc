package tui

import (
	"charm.land/lipgloss/v2"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// maintenanceNotice tells of maintenance that is under way or coming, from the fullest way to the briefest.
// It is empty if there is none.
type maintenanceNotice []string

func noticeOfMaintenance(s part.State) maintenanceNotice {
	var reservations []model.Reservation
	for _, snapshot := range s.Snapshots {
		reservations = append(reservations, snapshot.Reservations...)
	}
	coming := s.Tables.ComingMaintenance(reservations)
	if len(coming) == 0 {
		return nil
	}
	var notice maintenanceNotice
	for _, text := range s.Tables.MaintenanceTexts(coming) {
		notice = append(notice, s.Theme.Warning(theme.WarningGlyph+" "+model.Printable(text)))
	}
	return notice
}

// within is the fullest that fits the width, or else the briefest.
func (n maintenanceNotice) within(width int) string {
	var text string
	for _, text = range n {
		if lipgloss.Width(text) <= width {
			break
		}
	}
	return text
}

// totalsLines has the counts, and beside them the gauges or, sooner, a notice that the title had no room for.
// A notice that has no room there either gets a line of its own.
func totalsLines(s part.State, counts string, notice maintenanceNotice) (lines []string, gaugesFit bool) {
	room := s.Width - lipgloss.Width(counts) - 3
	if text := notice.within(room); text != "" && lipgloss.Width(text) <= room {
		return []string{theme.Spread(counts, text+" ", s.Width)}, false
	}
	line, gaugesFit := widget.WithGauges(s, counts)
	if len(notice) == 0 {
		return []string{line}, gaugesFit
	}
	return []string{" " + notice.within(s.Width-2), line}, gaugesFit
}
