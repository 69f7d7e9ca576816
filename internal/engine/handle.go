package engine

import (
	"sync/atomic"
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/locks"
	"github.com/broadside/broadside/internal/nocopy"
)

// Handle is all that a public type holds. The entry points rely on three things:
//
//   - A pointer to a public type is a pointer to its Handle.
//   - The Handle of a trees.X[T, V] points to an X[T, V] of this package, or is nil until first used.
//   - Every such X starts with its searcher, or with an index, which starts with its searcher. So one
//     entry point serves a method of those two for every X.
type Handle struct {
	_      nocopy.Marker
	engine unsafe.Pointer
}

// handleOf returns a new Handle, or nil if there is no engine.
func handleOf(engine unsafe.Pointer) *Handle {
	if engine == nil {
		return nil
	}
	return &Handle{engine: engine}
}

func (h *Handle) load() unsafe.Pointer { return atomic.LoadPointer(&h.engine) }

// fill gives a zero value its engine. Goroutines may use a zero value at once, so the first one wins.
func (h *Handle) fill(engine unsafe.Pointer) { atomic.CompareAndSwapPointer(&h.engine, nil, engine) }

// open returns the engine. A zero value first gets one from zero.
func (h *Handle) open(zero func() unsafe.Pointer) unsafe.Pointer {
	if h.load() == nil {
		h.fill(zero())
	}
	return h.load()
}

// mustBeSource checks the argument src of a method that copies it.
func (h *Handle) mustBeSource(src *Handle) {
	if src == nil {
		PanicNil("src")
	}
	if src != h && src.load() != nil && src.load() == h.load() {
		PanicShared()
	}
}

// PanicNil reports a nil argument.
func PanicNil(name string) { panic("broadside: the argument " + name + " is nil") }

// PanicShared reports a source to copy that is the receiver under another name.
func PanicShared() {
	panic("broadside: the argument src shares its contents with the receiver, " +
		"as a copy by assignment does; use Clone to save a state")
}

// Slice is a slice of any element type, on its way out of an entry point. To name the type there would
// make the caller compile it for all four spaces.
type Slice []byte

// Source is an index of any type, as an argument.
type Source struct {
	Handle *Handle     // nil for a nil index
	Lock   *locks.Lock // what guards it, if anything
}

// searcherOf returns the searcher of an argument with the given name.
func searcherOf[T broadside.Float, V broadside.Vec[T]](s Source, name string) *searcher[T, V] {
	if s.Handle == nil {
		PanicNil(name)
	}
	return (*searcher[T, V])(s.Handle.load())
}
