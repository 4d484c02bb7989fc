package pbs

import (
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// Part is one thing that is known of a site, and that one command prints. Its times are in UTC.
type Part uint8

// The parts of a site.
const (
	ServerPart       Part = iota // qstat -B -f
	QueuesPart                   // qstat -Q -f
	NodesPart                    // pbsnodes -av, or Torque's pbsnodes -x
	ReservationsPart             // pbs_rstat -f
	JobsPart                     // Torque's qstat -t -x
	GroupsPart                   // id -Gn, of the user
	LoginHostPart                // uname -n
)

// Fetch hands one part to a parser.
type Fetch func(part Part, parse func(io.Reader) error) error

// site is a server's rules and nodes. It implements rules.Book.
type site struct {
	torque       bool
	server       *level
	queues       []*level
	vnodes       []*vnode
	reservations []*reservation

	user      string
	groups    []string // the user's, with the primary one first; nil if they are not known
	loginHost string

	zone         *time.Location
	isSaved      bool // it is what a file holds, which may be only some of the queues
	mayLackNodes bool
	missed       map[Part]error
}

const serverOwner = "the server"

// ReadBook reads the rules that bind a user, or with no user those of everyone. It fetches a part at most once,
// and only if the rules so far call for it.
func ReadBook(scheduler model.Scheduler, user string, fetch Fetch) (rules.Book, error) {
	s := &site{torque: scheduler == model.Torque, user: user, zone: time.UTC}
	s.server = &level{owner: serverOwner}
	s.missed = map[Part]error{}
	if err := fetch(QueuesPart, s.readQueues); err != nil {
		return nil, err
	}
	if len(s.queues) == 0 {
		return nil, errors.New("the server lists no queues")
	}
	s.missed[ServerPart] = fetch(ServerPart, s.readServer)
	s.missed[NodesPart] = fetch(NodesPart, s.readNodes)
	if slices.ContainsFunc(s.vnodes, (*vnode).hidesGPUUse) {
		s.missed[JobsPart] = fetch(JobsPart, s.readGPUUse)
	}
	if !s.torque && slices.ContainsFunc(s.queues, (*level).isReservation) {
		s.missed[ReservationsPart] = fetch(ReservationsPart, s.readReservations)
	}
	levels := append([]*level{s.server}, s.queues...)
	if user != "" && slices.ContainsFunc(levels, (*level).namesGroups) {
		s.missed[GroupsPart] = fetch(GroupsPart, s.readGroups)
	}
	if slices.ContainsFunc(s.queues, (*level).namesHosts) {
		s.missed[LoginHostPart] = fetch(LoginHostPart, s.readLoginHost)
	}
	s.makeHosts()
	return s, nil
}

func (s *site) makeHosts() {
	for _, v := range s.vnodes {
		v.alone = hostOf([]*vnode{v}, false)
	}
}

func (s *site) readQueues(r io.Reader) error {
	return readRecords(r, idAfter("Queue:"), func(rec *record, end ending) error {
		if end == midLine && !rec.has("started") {
			return text.ErrCutOff
		}
		s.queues = append(s.queues, newLevel("queue "+rec.id, rec))
		return nil
	})
}

func (s *site) readServer(r io.Reader) error {
	err := readRecords(r, idAfter("Server:"), func(rec *record, _ ending) error {
		s.server = newLevel(serverOwner, rec)
		return nil
	})
	if err == nil && s.server.id == "" {
		return errors.New("qstat printed nothing")
	}
	return err
}

func (s *site) readNodes(r io.Reader) error {
	var out model.Listing
	nodes := newNodeSet(time.UTC)
	if err := nodes.read(r, s.torque, &out); err != nil {
		return err
	}
	s.vnodes = nodes.vnodes
	return out.Incomplete()
}

func (s *site) readGPUUse(r io.Reader) error { return readGPUUse(r, s.vnodes) }

func (s *site) readGroups(r io.Reader) error {
	line, err := firstLine(r)
	if line != "" {
		s.groups = strings.Fields(line)
	}
	return err
}

func (s *site) readLoginHost(r io.Reader) (err error) {
	s.loginHost, err = firstLine(r)
	return err
}

func firstLine(r io.Reader) (string, error) {
	lines := text.NewLines(r)
	if !lines.NextContent() {
		return "", lines.Err()
	}
	return strings.TrimSpace(lines.Text), nil
}

// unseen says what a part would have told, and why it was not read.
func (s *site) unseen(part Part, what, ask string) rules.Unseen {
	if err := s.missed[part]; err != nil {
		what += " (" + err.Error() + ")"
	}
	return rules.Unseen{What: what, Ask: ask}
}

// level is the server or a queue, which set rules in the same terms.
type level struct {
	record
	owner string // "queue gpu"

	most, least, defaults, chunkDefaults, available settings
	limits                                          []entityLimit
}

func newLevel(owner string, r *record) *level {
	return &level{
		record:        record{id: r.id, fields: slices.Clone(r.fields)},
		owner:         owner,
		most:          r.under("resources_max"),
		least:         r.under("resources_min"),
		defaults:      r.under("resources_default"),
		chunkDefaults: r.under("default_chunk"),
		available:     r.under("resources_available"),
		limits:        entityLimits(r),
	}
}

func (l *level) refusal(gate rules.Gate, words string) rules.Refusal {
	return rules.Refusal{Gate: gate, Owner: l.owner, Words: words}
}

func (l *level) is(attribute string) bool {
	isTrue, _ := truth(l.get(attribute))
	return isTrue
}

// list splits an attribute's value at its commas.
func (l *level) list(attribute string) []string {
	return strings.FieldsFunc(l.get(attribute), func(r rune) bool { return r == ',' || r == ' ' })
}

func (l *level) routes() bool { return text.HasPrefixFold(l.get("queue_type"), "r") }

func (s *site) queue(name string) *level {
	if at := slices.IndexFunc(s.queues, func(q *level) bool { return q.id == name }); at >= 0 {
		return s.queues[at]
	}
	return nil
}
