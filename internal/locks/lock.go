// Package locks has the read-write lock of trees.Locked, whose holders may call the user's code.
package locks

import (
	"sync"
	"sync/atomic"
	"time"
)

// Lock is a read-write lock that the code in a callback may take again.
//
// A waiting writer must keep new readers out, or it might wait for ever. But a reader in a callback must get
// in, since the writer is waiting for that callback. So there are two kinds of reader:
//
//   - A plain one calls no code of the user's. It holds data, which a writer asks for only once the loops have ended.
//   - A loop calls the user's code. It passes door, which a waiting writer closes to all but nested loops.
type Lock struct {
	writers sync.Mutex
	door    sync.RWMutex
	data    sync.RWMutex

	loops   atomic.Int32 // that are running
	lending atomic.Int32 // calls of Lend that are running
	mark    Mark         // on the stack of both
	retaken int          // times that the writer has taken the lock again, inside Lend

	// A writer makes these when it first has to wait.
	ended atomic.Pointer[chan struct{}] // signals that the last loop has ended
	timer *time.Timer

	rank  uint64 // higher ones are taken first
	inner *Lock  // of a Locked inside this one, which is older and so ranks lower
}

// RLock starts a plain read.
func (l *Lock) RLock() {
	if l.lending.Load() > 0 && l.mark.Inside() {
		l.retaken++
		return
	}
	l.data.RLock()
}

// RUnlock ends a plain read.
func (l *Lock) RUnlock() {
	if l.retaken > 0 {
		l.retaken--
		return
	}
	l.data.RUnlock()
}

// Loop runs f as a reader that calls the user's code.
func (l *Lock) Loop(f func()) {
	switch {
	case l.door.TryRLock():
		l.loops.Add(1)
		l.door.RUnlock()
	case l.mark.Inside():
		l.loops.Add(1)
	default:
		l.door.RLock()
		l.loops.Add(1)
		l.door.RUnlock()
	}
	defer l.endLoop()
	l.mark.Run(f)
}

func (l *Lock) endLoop() {
	if l.loops.Add(-1) > 0 {
		return
	}
	if ended := l.ended.Load(); ended != nil {
		select {
		case *ended <- struct{}{}:
		default:
		}
	}
}

// Lock starts a write. It panics inside a Loop, which it would wait for.
func (l *Lock) Lock() {
	if (l.loops.Load() > 0 || l.lending.Load() > 0) && l.mark.Inside() {
		if l.loops.Load() > 0 {
			panic("broadside: a Locked was edited from inside its own query callback or loop; collect the ids first, and edit afterwards")
		}
		l.retaken++
		return
	}
	l.writers.Lock()
	l.door.Lock()
	if l.loops.Load() > 0 {
		l.outwaitLoops()
	}
	l.data.Lock()
}

// Unlock ends a write.
func (l *Lock) Unlock() {
	if l.retaken > 0 {
		l.retaken--
		return
	}
	l.data.Unlock()
	l.door.Unlock()
	l.writers.Unlock()
}

// Lend runs f, which calls the user's code, for the holder of the write lock.
func (l *Lock) Lend(f func()) {
	l.lending.Add(1)
	defer l.lending.Add(-1)
	l.mark.Run(f)
}

// firstPatience is how long a writer first keeps the door closed.
const firstPatience = 10 * time.Millisecond

// outwaitLoops returns with the door closed and no loop running.
//
// A callback may be waiting for a loop that another goroutine is about to start, as under iter.Pull. The
// mark cannot tell that loop from an unrelated one. So if the loops do not end, the door opens for a
// while, and then closes for twice as long as before. In the end it outlasts any loop that was only slow.
func (l *Lock) outwaitLoops() {
	if l.timer == nil {
		ended := make(chan struct{}, 1)
		l.ended.Store(&ended)
		l.timer = time.NewTimer(firstPatience)
	}
	for patience := firstPatience; !l.loopsEndWithin(patience); patience *= 2 {
		l.door.Unlock()
		l.loopsEndWithin(patience)
		l.door.Lock()
	}
}

func (l *Lock) loopsEndWithin(patience time.Duration) bool {
	l.timer.Reset(patience)
	defer l.timer.Stop()
	for l.loops.Load() > 0 {
		select {
		case <-*l.ended.Load():
		case <-l.timer.C:
			return false
		}
	}
	return true
}
