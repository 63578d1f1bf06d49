package names

import "unsafe"

// Size is the bytes that the index holds, but for the words that searches add to its memory.
func (x *Index) Size() int {
	v := &x.vocabulary
	return bytesOf(x.records) + x.words.size() + bytesOf(x.flags) + bytesOf(x.seconds) + bytesOf(x.leadInitials) +
		x.holders.size() + x.leads.size() + x.byRun.size() + x.byText.size() +
		bytesOf(v.terms) + bytesOf(v.parities) + bytesOf(v.initials) + v.letters.Cap() + v.byKey.size() +
		bytesOf(x.memory.slots)
}

func (r *rows) size() int { return bytesOf(r.starts) + bytesOf(r.items) }

func bytesOf[T any](items []T) int {
	var item T
	return cap(items) * int(unsafe.Sizeof(item))
}
