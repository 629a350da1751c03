package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"io"
	"os"
	"sync"
)

// A Key is a SHA-256 hash.
type Key [sha256.Size]byte

// A Hasher makes a key of a sequence of values. Different sequences of one shape give different keys.
type Hasher struct {
	hash    hash.Hash
	scratch []byte
}

// NewHasher returns a Hasher of the empty sequence.
func NewHasher() *Hasher { return &Hasher{hash: sha256.New()} }

// Text adds strings to the sequence.
func (h *Hasher) Text(values ...string) *Hasher {
	for _, value := range values {
		h.scratch = append(binary.AppendUvarint(h.scratch[:0], uint64(len(value))), value...)
		h.hash.Write(h.scratch)
	}
	return h
}

// Bytes adds data to the sequence.
func (h *Hasher) Bytes(data []byte) *Hasher {
	h.scratch = binary.AppendUvarint(h.scratch[:0], uint64(len(data)))
	h.hash.Write(h.scratch)
	h.hash.Write(data)
	return h
}

// Key adds another key to the sequence.
func (h *Hasher) Key(key Key) *Hasher { return h.Bytes(key[:]) }

// Sum returns the key of the sequence so far.
func (h *Hasher) Sum() Key { return Key(h.hash.Sum(nil)) }

// A run that finds nothing changed spends most of its time in HashFile, so it makes no garbage.
var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// HashFile returns the SHA-256 hash of a file's content.
func HashFile(name string) (Key, error) {
	f, err := os.Open(name)
	if err != nil {
		return Key{}, err
	}
	defer f.Close()
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	h := sha256.New()
	// The struct hides File.WriteTo, which would bring a buffer of its own.
	if _, err := io.CopyBuffer(h, struct{ io.Reader }{f}, buffer[:]); err != nil {
		return Key{}, err
	}
	return Key(h.Sum(nil)), nil
}
