package locks

import "sync/atomic"

// Locks have one global order, so that taking two cannot deadlock.
var ranks atomic.Uint64

// Wrap gives a new lock its place in the order, above the lock of the index that it guards, if any.
func (l *Lock) Wrap(inner *Lock) {
	l.inner = inner
	l.rank = ranks.Add(1)
}

// Above reports whether l is taken before other. A nil lock comes last.
func (l *Lock) Above(other *Lock) bool { return other == nil || l != nil && l.rank > other.rank }

// Each visits two chains of locks, which may be nil or share some, in order and once each.
func Each(a, b *Lock, visit func(*Lock)) {
	for a != nil || b != nil {
		if b.Above(a) {
			a, b = b, a
		}
		visit(a)
		if a == b {
			b = b.inner
		}
		a = a.inner
	}
}
