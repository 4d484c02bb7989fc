package model

// Subject is something of other users that a site may keep private. Its values are a promise, since JSON has them.
type Subject string

// The subjects of privacy.
const (
	OthersJobs         Subject = "jobs"
	OthersHistory      Subject = "history"
	OthersUsage        Subject = "usage" // what they have used of their limits and their fair share
	OthersReservations Subject = "reservations"
)
