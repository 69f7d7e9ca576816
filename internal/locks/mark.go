package locks

import (
	"reflect"
	"runtime"
	"sync/atomic"
)

// Mark tells a goroutine whether it is inside a certain callback, so that it never waits for itself.
//
// Go has no storage for each goroutine, but a goroutine can read its own call stack. So a Mark has a
// number, and Run spells that on the stack: it reaches the callback through a call of zero or one for
// each bit. That is cheap. Inside takes a microsecond or more, so ask it only before a wait.
type Mark struct{ number atomic.Uint64 }

var marksNumbered atomic.Uint64

// Run calls f.
func (m *Mark) Run(f func()) {
	if m.number.Load() == 0 {
		m.number.CompareAndSwap(0, marksNumbered.Add(1))
	}
	begin(m.number.Load(), f)
}

//go:noinline
func begin(bits uint64, f func()) { spell(bits, f) }

//go:noinline
func zero(bits uint64, f func()) { spell(bits, f) }

//go:noinline
func one(bits uint64, f func()) { spell(bits, f) }

// spell makes the call for the lowest bit, or calls f if none is left.
//
//go:noinline
func spell(bits uint64, f func()) {
	switch {
	case bits == 0:
		f()
	case bits&1 == 0:
		zero(bits>>1, f)
	default:
		one(bits>>1, f)
	}
}

var beginEntry, zeroEntry, oneEntry = entryOf(begin), entryOf(zero), entryOf(one)

func entryOf(f func(uint64, func())) uintptr {
	return runtime.FuncForPC(reflect.ValueOf(f).Pointer()).Entry()
}

// Inside reports whether the calling goroutine is inside Run.
func (m *Mark) Inside() bool {
	var few [64]uintptr
	calls := few[:runtime.Callers(0, few[:])]
	for len(calls) == cap(calls) {
		calls = make([]uintptr, 4*len(calls))
		calls = calls[:runtime.Callers(0, calls)]
	}
	// The innermost call comes first, and so does the highest bit of each number.
	var number uint64
	for _, returnAddress := range calls {
		caller := runtime.FuncForPC(returnAddress - 1)
		if caller == nil {
			continue
		}
		switch caller.Entry() {
		case zeroEntry:
			number = 2 * number
		case oneEntry:
			number = 2*number + 1
		case beginEntry:
			if number == m.number.Load() {
				return true
			}
			number = 0
		}
	}
	return false
}
