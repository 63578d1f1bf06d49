package record

import (
	"bytes"
	"crypto/sha256"
)

// Key stands for something that companies may have in common, such as a member's document or a counted value.
// It is long enough for a match to need no checking. The zero key stands for nothing.
type Key [12]byte

// KeyOf hashes a value of some kind.
func KeyOf(kind, value string) Key {
	sum := sha256.Sum256([]byte(kind + "\x00" + value))
	return Key(sum[:])
}

// Compare orders keys by their bytes.
func (k Key) Compare(other Key) int { return bytes.Compare(k[:], other[:]) }

// Keyed says that an evaluation of a company has a key.
type Keyed struct {
	Key     Key
	ID      ID
	Company CompanyRef
}
