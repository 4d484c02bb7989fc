package gridengine

import (
	"bytes"
	"context"
	"io"
	"time"

	"hpcq/parse/model"
)

// qacct reads its whole file to find one job, and a command needs an ended job's records up to three times:
// to find it, for its outcome, and for its details. So the last answer is kept for a moment.
const (
	scanServesFor = 3 * time.Second
	maxScanKept   = 8 << 20
)

// scan is what qacct printed of one job.
type scan struct {
	base string
	text []byte
	at   time.Time
}

// serves is false for a job that is not known to have ended, whose next record may be what is awaited.
func (s *scan) serves(job *model.Job, now time.Time) bool {
	return s != nil && s.base == job.Base && job.State.Ended() && now.Sub(s.at) < scanServesFor
}

// recordsOf reads the records of a job, or of all the tasks of its array. With a user, it may leave out others'.
func (b *Backend) recordsOf(ctx context.Context, job *model.Job, user string, parse func(io.Reader) error) error {
	if last := b.lastScan.Load(); last.serves(job, b.now()) {
		return parse(bytes.NewReader(last.text))
	}
	b.lastScan.Store(nil)
	var text []byte
	err := b.readQacct(ctx, append(qacctOf(user), "-j", job.Base), func(r io.Reader) (err error) {
		text, err = io.ReadAll(io.LimitReader(r, maxScanKept))
		if err != nil {
			return err
		}
		return parse(io.MultiReader(bytes.NewReader(text), r))
	})
	isWhole := err == nil && user == "" && len(text) < maxScanKept
	if isWhole && len(text) > 0 {
		b.lastScan.Store(&scan{base: job.Base, text: text, at: b.now()})
	}
	return err
}
