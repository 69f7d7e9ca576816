package contacts

import (
	"slices"
	"unsafe"

	"github.com/broadside/broadside/internal/diff"
	"github.com/broadside/broadside/internal/invariant"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

// list is sorted keys, each with a slot, in pages under a directory: a B+ tree of two levels.
// Edits come as sorted batches, and write only to the pages that they fall in. The zero value is empty.
type list struct {
	directory []entry
	n         int

	// A batch that adds or drops pages writes a new directory as it goes, so that it moves each entry once.
	next   []entry
	copied int // entries of the old directory that next accounts for

	free []*page
}

// entry gives a page the keys from its floor up to the next one's. The first floor is 0.
type entry struct {
	floor diff.Key
	*page
}

// locate returns the position of the page that k belongs in. There must be one.
func (l *list) locate(k diff.Key) int {
	at := 0
	for n := len(l.directory); n > 1; n -= n / 2 {
		at += n / 2 & -query.Bit(l.directory[at+n/2].floor <= k)
	}
	return at
}

func (l *list) ceiling(at int) diff.Key {
	if at+1 < len(l.directory) {
		return l.directory[at+1].floor
	}
	return diff.End
}

func (l *list) has(k diff.Key) bool {
	if l.n == 0 {
		return false
	}
	p := l.directory[l.locate(k)].page
	return slices.Contains(p.keys[:p.n], k)
}

// eachOf visits the keys whose A is id, in order.
func (l *list) eachOf(id int32, visit func(k diff.Key, slot int32)) {
	if l.n == 0 {
		return
	}
	first := diff.KeyOf(id, 0)
	at := l.locate(first)
	from := l.directory[at].search(first)
	for _, p := range l.directory[at:] {
		for ; from < int(p.n); from++ {
			if p.keys[from].A() != id {
				return
			}
			visit(p.keys[from], p.slots[from])
		}
		from = 0
	}
}

// insert adds sorted keys, which are all new.
func (l *list) insert(keys []diff.Key, slots []int32) {
	if len(l.directory) == 0 && len(keys) > 0 {
		l.directory = append(l.directory, entry{page: l.newPage()})
	}
	l.n += len(keys)
	for at := 0; len(keys) > 0; at++ {
		var n int
		at, n = l.nextRun(at, keys)
		if p := l.directory[at].page; int(p.n)+n <= pageSize {
			p.insert(keys[:n], slots[:n])
		} else {
			l.split(at, keys[:n], slots[:n])
		}
		keys, slots = keys[n:], slots[n:]
	}
	l.finish()
}

// nextRun returns the page of the first of some sorted keys, which is no earlier than a given page,
// and how many of the keys belong in it.
func (l *list) nextRun(from int, keys []diff.Key) (at, n int) {
	at = from
	if keys[0] >= l.ceiling(at) {
		at = l.locate(keys[0])
	}
	invariant.Assert(keys[0] >= l.directory[at].floor, "a batch of keys is sorted")
	ceiling := l.ceiling(at)
	for n < len(keys) && keys[n] < ceiling {
		n++
	}
	return at, n
}

// split replaces a page by several, which share its keys and some new ones evenly.
func (l *list) split(at int, keys []diff.Key, slots []int32) {
	old := l.directory[at]
	l.drop(at)
	left := int(old.n) + len(keys)
	from := int32(0)
	first := len(l.next)
	for pages := (left + usualFill - 1) / usualFill; pages > 0; pages-- {
		p := l.newPage()
		p.n = int32(left / pages)
		left -= int(p.n)
		for i := range p.n {
			if len(keys) == 0 || from < old.n && old.keys[from] < keys[0] {
				p.keys[i] = old.keys[from]
				p.slots[i] = old.slots[from]
				from++
			} else {
				p.keys[i] = keys[0]
				p.slots[i] = slots[0]
				keys = keys[1:]
				slots = slots[1:]
			}
		}
		l.next = append(l.next, entry{p.keys[0], p})
	}
	l.next[first].floor = old.floor
	l.free = append(l.free, old.page)
}

// remove takes out sorted keys, which are all there, and sets slots to theirs.
func (l *list) remove(keys []diff.Key, slots []int32) {
	l.n -= len(keys)
	for at := 0; len(keys) > 0; at++ {
		var n int
		at, n = l.nextRun(at, keys)
		p := l.directory[at].page
		p.remove(keys[:n], slots[:n])
		if at > 0 && p.n < leastFill {
			l.join(at)
		}
		keys, slots = keys[n:], slots[n:]
	}
	l.finish()
}

// join gives a page's keys to the page before it, if that has room.
func (l *list) join(at int) {
	p, before := l.directory[at].page, l.directory[at-1].page
	if l.copied == at {
		before = l.next[len(l.next)-1].page
	}
	if before.n+p.n <= pageSize {
		before.insert(p.keys[:p.n], p.slots[:p.n])
		l.drop(at)
		l.free = append(l.free, p)
	}
}

// drop leaves an entry out of the next directory.
func (l *list) drop(at int) {
	l.next = append(l.next, l.directory[l.copied:at]...)
	l.copied = at + 1
}

// finish ends a batch.
func (l *list) finish() {
	if l.copied > 0 {
		l.next = append(l.next, l.directory[l.copied:]...)
		l.directory, l.next = l.next, l.directory[:0]
		l.copied = 0
	}
}

// newPage returns an empty page. It allocates a few at a time, so that a steady scene soon allocates no more.
func (l *list) newPage() *page {
	if len(l.free) == 0 {
		for range 1 + min(len(l.directory)/4, maxSpare) {
			l.free = append(l.free, new(page))
		}
	}
	last := len(l.free) - 1
	p := l.free[last]
	l.free = l.free[:last]
	p.n = 0
	return p
}

// trim lets go of the pages that are unused.
func (l *list) trim() { *l = list{directory: reuse.Exact(l.directory), n: l.n} }

// shrink builds the list anew, as one batch would.
func (l *list) shrink() {
	keys := make([]diff.Key, 0, l.n)
	slots := make([]int32, 0, l.n)
	for _, e := range l.directory {
		keys = append(keys, e.keys[:e.n]...)
		slots = append(slots, e.slots[:e.n]...)
	}
	*l = list{}
	l.insert(keys, slots)
	l.trim()
}

func (l *list) copyFrom(src *list) {
	for _, e := range l.directory {
		l.free = append(l.free, e.page)
	}
	l.directory = l.directory[:0]
	for _, e := range src.directory {
		p := l.newPage()
		*p = *e.page
		l.directory = append(l.directory, entry{e.floor, p})
	}
	l.n = src.n
}

func (l *list) bytes() int {
	pages := (len(l.directory) + len(l.free)) * int(unsafe.Sizeof(page{}))
	return pages + reuse.Bytes(l.directory) + reuse.Bytes(l.next) + reuse.Bytes(l.free)
}

// sound reports whether all keys are in order, and in their own pages.
func (l *list) sound() bool {
	n := 0
	for at, e := range l.directory {
		least := e.floor
		for _, k := range e.keys[:e.n] {
			if k < least {
				return false
			}
			least = k + 1
		}
		if least > l.ceiling(at) {
			return false
		}
		n += int(e.n)
	}
	return n == l.n
}
