package scheduler

import (
	"testing"
	"time"
)

func TestBorrowedRequestsStayWithinTheBudget(t *testing.T) {
	var c Cluster
	var b budget
	const minutes, atOnce = 120, 3
	borrowed := 0
	for minute := range minutes {
		c.loan.settle(&b)
		b.earn(time.Unix(int64(60*minute), 0), true)
		c.loan.offer(&b, false)
		for c.BorrowRequests(atOnce) {
			borrowed += atOnce
		}
	}
	if borrowed < minutes/2-atOnce || borrowed > minutes/2+atOnce+1 {
		t.Errorf("%d requests in %d minutes, want about half a request a minute", borrowed, minutes)
	}
}
