package cache

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

// Header is what an entry says of itself.
type Header struct {
	// ID tells one entry from the next under the same key. Began cannot: it differs a little at each reading.
	ID uint64
	// Began is when the question was put. As read, it is never in the future, nor later than it was, whatever has
	// been done to the clock.
	Began time.Time
	Took  time.Duration
}

// NewHeader gives an answer an ID of its own.
func NewHeader(began time.Time, took time.Duration) Header { return Header{rand.Uint64(), began, took} }

type entry struct {
	Header
	body []byte
}

// preamble starts an entry's file. Its own checksum follows it, and then the body.
type preamble struct {
	Key      [sha256.Size]byte
	ID       uint64
	Began    moment
	Took     time.Duration
	BodySize int64
	BodySum  uint32
}

var (
	preambleSize = binary.Size(preamble{})
	headSize     = preambleSize + crc32.Size
	byteOrder    = binary.LittleEndian

	errDamaged  = errors.New("the entry is damaged")
	errTooOld   = errors.New("the entry is too old")
	errTooLarge = errors.New("the entry is too large")
)

func readHeader(folder string, key Key) (Header, error) {
	file, size, err := openPrivate(filepath.Join(folder, key.fileName()))
	if err != nil {
		return Header{}, err
	}
	defer func() { _ = file.Close() }()
	header, _, err := readHead(file, size, key)
	return header, err
}

func readEntry(folder string, key Key) (entry, error) {
	file, size, err := openPrivate(filepath.Join(folder, key.fileName()))
	if err != nil {
		return entry{}, err
	}
	defer func() { _ = file.Close() }()
	header, start, err := readHead(file, size, key)
	if err != nil {
		return entry{}, err
	}
	body := make([]byte, start.BodySize)
	_, err = io.ReadFull(file, body)
	if err != nil || crc32.ChecksumIEEE(body) != start.BodySum {
		return entry{}, errDamaged
	}
	return entry{header, body}, nil
}

func readHead(file io.Reader, fileSize int64, key Key) (Header, preamble, error) {
	var start preamble
	head := make([]byte, headSize)
	_, err := io.ReadFull(file, head)
	if err != nil || crc32.ChecksumIEEE(head[:preambleSize]) != byteOrder.Uint32(head[preambleSize:]) {
		return Header{}, start, errDamaged
	}
	_, err = binary.Decode(head, byteOrder, &start)
	if err != nil || start.Key != key.digest || start.BodySize != fileSize-int64(headSize) {
		return Header{}, start, errDamaged
	}
	if start.BodySize > maxEntrySize {
		return Header{}, start, errTooLarge
	}
	now := time.Now()
	age, known := start.Began.ageAt(momentOf(now))
	if !known || age > maxAge {
		return Header{}, start, errTooOld
	}
	return Header{start.ID, now.Add(-age), start.Took}, start, nil
}

// writeEntry does not sync: an entry that a crash has cut fails its checksum.
func writeEntry(folder string, key Key, written entry) error {
	if len(written.body) > maxEntrySize {
		return errTooLarge
	}
	// A window that was stopped may wake up with an answer that others have long overtaken.
	present, err := readHeader(folder, key)
	if err == nil && present.Began.Sub(written.Began) > time.Millisecond {
		return nil
	}
	head, err := binary.Append(nil, byteOrder, preamble{
		Key: key.digest, ID: written.ID, Began: momentOf(written.Began), Took: written.Took,
		BodySize: int64(len(written.body)), BodySum: crc32.ChecksumIEEE(written.body),
	})
	if err != nil {
		return err
	}
	head = byteOrder.AppendUint32(head, crc32.ChecksumIEEE(head))
	return replace(filepath.Join(folder, key.fileName()), head, written.body)
}

// replace writes a file whole or not at all.
func replace(path string, head, body []byte) error {
	part, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".part")
	if err != nil {
		return err
	}
	_, headErr := part.Write(head)
	_, bodyErr := part.Write(body)
	err = cmp.Or(headErr, bodyErr, part.Close())
	if err == nil {
		err = os.Rename(part.Name(), path)
	}
	if err != nil {
		_ = os.Remove(part.Name())
	}
	return err
}

func removeEntry(folder string, key Key) error {
	return os.Remove(filepath.Join(folder, key.fileName()))
}
