package ids

// page is a small hash table with linear probing. At least one of its entries is unused.
type page[E Value] struct {
	entries []entry[E]
	n       int
	depth   uint8 // how many first bits the hashes of its ids share
}

type entry[E Value] struct {
	// flipped is ^id, or zero if the entry is unused. So a search reads no value, which another
	// goroutine may be replacing.
	flipped int32
	value   E
}

func (e *entry[E]) used() bool { return e.flipped != 0 }
func (e *entry[E]) id() int32  { return ^e.flipped }

// reset gives the page size unused entries.
func (p *page[E]) reset(size int, depth uint8) {
	if size > cap(p.entries) {
		p.entries = make([]entry[E], size)
	} else {
		p.entries = p.entries[:size]
		clear(p.entries)
	}
	p.n = 0
	p.depth = depth
}

// home returns where the search for a hash starts, among size entries.
func home(h uint64, size int) int { return int(uint64(uint32(h)) * uint64(size) >> 32) }

func after(i, size int) int {
	if i+1 == size {
		return 0
	}
	return i + 1
}

// steps returns how far a search goes from one entry to another.
func steps(from, to, size int) int {
	if to < from {
		to += size
	}
	return to - from
}

// find returns where id, whose hash is h, is or would go.
func (p *page[E]) find(id int32, h uint64) int {
	entries := p.entries
	i := home(h, len(entries))
	for entries[i].flipped != ^id && entries[i].flipped != 0 {
		i = after(i, len(entries))
	}
	return i
}

func (p *page[E]) put(i int, id int32, value E) {
	p.entries[i] = entry[E]{^id, value}
	p.n++
}

// vacate frees an entry, and moves back those that had probed past it. It returns how many it looked at.
func (p *page[E]) vacate(hole int, salt uint64) (seen int) {
	entries, size := p.entries, len(p.entries)
	for i := after(hole, size); entries[i].used(); i = after(i, size) {
		if steps(home(hash(entries[i].id(), salt), size), i, size) >= steps(hole, i, size) {
			entries[hole] = entries[i]
			hole = i
		}
		seen++
	}
	entries[hole] = entry[E]{}
	p.n--
	return seen
}
