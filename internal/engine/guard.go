package engine

import (
	"sync/atomic"
	"unsafe"
)

// cacheLine is the span of false sharing: a line on Apple's arm64, and the pair of lines that x86 fetches.
const cacheLine = 128

// guard catches an edit that does not run alone. A nil guard serves a tree that never changes.
//
// Readers on every core write to it, so it has a cache line to itself: Go aligns an object of this size.
type guard struct {
	callbacks atomic.Int32 // queries that are calling the user's code
	// contents stands for the whole index, since the race detector cannot see what assembly reads.
	contents int32
	_        [cacheLine - 8]byte
}

// read tells the race detector of a query. It costs nothing in other builds.
func (g *guard) read() {
	if g != nil {
		raceRead(unsafe.Pointer(&g.contents))
	}
}

// write starts an edit.
func (g *guard) write() {
	// This comes first, since the race detector takes the load below as waiting for the queries.
	raceWrite(unsafe.Pointer(&g.contents))
	if g.callbacks.Load() != 0 {
		panic("broadside: index edited from inside its own query callback or loop, or during another goroutine's; " +
			"collect the ids first, and edit afterwards")
	}
}

// enter starts a query that calls the user's code, and leave ends it.
func (g *guard) enter() {
	if g != nil {
		g.callbacks.Add(1)
	}
}

func (g *guard) leave() {
	if g != nil {
		g.callbacks.Add(-1)
		g.read() // after the count, which would hide this query from the race detector
	}
}
