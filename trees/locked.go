package trees

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/engine"
	"github.com/broadside/broadside/internal/locks"
)

// Locked is an [Index] behind a read-write lock. Make one with [NewLocked]. Queries share the lock,
// each call that edits takes it once, and a panic releases it.
//
// The lock is held during callbacks and loops. Code in them may query l again, and sees the same state.
// An edit from there panics, except inside [Locked.Write].
type Locked[T broadside.Float, V broadside.Vec[T]] struct {
	noJSON
	lock  locks.Lock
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

// inner needs the lock to be held.
func (l *Locked[T, V]) inner() Index[T, V] {
	if l.index == nil {
		panic("broadside: a zero Locked has no index; make one with NewLocked")
	}
	return l.index
}

// Read runs f with the read lock held, so that its queries see one state.
func (l *Locked[T, V]) Read(f func(Searcher[T, V])) {
	l.lock.Loop(func() { f(l.inner()) })
}

// Write runs f with the write lock held, so that its edits appear at once.
func (l *Locked[T, V]) Write(f func(Index[T, V])) {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.lock.Lend(func() { f(l.inner()) })
}

//nolint:unused // the linter misses calls through a generic interface
func (l *Locked[T, V]) source() engine.Source {
	if l == nil {
		return engine.Source{}
	}
	l.lock.RLock()
	defer l.lock.RUnlock()
	return engine.Source{Handle: l.inner().source().Handle, Lock: &l.lock}
}

// AppendPairsWith appends each overlapping pair of an item A from here and an item B from other.
// It takes all locks in one order, so two such calls cannot deadlock.
func (l *Locked[T, V]) AppendPairsWith(dst []broadside.Pair, other Searcher[T, V]) []broadside.Pair {
	return appendPairsBetween[T, V](dst, l, other)
}

// Clone returns a copy of the index, behind a lock of its own.
func (l *Locked[T, V]) Clone() *Locked[T, V] {
	l.lock.RLock()
	defer l.lock.RUnlock()
	return NewLocked(l.inner().assign(nil))
}

// CopyFrom makes l's index a copy of src's, in the memory that it has if both are of one type.
func (l *Locked[T, V]) CopyFrom(src *Locked[T, V]) {
	switch {
	case src == nil:
		engine.PanicNil("src")
	case l == src:
	case l.lock.Above(&src.lock):
		l.lock.Lock()
		defer l.lock.Unlock()
		src.lock.RLock()
		defer src.lock.RUnlock()
		l.copyIndex(src)
	default:
		// This waits for l's callbacks, which may query src. So it must hold src as a callback does.
		src.lock.Loop(func() {
			l.lock.Lock()
			defer l.lock.Unlock()
			l.copyIndex(src)
		})
	}
}

func (l *Locked[T, V]) copyIndex(src *Locked[T, V]) {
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
