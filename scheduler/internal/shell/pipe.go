package shell

import "os"

const (
	usualPipeSize = 64 << 10
	widePipeSize  = 1 << 20
)

// wideningPipe lets a command go on printing while hpcq is busy; at the usual size, a listing stops every 200 jobs.
// It widens only for a long output, since all of a user's pipes share one allowance.
type wideningPipe struct {
	file *os.File
	read int
}

func (p *wideningPipe) Read(to []byte) (int, error) {
	n, err := p.file.Read(to)
	if p.read < usualPipeSize && p.read+n >= usualPipeSize {
		widen(p.file)
	}
	p.read += n
	return n, err
}
