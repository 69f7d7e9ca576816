package trees

import (
	"github.com/broadside/broadside"
)

// Locked is an [Index] behind a read-write lock. Queries share the lock, each edit or batch of edits
// takes it once, and a panic releases it.
//
// The lock is held during callbacks and loops, and is not re-entrant: code in them must not call l
// again, not even to query. Use [Locked.Read] and [Locked.Write], which hand over the index inside.
type Locked[T broadside.Float, V broadside.Vec[T]] struct {
	lock  lock
	index Index[T, V]
}

// NewLocked wraps an index, which from then on must be used only through the wrapper.
func NewLocked[T broadside.Float, V broadside.Vec[T]](index Index[T, V]) *Locked[T, V] {
	l := &Locked[T, V]{index: index}
	_, l.lock.inner = index.source()
	l.lock.rank = ranks.Add(1)
	return l
}

// read must be followed by RUnlock, and write by Unlock.
func (l *Locked[T, V]) read() Index[T, V] {
	l.lock.RLock()
	return l.index
}

func (l *Locked[T, V]) write() Index[T, V] {
	l.lock.Lock()
	return l.index
}

// Read runs f with the read lock held, so that its queries see one state.
func (l *Locked[T, V]) Read(f func(Searcher[T, V])) {
	defer l.lock.RUnlock()
	f(l.read())
}

// Write runs f with the write lock held, so that its edits appear at once.
func (l *Locked[T, V]) Write(f func(Index[T, V])) {
	defer l.lock.Unlock()
	f(l.write())
}

func (l *Locked[T, V]) source() (*searcher[T, V], *lock) {
	defer l.lock.RUnlock()
	s, _ := l.read().source()
	return s, &l.lock
}

// AppendPairsWith appends each overlapping pair of an item A from here and an item B from other.
// It takes all locks in one order, so two such calls cannot deadlock.
func (l *Locked[T, V]) AppendPairsWith(dst []broadside.Pair, other Searcher[T, V]) []broadside.Pair {
	s, guard := l.source()
	return pairsBetween(dst, s, guard, other)
}

// Clone returns a copy of the index, behind a lock of its own.
func (l *Locked[T, V]) Clone() *Locked[T, V] {
	defer l.lock.RUnlock()
	return NewLocked(l.read().assign(nil))
}

// CopyFrom makes l's index a copy of src's, in the memory that it has if both are of one type.
func (l *Locked[T, V]) CopyFrom(src *Locked[T, V]) {
	switch {
	case l == src:
		return
	case l.lock.above(&src.lock):
		l.lock.Lock()
		src.lock.RLock()
	default:
		src.lock.RLock()
		l.lock.Lock()
	}
	defer l.lock.Unlock()
	defer src.lock.RUnlock()
	l.index = src.index.assign(l.index)
}

//nolint:unused // the linter misses calls through a generic interface
func (l *Locked[T, V]) assign(dst Index[T, V]) Index[T, V] {
	if same, ok := dst.(*Locked[T, V]); ok {
		same.CopyFrom(l)
		return same
	}
	return l.Clone()
}
