package names

import "math/bits"

// rows holds many short lists of numbers in two flat arrays.
type rows struct {
	starts []uint32
	items  []uint32
}

// newRows calls fill twice, to count and then to store, so that it needs no memory beyond what it keeps.
func newRows(count int, fill func(add func(row, item uint32))) rows {
	r := rows{starts: make([]uint32, count+2)}
	fill(func(row, _ uint32) { r.starts[row+2]++ })
	for i := 2; i < len(r.starts); i++ {
		r.starts[i] += r.starts[i-1]
	}
	r.items = make([]uint32, r.starts[count+1])
	fill(func(row, item uint32) {
		r.items[r.starts[row+1]] = item
		r.starts[row+1]++
	})
	r.starts = r.starts[:count+1]
	return r
}

func (r *rows) at(row uint32) []uint32 { return r.items[r.starts[row]:r.starts[row+1]] }

func (r *rows) count() uint32 { return uint32(max(len(r.starts)-1, 0)) }

// add and endRow build rows in order.
func (r *rows) add(item uint32) { r.items = append(r.items, item) }

func (r *rows) endRow() {
	if r.starts == nil {
		r.starts = []uint32{0}
	}
	r.starts = append(r.starts, uint32(len(r.items)))
}

// each gives every item with its row, which is what [newRows] takes to turn the table round.
func (r *rows) each(yield func(item, row uint32)) {
	for row := range r.count() {
		for _, item := range r.at(row) {
			yield(item, row)
		}
	}
}

// asPostings takes the items for keys, and maps each to its row.
func (r *rows) asPostings() postings {
	p := postings{rowBits: bits.Len(uint(len(r.items) / 8)), numberBits: bits.Len32(r.count())}
	p.rows = newRows(1<<p.rowBits, func(add func(row, item uint32)) {
		r.each(func(k, number uint32) {
			row, check := p.locate(key(k))
			add(row, check|number)
		})
	})
	return p
}

// postings maps keys to numbers in about five bytes each. Some bits of a key choose a row, and the bits that a number
// leaves free hold some more. A look-up may therefore give a few numbers too many, but never too few.
type postings struct {
	rows
	rowBits, numberBits int
}

func (p *postings) locate(k key) (row, check uint32) {
	mixed := uint64(k) * 0x9e3779b97f4a7c15
	return uint32(mixed >> (64 - p.rowBits)), uint32(mixed>>8) >> p.numberBits << p.numberBits
}

func (p *postings) each(k key, do func(number uint32)) {
	row, check := p.locate(k)
	for _, item := range p.at(row) {
		if number := item ^ check; number>>p.numberBits == 0 {
			do(number)
		}
	}
}
