package contacts

import "github.com/broadside/broadside/internal/query"

const (
	// pageSize makes a page one kilobyte.
	pageSize = 85
	// A page that overflows is cut into pages of at most usualFill keys, and one that is left with
	// fewer than leastFill joins the one before it.
	usualFill = 56
	leastFill = pageSize / 4
)

// page is a run of sorted keys.
type page struct {
	keys  [pageSize]Key
	slots [pageSize]int32
	n     int32
}

// search returns how many keys are below k.
func (p *page) search(k Key) int {
	at := 0
	for n := int(p.n); n > 0; n /= 2 {
		// The outcome cannot be predicted, so there is no branch on it.
		at += (n - n/2) & -query.Bit(p.keys[at+n/2] < k)
	}
	return at
}

// tryInsert is insert if there is room, and reports whether there was.
func (p *page) tryInsert(keys []Key, slots []int32) bool {
	if int(p.n)+len(keys) > pageSize {
		return false
	}
	p.insert(keys, slots)
	return true
}

// insert merges in sorted keys, for which there is room.
func (p *page) insert(keys []Key, slots []int32) {
	from := int(p.n) - 1
	p.n += int32(len(keys))
	for i := len(keys) - 1; i >= 0; i-- {
		for ; from >= 0 && p.keys[from] > keys[i]; from-- {
			p.keys[from+i+1] = p.keys[from]
			p.slots[from+i+1] = p.slots[from]
		}
		p.keys[from+i+1] = keys[i]
		p.slots[from+i+1] = slots[i]
	}
}

// remove takes out sorted keys, which are all there, and sets slots to theirs. It reports whether
// enough keys are left.
func (p *page) remove(keys []Key, slots []int32) bool {
	from := p.search(keys[0])
	to := from
	for i, k := range keys {
		for ; p.keys[from] != k; from++ {
			p.keys[to] = p.keys[from]
			p.slots[to] = p.slots[from]
			to++
		}
		slots[i] = p.slots[from]
		from++
	}
	copy(p.keys[to:], p.keys[from:p.n])
	copy(p.slots[to:], p.slots[from:p.n])
	p.n -= int32(len(keys))
	return p.n >= leastFill
}
