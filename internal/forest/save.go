package forest

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/saved"
)

// A saved forest is its blocks, depth first. Its leaves take the items of the contents in turn.
// All that can be worked out from those is left out: refs, sizes, categories and tight bounds.
//
//	forest = slab's length, reserved room, Top's body
//	block  = role and flags, index less that of the block before, [note], body
//	body   = live lanes, and then unless it is a leaf: each child, the lanes that are not tight,
//	         those whose child's baseline is not its perimeter, those boxes and baselines
//
// Blocks keep their indexes, since those break ties in upkeep. The notes of the trunk are the layout's to save.

// noted is the flag of a block that has a note.
const noted = 0x80

// SlabLen returns the length of the slab without the free blocks at its end, which affect no later edit.
func (f *Forest[T, V]) SlabLen() int {
	n := len(f.meta)
	for f.meta[n-1].role == free {
		n--
	}
	return n
}

// SavedSize returns about the most bytes that the items and blocks take.
func (f *Forest[T, V]) SavedSize() int {
	const blockBytes = 12 // but for its box
	space := saved.SpaceOf[T, V]()
	size := f.Len*space.ItemSize() + f.BlockCount()*(blockBytes+space.BoxSize())
	return max(size, f.SlabLen()*space.ItemSize())
}

// saver is a Save under way.
type saver[T broadside.Float, V broadside.Vec[T]] struct {
	f       *Forest[T, V]
	last    int                  // the index of the block before
	derived [1]block.Block[T, V] // the boxes that Open would work out
}

// Save writes the blocks, and on the way fills the writer's list of items.
func (f *Forest[T, V]) Save(w *saved.Writer) {
	w.Varint(f.SlabLen())
	w.Varint(f.promise.asked.Items)
	w.Varint(f.promise.asked.Blocks)
	s := saver[T, V]{f: f}
	s.body(w, Top)
}

func (s *saver[T, V]) block(w *saved.Writer, r block.Ref) {
	i := int(r.Index())
	m := &s.f.meta[i]
	hasNote := m.note != 0 && m.role < Trunk
	w.Byte(uint8(m.role) | noted*uint8(query.Bit(hasNote)))
	w.Varint(i - s.last)
	s.last = i
	if hasNote {
		w.Uint32(m.note)
	}
	s.body(w, r)
}

func (s *saver[T, V]) body(w *saved.Writer, r block.Ref) {
	f := s.f
	w.Byte(f.Live(r))
	if r.IsLeaf() {
		saved.PutLeaf(w, f.Block(r), f.Live(r))
		return
	}
	for live := f.Live(r); live != 0; live &= live - 1 {
		s.block(w, f.Block(r).Child(bits.TrailingZeros8(live)))
	}
	s.lanes(w, r)
}

func (s *saver[T, V]) lanes(w *saved.Writer, r block.Ref) {
	f := s.f
	b := f.Block(r)
	f.tightLanes(r, s.derived[:], Top)
	loose := f.Live(r) & differingLanes(b, &s.derived[0])
	var perimeters, baselines [block.Lanes]T
	f.Perimeters(r, &perimeters, &baselines)
	var rebased uint8
	for live := f.Live(r); live != 0; live &= live - 1 {
		lane := bits.TrailingZeros8(live)
		rebased |= uint8(query.Bit(query.Bits(baselines[lane]) != query.Bits(perimeters[lane]))) << lane
	}
	w.Byte(loose)
	w.Byte(rebased)
	saveBoxes(w, b, loose)
	for ; rebased != 0; rebased &= rebased - 1 {
		saved.WriteFloat(w, baselines[bits.TrailingZeros8(rebased)])
	}
}

// differingLanes returns the lanes in which two blocks have other boxes. A zero's sign counts, since kernels sort by bits.
func differingLanes[T broadside.Float, V broadside.Vec[T]](a, b *block.Block[T, V]) (lanes uint8) {
	var v V
	for row := range 2 * len(v) {
		x, y := a.Row(row), b.Row(row)
		for lane := range block.Lanes {
			if query.Bits(x[lane]) != query.Bits(y[lane]) {
				lanes |= 1 << lane
			}
		}
	}
	return lanes
}

func saveBoxes[T broadside.Float, V broadside.Vec[T]](w *saved.Writer, b *block.Block[T, V], lanes uint8) {
	var box broadside.Box[T, V]
	for ; lanes != 0; lanes &= lanes - 1 {
		b.Box(bits.TrailingZeros8(lanes), &box)
		saved.WriteBox(w, &box)
	}
}

// tightLanes writes the bounds of each child of r to the same lane of a block in some slab.
func (f *Forest[T, V]) tightLanes(r block.Ref, slab []block.Block[T, V], to block.Ref) {
	var memory [block.Lanes]abi.Link
	links := memory[:0]
	for live := f.Live(r); live != 0; live &= live - 1 {
		lane := bits.TrailingZeros8(live)
		links = append(links, abi.Link{Child: f.Block(r).Child(lane), Addr: to.Addr(lane)})
	}
	if len(links) > 0 {
		dispatch.Refit(&abi.Refit{Links: links}, f.Blocks, slab)
	}
}
