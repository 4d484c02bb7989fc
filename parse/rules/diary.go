package rules

import "hpcq/parse/model"

// Diary is a Book that can list its reservations apart from any request.
type Diary interface {
	// Calendar says of each whether the user may use it. It is not known if the reservations were not read.
	Calendar(user string) (calendar model.Calendar, known bool)
}
