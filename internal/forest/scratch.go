package forest

import (
	"sync"
	"unsafe"
	"weak"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/build"
	"github.com/broadside/broadside/internal/ids"
	"github.com/broadside/broadside/internal/reuse"
)

// buildBuffers is the memory that rebuilds reuse.
type buildBuffers[T broadside.Float, V broadside.Vec[T]] struct {
	own                 []broadside.Item[T, V]
	picks, spare, codes []uint32
	tags                []uint8
	links               []abi.Link
	roots               []block.Ref
	seen                ids.Table[uint8]
	sorter              build.Sorter[T, V]
}

// moveBuffers is the memory that bulk moves reuse.
type moveBuffers struct {
	slots         []block.Slot
	sources       [][block.Lanes]uint32 // per lane, the position of its box plus one; zero between calls
	leaves, inner []abi.Link
	chunks        []MovedChunk
}

// scratch keeps both, for as long as they are in use.
//
// A builder's memory is larger than what it builds. So after the first rebuild it is only parked,
// for the collector to take: an index that is loaded and then queried stays small. From the second
// on it is kept, until a Meter finds it far larger than the calls need.
//
// A first Load borrows a builder that all forests share, since fresh memory costs about as much as
// the ordering does.
type scratch[T broadside.Float, V broadside.Vec[T]] struct {
	builder    *Builder[T, V]
	parked     weak.Pointer[Builder[T, V]]
	borrowed   bool
	kept       bool
	builtOnce  bool
	buildMeter reuse.Meter

	moveBuffers
	moveMeter reuse.Meter
}

// idleBuilders has a pool for each space, by the words in its vectors.
var idleBuilders [7]sync.Pool

func (s *scratch[T, V]) pool() *sync.Pool {
	var v V
	return &idleBuilders[unsafe.Sizeof(v)/4]
}

// borrow makes the next call work in a shared builder, if this forest has never built.
func (s *scratch[T, V]) borrow() {
	if !s.builtOnce {
		s.builder, _ = s.pool().Get().(*Builder[T, V])
		s.borrowed = true
	}
}

// open returns the builder, for a call that works on n items.
func (s *scratch[T, V]) open(n int) *Builder[T, V] {
	s.measure(n, 0)
	if s.builder == nil {
		s.builder = s.parked.Value()
	}
	if s.builder == nil {
		s.builder = new(Builder[T, V])
	}
	return s.builder
}

// measure notes how many items a call builds and moves, and drops what has long been too large.
func (s *scratch[T, V]) measure(built, moved int) {
	if s.buildMeter.Oversized(built) {
		s.builder = nil
		s.parked = weak.Pointer[Builder[T, V]]{}
	}
	if s.moveMeter.Oversized(moved) {
		s.moveBuffers = moveBuffers{}
	}
}

// close ends a rebuild. One that is not a load is upkeep, which will come again.
func (s *scratch[T, V]) close(load bool) {
	s.kept = s.builtOnce || !load
	s.builtOnce = true
	s.park()
}

func (s *scratch[T, V]) park() {
	if s.borrowed {
		s.pool().Put(s.builder)
		s.builder = nil
		s.borrowed = false
		return
	}
	if s.kept {
		return
	}
	if s.parked.Value() != s.builder {
		s.parked = weak.Make(s.builder)
	}
	s.builder = nil
}

func (s *scratch[T, V]) bytes() int {
	n := reuse.Bytes(s.slots) + reuse.Bytes(s.sources) + reuse.Bytes(s.leaves) + reuse.Bytes(s.inner) + reuse.Bytes(s.chunks)
	if b := s.builder; b != nil {
		n += reuse.Bytes(b.own) + reuse.Bytes(b.fat) + reuse.Bytes(b.tags) + reuse.Bytes(b.links)
		n += reuse.Bytes(b.picks) + reuse.Bytes(b.spare) + reuse.Bytes(b.codes) + b.seen.Bytes() + b.sorter.Bytes()
	}
	return n
}
