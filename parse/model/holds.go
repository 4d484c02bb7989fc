package model

// Holds is the holds on a job, where the scheduler has several kinds and lifts each by name.
// The hold by which a scheduler makes a job wait for another is not among them.
type Holds uint8

// The kinds of hold.
const (
	OwnerHold Holds = 1 << iota
	OperatorHold
	SystemHold
	// UnnamedHold is one of a kind that the listing does not tell, on a job whose error hides it.
	UnnamedHold
)

// NeedAdmin reports whether one of them is beyond the job's owner to lift.
func (h Holds) NeedAdmin() bool { return h&(OperatorHold|SystemHold) != 0 }
