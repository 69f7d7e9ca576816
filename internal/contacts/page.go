package contacts

import "github.com/broadside/broadside/internal/query"

const (
	// pageSize makes a page with slots one kilobyte.
	pageSize = 85
	// A page that overflows is cut into pages of at most usualFill keys, and one that is left with
	// fewer than leastFill joins the one before it.
	usualFill = 56
	leastFill = pageSize / 4
)

// payload is what a list keeps with each key: a slot, or nothing.
type payload interface{ int32 | struct{} }

// page is a run of sorted keys.
type page[P payload] struct {
	keys   [pageSize]Key
	values [pageSize]P
	n      int32
}

// search returns how many keys are below k.
func (p *page[P]) search(k Key) int {
	at := 0
	for n := int(p.n); n > 0; n /= 2 {
		// The outcome cannot be predicted, so there is no branch on it.
		at += (n - n/2) & -query.Bit(p.keys[at+n/2] < k)
	}
	return at
}

// insert merges in sorted keys, for which there is room.
func (p *page[P]) insert(keys []Key, values []P) {
	from := int(p.n) - 1
	p.n += int32(len(keys))
	for i := len(keys) - 1; i >= 0; i-- {
		for ; from >= 0 && p.keys[from] > keys[i]; from-- {
			p.keys[from+i+1] = p.keys[from]
			p.values[from+i+1] = p.values[from]
		}
		p.keys[from+i+1] = keys[i]
		p.values[from+i+1] = values[i]
	}
}

// remove takes out sorted keys, which are all there, and sets values to theirs.
func (p *page[P]) remove(keys []Key, values []P) {
	from := p.search(keys[0])
	to := from
	for i, k := range keys {
		for ; p.keys[from] != k; from++ {
			p.keys[to] = p.keys[from]
			p.values[to] = p.values[from]
			to++
		}
		values[i] = p.values[from]
		from++
	}
	copy(p.keys[to:], p.keys[from:p.n])
	copy(p.values[to:], p.values[from:p.n])
	p.n -= int32(len(keys))
}
