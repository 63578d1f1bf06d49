package record

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// coder passes values to or from bytes, as layout.go directs. Writing changes no value.
type coder struct {
	reading  bool
	upgraded bool   // it reads a record of [UpgradedVersion]
	data     []byte // written so far, or left to read
	damaged  bool   // what was read cannot have been written

	lastTime int64 // the times of a record lie close together, so each is given by its distance from the one before
}

// number gives what it wrote or read. All else is made of these, and of bytes.
func (c *coder) number(n uint64) uint64 {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, n)
		return n
	}
	n, size := binary.Uvarint(c.data)
	if size <= 0 {
		c.data, c.damaged = nil, true
		return 0
	}
	c.data = c.data[size:]
	return n
}

// length is a number of things that take at least a byte each.
func (c *coder) length(n int) int {
	length := c.number(uint64(n))
	if c.reading && length > uint64(len(c.data)) {
		c.data, c.damaged = nil, true
		return 0
	}
	return int(length)
}

func (c *coder) flag(set bool) bool {
	if set {
		return c.number(1) == 1
	}
	return c.number(0) == 1
}

func (c *coder) bool(value *bool) { keep(c, value, c.flag(*value)) }
func (c *coder) int(value *int)   { keep(c, value, int(c.number(uint64(*value)))) }

// float reverses the bytes, which makes a round number short.
func (c *coder) float(value *float64) {
	reversed := c.number(bits.ReverseBytes64(math.Float64bits(*value)))
	keep(c, value, math.Float64frombits(bits.ReverseBytes64(reversed)))
}

// time keeps microseconds, as [score.Now] does.
func (c *coder) time(value *time.Time) {
	if !c.flag(!value.IsZero()) {
		return
	}
	c.lastTime += int64(c.number(uint64(value.UnixMicro() - c.lastTime)))
	keep(c, value, time.UnixMicro(c.lastTime).UTC())
}

// duration keeps microseconds, as [score.Milliseconds] does.
func (c *coder) duration(milliseconds *float64) {
	keep(c, milliseconds, float64(c.number(uint64(math.Round(*milliseconds*1e3))))/1e3)
}

func choice[T comparable](c *coder, value *T, choices []T) {
	if i := c.number(uint64(slices.Index(choices, *value))); i < uint64(len(choices)) {
		keep(c, value, choices[i])
	} else if c.damaged = true; !c.reading {
		panic(fmt.Sprintf("%v has no place in the layout", *value))
	}
}

func keep[T any](c *coder, place *T, value T) {
	if c.reading {
		*place = value
	}
}

func (c *coder) take() []byte {
	length := c.length(0)
	taken := c.data[:length:length]
	c.data = c.data[length:]
	return taken
}

func text[T ~string](c *coder, value *T) {
	if c.reading {
		*value = T(c.take())
		return
	}
	c.length(len(*value))
	c.data = append(c.data, *value...)
}

// textOr takes no room for the usual value, and reads an empty one as that.
func textOr[T ~string](c *coder, value *T, usual T) {
	if c.flag(*value != "" && *value != usual) {
		text(c, value)
	} else {
		keep(c, value, usual)
	}
}

// json reads with no copy, so the value shares the coder's bytes.
func (c *coder) json(value *jsontext.Value) {
	if !c.reading {
		c.length(len(*value))
		c.data = append(c.data, *value...)
	} else if taken := c.take(); len(taken) > 0 {
		*value = taken
	}
}

// jsonOrNull reads an absent value as a client of the API would.
func (c *coder) jsonOrNull(value *jsontext.Value) {
	if c.json(value); c.reading && *value == nil {
		*value = jsontext.Value("null")
	}
}

func optional[T any](c *coder, value **T, code func(*coder, *T)) {
	if !c.flag(*value != nil) {
		return
	}
	if c.reading {
		*value = new(T)
	}
	code(c, *value)
}

func list[T any](c *coder, items *[]T, code func(*coder, *T)) {
	if length := c.length(len(*items)); c.reading && length > 0 {
		*items = make([]T, length)
	}
	for i := range *items {
		code(c, &(*items)[i])
	}
}
