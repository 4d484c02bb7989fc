package merge

import "hpcq/parse/model"

// report is nil unless the job was read from one of hpcq's own.
func (s *sighting) report() *model.JobReport {
	if s.detail == nil {
		return nil
	}
	return s.detail.Report
}

// laterReport takes two, of which either may be nil.
func laterReport(a, b *model.JobReport) *model.JobReport {
	if a == nil || b != nil && b.Made.After(a.Made) {
		return b
	}
	return a
}
