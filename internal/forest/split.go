package forest

import (
	"math/bits"

	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/invariant"
)

// split shares the lanes of a full block, and one more, with a new sibling. The lanes above and the
// size of r already allow for the extra one. As in a B-tree, a chunk grows only at its root, so it
// stays balanced whatever the order of inserts.
func (f *Forest[T, V]) split(r block.Ref, extra Entry[T, V]) {
	invariant.Assert(f.Live(r) == allLanes, "only a full block splits")
	if above := f.Parent(r); f.Role(above.Inner()) >= Trunk {
		root := f.wrap(above, inner, 0)
		f.meta[root.Index()].baseline = f.Baseline(r)
		f.meta[root.Index()].note = f.Note(r)
	}
	var s abi.Split[T, V]
	s.From = r
	s.To = f.alloc(f.Role(r), f.meta[r.Index()].zone)
	kept, moved := &f.meta[r.Index()], &f.meta[s.To.Index()]
	sibling := &f.Blocks[s.To.Index()]
	dispatch.Split(&s, f.Blocks, extra.Box)
	lane := bits.TrailingZeros8(^s.Lanes)
	sibling.Refs[lane] = uint32(extra.ID)
	sibling.Cats[lane] = extra.Category
	sibling.SetBox(lane, extra.Box)
	kept.live = ^s.Lanes
	moved.live = s.Lanes | 1<<lane

	above := kept.parent
	size := bits.OnesCount8(moved.live)
	growth := T(1)
	if r.IsLeaf() {
		f.adoptItems(s.To)
	} else {
		size = f.adoptChildren(s.To)
		// A split removes no overlap below, so the halves inherit the growth of the whole block.
		growth = max(Growth(f.PerimeterAt(above), kept.baseline), 1)
	}
	f.Sizes[r.Index()] -= int32(size)
	f.Sizes[s.To.Index()] = int32(size)
	f.LeastIDs[r.Index()] = f.leastIn(r)
	f.LeastIDs[s.To.Index()] = f.leastIn(s.To)
	kept.baseline = Perimeter(&s.Kept) / growth
	moved.baseline = Perimeter(&s.Moved) / growth

	parent := &f.Blocks[above.Index()]
	parent.Cats[above.Lane()] = f.Block(r).Categories()
	parent.SetBox(above.Lane(), &s.Kept)
	category := sibling.Categories()
	m := &f.meta[above.Index()]
	if m.live == allLanes {
		f.split(above.Inner(), Entry[T, V]{int32(s.To), category, &s.Moved})
		return
	}
	lane = bits.TrailingZeros8(^m.live)
	m.live |= 1 << lane
	moved.parent = above.Inner().Addr(lane)
	parent.Refs[lane] = uint32(s.To)
	parent.Cats[lane] = category
	parent.SetBox(lane, &s.Moved)
}

// adoptItems records the address of each item in a leaf.
func (f *Forest[T, V]) adoptItems(r block.Ref) {
	ids, dense := &f.Block(r).Refs, f.addrs.Dense()
	for live := f.Live(r); live != 0; live &= live - 1 {
		if lane := bits.TrailingZeros8(live); uint(ids[lane]) < uint(len(dense)) {
			dense[ids[lane]] = r.Addr(lane)
		} else {
			f.addrs.Replace(int32(ids[lane]), r.Addr(lane))
		}
	}
}

// adoptChildren makes an inner block the parent of its children, and returns their total size.
func (f *Forest[T, V]) adoptChildren(r block.Ref) (size int) {
	for live := f.Live(r); live != 0; live &= live - 1 {
		s := r.Addr(bits.TrailingZeros8(live))
		child := f.At(s).Index()
		f.touch(child)
		f.meta[child].parent = s
		size += int(f.Sizes[child])
	}
	return size
}
