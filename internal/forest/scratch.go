package forest

import (
	"sync"
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/reuse"
)

// moveBuffers is the memory that bulk moves reuse.
type moveBuffers struct {
	addrs         []block.Addr
	sources       [][block.Lanes]uint32 // per lane, the position of its box plus one; zero between calls
	leaves, inner []abi.Link
	chunks        []MovedChunk
}

// scratch keeps the memory of rebuilds and of bulk moves, for as long as such calls keep coming.
//
// A builder takes more memory than the tree that it builds. So a forest keeps its builder only for
// rebuilds that are small or likely to repeat, and drops it once a Meter finds it far too large. Other
// rebuilds borrow a builder from a pool, so that an index that is loaded and then queried stays small.
type scratch[T broadside.Float, V broadside.Vec[T]] struct {
	builder    *Builder[T, V]
	lastLoad   int // the items of the last rebuild, if that was a load
	lastMove   int // the items of the last bulk move
	buildMeter reuse.Meter

	moves     moveBuffers
	moveMeter reuse.Meter
}

// idleBuilders has a pool for each space, by the words in its vectors. The collector empties them.
var idleBuilders [7]sync.Pool

func (s *scratch[T, V]) pool() *sync.Pool {
	var v V
	return &idleBuilders[unsafe.Sizeof(v)/4]
}

// builderFor returns the builder for a rebuild of n items, which is a load if any of them are new.
func (s *scratch[T, V]) builderFor(n int, load bool) *Builder[T, V] {
	keep := n <= reuse.Small || n/movedShare <= s.lastMove
	if load {
		keep = n <= 2*s.lastLoad && s.lastLoad <= 2*n
		s.lastLoad = n
	} else if n > 0 {
		s.lastLoad = 0
	}
	if !keep {
		return s.borrow()
	}
	s.measure(n, 0)
	if s.builder == nil {
		s.builder = new(Builder[T, V])
	}
	return s.builder
}

func (s *scratch[T, V]) borrow() *Builder[T, V] {
	if b, found := s.pool().Get().(*Builder[T, V]); found {
		return b
	}
	return new(Builder[T, V])
}

// giveBack ends the use of a builder.
func (s *scratch[T, V]) giveBack(b *Builder[T, V]) {
	if b != s.builder {
		s.pool().Put(b)
	}
}

// measure notes how many items a call builds and moves, and drops what has long been too large.
func (s *scratch[T, V]) measure(built, moved int) {
	if s.buildMeter.Oversized(built) {
		s.builder = nil
	}
	if s.moveMeter.Oversized(moved) {
		s.moves = moveBuffers{}
	}
}

func (s *scratch[T, V]) bytes() int {
	m := &s.moves
	n := reuse.Bytes(m.addrs) + reuse.Bytes(m.sources) + reuse.Bytes(m.leaves) + reuse.Bytes(m.inner) + reuse.Bytes(m.chunks)
	if b := s.builder; b != nil {
		n += reuse.Bytes(b.own) + reuse.Bytes(b.counts) + reuse.Bytes(b.tags) + reuse.Bytes(b.links)
		n += reuse.Bytes(b.picks) + reuse.Bytes(b.spare) + reuse.Bytes(b.codes) + b.seen.Bytes() + b.sorter.Bytes()
	}
	return n
}
