package contacts

import (
	"github.com/broadside/broadside/internal/diff"
	"github.com/broadside/broadside/internal/invariant"
	"github.com/broadside/broadside/internal/query"
)

// page is a run of sorted keys.
type page struct {
	keys  [pageSize]diff.Key
	slots [pageSize]int32
	n     int32
}

// search returns how many keys are below k. It compares one key of each cache line, and then all of one
// line. Unlike those of a binary search, the loads do not wait for each other.
func (p *page) search(k diff.Key) int {
	const keysPerLine = 8
	keys := p.keys[:p.n]
	line := 0
	for i := keysPerLine - 1; i < len(keys); i += keysPerLine {
		line += keysPerLine * query.Bit(keys[i] < k)
	}
	below := line
	for _, key := range keys[line:min(line+keysPerLine, len(keys))] {
		below += query.Bit(key < k)
	}
	return below
}

// insert merges in sorted keys, for which there is room.
func (p *page) insert(keys []diff.Key, slots []int32) {
	invariant.Assert(int(p.n)+len(keys) <= pageSize, "a page has room for what is inserted")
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

// remove takes out sorted keys, which are all there, and sets slots to theirs.
func (p *page) remove(keys []diff.Key, slots []int32) {
	from := p.search(keys[0])
	to := from
	for i, k := range keys {
		for ; p.keys[from] != k; from++ {
			p.keys[to] = p.keys[from]
			p.slots[to] = p.slots[from]
			to++
		}
		invariant.Assert(from < int(p.n), "a contact that ends is in its page")
		slots[i] = p.slots[from]
		from++
	}
	copy(p.keys[to:], p.keys[from:p.n])
	copy(p.slots[to:], p.slots[from:p.n])
	p.n -= int32(len(keys))
}
