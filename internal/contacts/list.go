package contacts

import (
	"slices"
	"unsafe"

	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

// maxSpare is the most pages that are allocated ahead of need.
const maxSpare = 64

// list is sorted keys, each with a value, in pages under a directory: a B+ tree of two levels.
// Edits come as sorted batches, and write only to the pages that they fall in. The zero value is empty.
type list[P payload] struct {
	directory []entry[P]
	n         int

	// A batch that adds or drops pages writes a new directory as it goes, so that it moves each entry once.
	next   []entry[P]
	copied int // entries of the old directory that next accounts for

	free  []*page[P]
	meter reuse.Meter
}

// entry gives a page the keys from its floor up to the next one's. The first floor is 0.
type entry[P payload] struct {
	floor Key
	*page[P]
}

// locate returns the position of the page that k belongs in. There must be one.
func (l *list[P]) locate(k Key) int {
	at := 0
	for n := len(l.directory); n > 1; n -= n / 2 {
		at += n / 2 & -query.Bit(l.directory[at+n/2].floor <= k)
	}
	return at
}

func (l *list[P]) ceiling(at int) Key {
	if at+1 < len(l.directory) {
		return l.directory[at+1].floor
	}
	return endKey
}

// nextRun returns the page that the first of some keys belongs in, and how many of them do.
// It tries the page at a given position first.
func (l *list[P]) nextRun(keys []Key, try int) (at, n int) {
	at = try
	if keys[0] >= l.ceiling(try) {
		at = l.locate(keys[0])
	}
	ceiling := l.ceiling(at)
	for n < len(keys) && keys[n] < ceiling {
		n++
	}
	return at, n
}

func (l *list[P]) has(k Key) bool {
	if l.n == 0 {
		return false
	}
	p := l.directory[l.locate(k)].page
	return slices.Contains(p.keys[:p.n], k)
}

// value returns that of a key which is there.
func (l *list[P]) value(k Key) P {
	p := l.directory[l.locate(k)].page
	return p.values[p.search(k)]
}

// runs yields the keys from low up to high and their values, a page at a time.
func (l *list[P]) runs(low, high Key, yield func([]Key, []P) bool) {
	if l.n == 0 {
		return
	}
	at := l.locate(low)
	from := l.directory[at].search(low)
	for ; l.ceiling(at) < high; at++ {
		p := l.directory[at].page
		if !yield(p.keys[from:p.n], p.values[from:p.n]) {
			return
		}
		from = 0
	}
	p := l.directory[at].page
	to := p.search(high)
	yield(p.keys[from:to], p.values[from:to])
}

// insert adds sorted keys, which are all new.
func (l *list[P]) insert(keys []Key, values []P) {
	if len(l.directory) == 0 && len(keys) > 0 {
		l.directory = append(l.directory, entry[P]{page: l.newPage()})
	}
	l.n += len(keys)
	for try := 0; len(keys) > 0; {
		at, n := l.nextRun(keys, try)
		if p := l.directory[at].page; int(p.n)+n <= pageSize {
			p.insert(keys[:n], values[:n])
		} else {
			l.split(at, keys[:n], values[:n])
		}
		keys = keys[n:]
		values = values[n:]
		try = at + 1
	}
	l.finish()
}

// split replaces a page by several, which share its keys and some new ones evenly.
func (l *list[P]) split(at int, keys []Key, values []P) {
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
				p.values[i] = old.values[from]
				from++
			} else {
				p.keys[i] = keys[0]
				p.values[i] = values[0]
				keys = keys[1:]
				values = values[1:]
			}
		}
		l.next = append(l.next, entry[P]{p.keys[0], p})
	}
	l.next[first].floor = old.floor
	l.free = append(l.free, old.page)
}

// remove takes out sorted keys, which are all there, and sets values to theirs.
func (l *list[P]) remove(keys []Key, values []P) {
	l.n -= len(keys)
	for try := 0; len(keys) > 0; {
		at, n := l.nextRun(keys, try)
		p := l.directory[at].page
		p.remove(keys[:n], values[:n])
		if p.n < leastFill && at > 0 {
			l.join(at)
		}
		keys = keys[n:]
		values = values[n:]
		try = at + 1
	}
	l.finish()
}

// join gives a page's keys to the page before it, if that has room.
func (l *list[P]) join(at int) {
	p, before := l.directory[at].page, l.directory[at-1].page
	if l.copied == at {
		before = l.next[len(l.next)-1].page
	}
	if before.n+p.n <= pageSize {
		before.insert(p.keys[:p.n], p.values[:p.n])
		l.drop(at)
		l.free = append(l.free, p)
	}
}

// drop leaves an entry out of the next directory.
func (l *list[P]) drop(at int) {
	l.next = append(l.next, l.directory[l.copied:at]...)
	l.copied = at + 1
}

// finish ends a batch.
func (l *list[P]) finish() {
	if l.copied > 0 {
		l.next = append(l.next, l.directory[l.copied:]...)
		l.directory, l.next = l.next, l.directory[:0]
		l.copied = 0
	}
}

// newPage returns an empty page. It allocates a few at a time, so that a steady scene soon stops to.
func (l *list[P]) newPage() *page[P] {
	if len(l.free) == 0 {
		for range 1 + min(len(l.directory)/4, maxSpare) {
			l.free = append(l.free, new(page[P]))
		}
	}
	last := len(l.free) - 1
	p := l.free[last]
	l.free = l.free[:last]
	p.n = 0
	return p
}

// tick counts a step, and lets go of the pages that have long been unused.
func (l *list[P]) tick() {
	if l.meter.Oversized(len(l.directory) * usualFill) {
		l.trim()
	}
}

func (l *list[P]) trim() { *l = list[P]{directory: exact(l.directory), n: l.n} }

// shrink builds the list anew, as one batch would.
func (l *list[P]) shrink() {
	keys := make([]Key, 0, l.n)
	values := make([]P, 0, l.n)
	for _, e := range l.directory {
		keys = append(keys, e.keys[:e.n]...)
		values = append(values, e.values[:e.n]...)
	}
	*l = list[P]{}
	l.insert(keys, values)
	l.trim()
}

func (l *list[P]) copyFrom(src *list[P]) {
	for _, e := range l.directory {
		l.free = append(l.free, e.page)
	}
	l.directory = l.directory[:0]
	for _, e := range src.directory {
		p := l.newPage()
		*p = *e.page
		l.directory = append(l.directory, entry[P]{e.floor, p})
	}
	l.n = src.n
	l.tick()
}

func (l *list[P]) bytes() int {
	pages := (len(l.directory) + len(l.free)) * int(unsafe.Sizeof(page[P]{}))
	return pages + reuse.Bytes(l.directory) + reuse.Bytes(l.next) + reuse.Bytes(l.free)
}

// sound reports whether all keys are in order, and in their own pages.
func (l *list[P]) sound() bool {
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
