package trees

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/engine"
)

// Locked is an [Index] behind a read-write lock. Make one with [NewLocked]. Queries share the lock,
// each call that edits takes it once, and a panic releases it.
//
// The lock is held during callbacks and loops, and is not re-entrant: code in them must not call l
// again, not even to query. Use [Locked.Read] and [Locked.Write], which hand over the index inside.
type Locked[T broadside.Float, V broadside.Vec[T]] struct {
	lock  engine.Lock
	index Index[T, V]
}

// NewLocked wraps an index, which from then on must be used only through the wrapper.
func NewLocked[T broadside.Float, V broadside.Vec[T]](index Index[T, V]) *Locked[T, V] {
	if isNil(index) {
		engine.PanicNil("index")
	}
	l := &Locked[T, V]{index: index}
	l.lock.Wrap(index.source().Lock)
	return l
}

// read must be followed by RUnlock, and write by Unlock.
func (l *Locked[T, V]) read() Index[T, V] {
	l.lock.RLock()
	return l.inner()
}

func (l *Locked[T, V]) write() Index[T, V] {
	l.lock.Lock()
	return l.inner()
}

func (l *Locked[T, V]) inner() Index[T, V] {
	if l.index == nil {
		panic("broadside: a zero Locked has no index; make one with NewLocked")
	}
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

//nolint:unused // the linter misses calls through a generic interface
func (l *Locked[T, V]) source() engine.Source {
	if l == nil {
		return engine.Source{}
	}
	defer l.lock.RUnlock()
	return engine.Source{Handle: l.read().source().Handle, Lock: &l.lock}
}

// AppendPairsWith appends each overlapping pair of an item A from here and an item B from other.
// It takes all locks in one order, so two such calls cannot deadlock.
func (l *Locked[T, V]) AppendPairsWith(dst []broadside.Pair, other Searcher[T, V]) []broadside.Pair {
	return appendPairsBetween[T, V](dst, l, other)
}

// Clone returns a copy of the index, behind a lock of its own.
func (l *Locked[T, V]) Clone() *Locked[T, V] {
	defer l.lock.RUnlock()
	return NewLocked(l.read().assign(nil))
}

// CopyFrom makes l's index a copy of src's, in the memory that it has if both are of one type.
func (l *Locked[T, V]) CopyFrom(src *Locked[T, V]) {
	switch {
	case src == nil:
		engine.PanicNil("src")
	case l == src:
		return
	case l.lock.Above(&src.lock):
		l.lock.Lock()
		src.lock.RLock()
	default:
		src.lock.RLock()
		l.lock.Lock()
	}
	defer l.lock.Unlock()
	defer src.lock.RUnlock()
	if src.inner() == l.index {
		engine.PanicShared()
	}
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
