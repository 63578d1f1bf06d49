package record

import (
	"slices"

	"github.com/klauspost/compress/s2"
)

// Size is about the bytes of a record once it is decoded, which may be thousands of times those that are stored.
// Pages and batches are bounded by it. It costs what [Record.Summary] does.
func (r Record) Size() int {
	_, rest := r.summary()
	body, err := s2.DecodedLen(rest.data)
	if err != nil || rest.damaged {
		return len(r.Data)
	}
	return len(r.Data) - len(rest.data) + body
}

// Head is a copy of the record that ends with its summary, for a reader who holds many and needs no more of them.
func (r Record) Head() Record {
	if _, rest := r.summary(); !rest.damaged {
		r.Data = slices.Clone(r.Data[:len(r.Data)-len(rest.data)])
	}
	return r
}
