package engine

import (
	"sync/atomic"
	"unsafe"
)

// Handle is all that a public type holds, so a pointer to that type is a pointer to its Handle. The Handle
// of a mesh.X[T, V] points to an X[T, V] of this package, or is nil until first used.
type Handle struct{ engine unsafe.Pointer }

// handleOf returns a new Handle, or nil if there is no engine.
func handleOf(engine unsafe.Pointer) *Handle {
	if engine == nil {
		return nil
	}
	return &Handle{engine: engine}
}

// load and fill pass a nil argument on, for the method to refuse.
func (h *Handle) load() unsafe.Pointer {
	if h == nil {
		return nil
	}
	return atomic.LoadPointer(&h.engine)
}

// fill gives a zero value its engine. Goroutines may use a zero value at once, so the first one wins.
func (h *Handle) fill(engine unsafe.Pointer) {
	if h != nil {
		atomic.CompareAndSwapPointer(&h.engine, nil, engine)
	}
}

// Slice is a slice of any element type, on its way out of an entry point.
type Slice []byte
