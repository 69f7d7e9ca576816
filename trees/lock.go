package trees

import (
	"sync"
	"sync/atomic"
)

// lock is a read-write lock with a place in one global order, so that taking two cannot deadlock.
type lock struct {
	sync.RWMutex
	rank  uint64 // higher ones are taken first
	inner *lock  // of a Locked inside this one, which is older and so ranks lower
}

var ranks atomic.Uint64

func (l *lock) above(o *lock) bool { return o == nil || l != nil && l.rank > o.rank }

// eachLock visits two chains of locks, which may be nil or share some, in order and once each.
func eachLock(a, b *lock, visit func(*lock)) {
	for a != nil || b != nil {
		if b.above(a) {
			a, b = b, a
		}
		if visit(a); a == b {
			b = b.inner
		}
		a = a.inner
	}
}
