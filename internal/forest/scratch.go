package forest

import (
	"slices"
	"unsafe"
	"weak"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/build"
	"github.com/broadside/broadside/internal/ids"
)

// Batch is items on their way into buckets.
type Batch[T broadside.Float, V broadside.Vec[T]] struct {
	Items []broadside.Item[T, V]
	Fat   []broadside.Box[T, V] // per item; unused unless the forest stores fat boxes
}

// Scratch is the memory that bulk work reuses.
type Scratch[T broadside.Float, V broadside.Vec[T]] struct {
	Batch[T, V]
	Picks, Spare []uint32 // positions in a batch
	Tags         []uint8
	Keys         []uint32 // per item

	near    []broadside.Item[T, V]
	slots   []block.Slot
	sources [][block.Lanes]uint32
	links   []abi.Link
	table   ids.Table[block.Slot]
	sorter  build.Sorter[T, V]
}

func (s *Scratch[T, V]) bytes() int {
	return (cap(s.Items)+cap(s.near))*int(unsafe.Sizeof(broadside.Item[T, V]{})) + cap(s.Fat)*int(unsafe.Sizeof(broadside.Box[T, V]{})) +
		4*(cap(s.Picks)+cap(s.Spare)+cap(s.Keys)+cap(s.slots)+block.Lanes*cap(s.sources)) + cap(s.Tags) + 8*cap(s.links) + s.table.Bytes() + s.sorter.Bytes()
}

// Scratch returns the forest's scratch, with an empty Batch.
func (f *Forest[T, V]) Scratch() *Scratch[T, V] {
	s := f.reuse()
	s.Items, s.Fat = s.Items[:0], s.Fat[:0]
	return s
}

func (f *Forest[T, V]) reuse() *Scratch[T, V] {
	if f.scratch == nil {
		if f.scratch = f.parked.Value(); f.scratch == nil {
			f.scratch = new(Scratch[T, V])
		}
	}
	return f.scratch
}

// Pin keeps the scratch for good, once there is one. Moves do, since they must not allocate.
func (f *Forest[T, V]) Pin() { f.pinned = true }

// Park lets the collector have the scratch, which is larger than the tree. A tree that is loaded and
// only queried thus stays small, and one that is loaded every frame finds its scratch again.
func (f *Forest[T, V]) Park() {
	if f.scratch != nil && !f.pinned {
		f.park()
	}
}

func (f *Forest[T, V]) park() {
	if f.scratch != f.parked.Value() {
		f.parked = weak.Make(f.scratch)
	}
	f.scratch = nil
}

// Resize returns s with n elements that hold anything.
func Resize[E any](s []E, n int) []E { return slices.Grow(s[:0], n)[:n] }

// Identity sets Picks to all positions of a batch of n.
func (s *Scratch[T, V]) Identity(n int) []uint32 {
	s.Picks = Resize(s.Picks, n)
	for i := range s.Picks {
		s.Picks[i] = uint32(i)
	}
	return s.Picks
}

// MaxTag is the greatest tag that Group takes.
const MaxTag = block.Lanes

// Group sorts picks by the first len(picks) Tags, stably. Tag t ends up from ends[t] to ends[t+1].
func (s *Scratch[T, V]) Group(picks []uint32) (ends [MaxTag + 2]int) {
	tags := s.Tags[:len(picks)]
	for _, tag := range tags {
		ends[tag+1]++
	}
	for t := range MaxTag + 1 {
		ends[t+1] += ends[t]
	}
	next := ends
	for i, tag := range tags {
		s.Spare[next[tag]] = picks[i]
		next[tag]++
	}
	copy(picks, s.Spare)
	return ends
}
