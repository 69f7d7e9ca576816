package ids

import "math/rand/v2"

// hashTable is extendible hashing: the first bits of an id's hash choose a page, and a full page
// splits by one more bit. So growth rehashes one page at a time. The zero value is empty.
type hashTable[E Value] struct {
	directory []int32   // for each value of the first depth bits, its page
	pages     []page[E] // those beyond its length keep their memory for later
	depth     uint8
	salt      uint64 // 0 until ids have been found to collide
	n         int
	peak      int       // the most ids that it has held, or was sized for
	byWidth   [32]int32 // how many ids have each width
	work      int       // entries that growth and deletion have looked at, for tests
}

// hash mixes all bits of an id into both halves. The upper chooses a page, and the lower a place in it.
func hash(id int32, salt uint64) uint64 {
	h := (uint64(uint32(id)) ^ salt) * 0x9e3779b97f4a7c15
	return (h ^ h>>32) * 0xd6e8feb86659fd93
}

// prefix returns the first bits of a hash, of which there may be none.
func prefix(h uint64, bits uint8) int { return int(h >> 1 >> ((63 - bits) & 63)) }

// pageOf returns the page for a hash. There must be one.
func (t *hashTable[E]) pageOf(h uint64) *page[E] { return &t.pages[t.directory[prefix(h, t.depth)]] }

// find returns where id is, or would go.
func (t *hashTable[E]) find(id int32) (*page[E], int) {
	h := hash(id, t.salt)
	p := t.pageOf(h)
	return p, p.find(id, h)
}

func (t *hashTable[E]) set(id int32, value E) (added bool) {
	if len(t.pages) == 0 {
		t.reset(1)
	}
	p, i := t.find(id)
	if p.entries[i].used() {
		p.entries[i].value = value
		return false
	}
	for t.mustGrow(p) {
		if len(t.directory) > maxSkew*len(t.pages) {
			t.resalt()
		} else {
			t.grow(p, hash(id, t.salt))
		}
		p, i = t.find(id)
	}
	p.put(i, id, value)
	t.n++
	t.peak = max(t.peak, t.n)
	t.byWidth[width(id)]++
	return true
}

// mustGrow reports whether a page is too full for another id. While the number of ids stays the same and
// only which ones changes, a page's count varies by chance. A page may get fuller then, so that this does not allocate.
func (t *hashTable[E]) mustGrow(p *page[E]) bool {
	size := len(p.entries)
	if t.n < t.peak {
		return p.n+1 >= size-size/16
	}
	return p.n >= size-size/4
}

// resalt hashes all ids anew. A thousand ids that were chosen to collide could give the directory millions
// of entries. The salt is random, so that nobody can choose them again. It changes no answer.
func (t *hashTable[E]) resalt() {
	old := *t
	*t = hashTable[E]{}
	t.reset(max(old.n, old.peak))
	t.salt = rand.Uint64()
	for id, value := range old.ids {
		t.set(id, value)
	}
}

// ids yields each id with its value, in no order.
func (t *hashTable[E]) ids(yield func(int32, E) bool) {
	for _, p := range t.pages {
		for _, e := range p.entries {
			if e.used() && !yield(e.id(), e.value) {
				return
			}
		}
	}
}

// grow doubles a small page, or splits a large one. h is the hash of an id that belongs there.
func (t *hashTable[E]) grow(p *page[E], h uint64) {
	var buffer [maxPage]entry[E]
	old := buffer[:copy(buffer[:], p.entries)]
	if len(old) <= maxPage/2 {
		p.reset(2*len(old), p.depth)
	} else {
		t.split(p, h)
	}
	for _, e := range old {
		if e.used() {
			to, i := t.find(e.id())
			to.put(i, e.id(), e.value)
		}
	}
	t.work += len(old)
}

// split empties a page, and gives the upper half of its hashes to a new one.
func (t *hashTable[E]) split(p *page[E], h uint64) {
	if p.depth == t.depth {
		t.deepen()
	}
	size, depth := len(p.entries), p.depth+1
	half := 1 << (t.depth - depth)
	upper := t.directory[(prefix(h, depth)|1)*half:][:half]
	for i := range upper {
		upper[i] = int32(len(t.pages))
	}
	p.reset(size, depth)
	t.addPage().reset(size, depth)
}

// deepen doubles the directory, which has a word for several hundred ids.
func (t *hashTable[E]) deepen() {
	t.directory = append(t.directory, t.directory...)
	for i := len(t.directory) - 1; i > 0; i-- {
		t.directory[i] = t.directory[i/2]
	}
	t.depth++
	t.work += len(t.directory)
}

// addPage returns one more page, whose entries are undefined.
func (t *hashTable[E]) addPage() *page[E] {
	n := len(t.pages)
	if n < cap(t.pages) {
		t.pages = t.pages[:n+1]
	} else {
		t.pages = append(t.pages, page[E]{})
	}
	return &t.pages[n]
}

func (t *hashTable[E]) delete(id int32) (found bool) {
	if t.n == 0 {
		return false
	}
	p, i := t.find(id)
	if !p.entries[i].used() {
		return false
	}
	t.vacate(p, i)
	return true
}

func (t *hashTable[E]) vacate(p *page[E], i int) {
	t.n--
	t.byWidth[width(p.entries[i].id())]--
	t.work += p.vacate(i, t.salt)
}

// countNear counts the ids below limit, rounded up to a power of two.
func (t *hashTable[E]) countNear(limit int) (n int) {
	for _, count := range t.byWidth[:width(int32(min(limit, maxDense)-1))+1] {
		n += int(count)
	}
	return n
}

// takeBelow removes the ids below limit, and gives each to take.
func (t *hashTable[E]) takeBelow(limit int, take func(id int32, value E)) {
	for k := range t.pages {
		p := &t.pages[k]
		for i := 0; i < len(p.entries); {
			if e := p.entries[i]; e.used() && int(e.id()) < limit {
				take(e.id(), e.value)
				t.vacate(p, i) // another entry may move here
			} else {
				i++
			}
		}
	}
}

// reset empties the table, and gives it pages that n ids fill to two thirds.
func (t *hashTable[E]) reset(n int) {
	*t = hashTable[E]{directory: t.directory[:0], pages: t.pages[:0], peak: n}
	if n == 0 {
		return
	}
	size := max(minPage, n+n/2)
	for size > maxPage {
		size = (size + 1) / 2
		t.depth++
	}
	for i := range int32(1) << t.depth {
		t.directory = append(t.directory, i)
		t.addPage().reset(size, t.depth)
	}
}

// clear empties the table, and keeps its pages.
func (t *hashTable[E]) clear() {
	for k := range t.pages {
		if p := &t.pages[k]; p.n > 0 {
			p.reset(len(p.entries), p.depth)
		}
	}
	t.n = 0
	t.peak = 0
	clear(t.byWidth[:])
}

func (t *hashTable[E]) copyFrom(src *hashTable[E]) {
	t.directory = append(t.directory[:0], src.directory...)
	t.depth = src.depth
	t.salt = src.salt
	t.n = src.n
	t.peak = src.peak
	t.byWidth = src.byWidth
	t.pages = t.pages[:0]
	for _, p := range src.pages {
		to := t.addPage()
		p.entries = append(to.entries[:0], p.entries...)
		*to = p
	}
}

func (t *hashTable[E]) bytes() int {
	n := bytesOf(t.directory) + bytesOf(t.pages)
	for _, p := range t.pages[:cap(t.pages)] {
		n += bytesOf(p.entries)
	}
	return n
}
