package forest

import (
	"math/bits"

	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/reuse"
)

// refitLeaves refits the lanes that hold some leaves. Leaves do not depend on each other, so workers can share them.
func (f *Forest[T, V]) refitLeaves(links []abi.Link) {
	if parts := par.Parts(f.Workers, len(links), leafGrain); parts > 1 {
		par.Do(parts, parts, func(i int) {
			from, to := par.Range(len(links), parts, i)
			f.refitInOrder(links[from:to])
		})
		return
	}
	f.refitInOrder(links)
}

func (f *Forest[T, V]) refitInOrder(links []abi.Link) {
	for len(links) > 0 {
		n := min(len(links), linksPerCall)
		dispatch.Refit(&abi.Refit{Links: links[:n]}, f.Blocks, f.Blocks)
		links = links[n:]
	}
}

// Refit makes a lane that is in use, and every lane below it, tight.
func (f *Forest[T, V]) Refit(s block.Addr) {
	buffers := &f.scratch.moves
	buffers.leaves = reuse.Resize(buffers.leaves, f.SizeAt(s)/2)[:0]
	buffers.inner = reuse.Resize(buffers.inner, f.SizeAt(s)/block.Lanes)[:0]
	f.listAll(s)
	f.refitLeaves(buffers.leaves)
	f.refitInOrder(buffers.inner)
}

// listAll lists a lane and those below it, each after its children.
func (f *Forest[T, V]) listAll(s block.Addr) {
	buffers := &f.scratch.moves
	link := abi.Link{Child: f.At(s), Addr: s}
	f.touch(s.Index())
	if link.Child.IsLeaf() {
		buffers.leaves = append(buffers.leaves, link)
		return
	}
	for live := f.Live(link.Child); live != 0; live &= live - 1 {
		f.listAll(link.Child.Addr(bits.TrailingZeros8(live)))
	}
	buffers.inner = append(buffers.inner, link)
}

// refitAbove refits every lane above the leaves in the scratch, whose own lanes are tight already.
// It puts the leaves in the order of a walk, and lists the chunks that they lie in.
func (f *Forest[T, V]) refitAbove() {
	s := &f.scratch.moves
	leaves, metas := s.leaves, f.meta
	for _, link := range leaves {
		if m := &metas[link.Addr.Index()]; m.stale != 0 {
			m.stale |= 1 << link.Addr.Lane()
		} else {
			f.markStale(link.Addr)
		}
	}
	s.inner = reuse.Resize(s.inner, len(leaves)/2)[:0]
	s.chunks = s.chunks[:0]
	s.leaves = leaves[:0]
	f.listStale(Top)
	f.refitInOrder(s.inner)
}

// listStale lists the stale lanes of r and below in the scratch, each after its children, and
// clears their marks. It returns the number of stale leaves.
func (f *Forest[T, V]) listStale(r block.Ref) (leaves int32) {
	m, refs := &f.meta[r.Index()], &f.Block(r).Refs
	stale := m.stale
	m.stale = 0
	for ; stale != 0; stale &= stale - 1 {
		lane := bits.TrailingZeros8(stale)
		child := block.Ref(refs[lane%block.Lanes])
		link := abi.Link{Child: child, Addr: r.Addr(lane)}
		if child.IsLeaf() {
			leaves++
			f.scratch.moves.leaves = append(f.scratch.moves.leaves, link)
			continue
		}
		below := f.listStale(child)
		f.scratch.moves.inner = append(f.scratch.moves.inner, link)
		if m.role >= Trunk && f.Role(child) == inner {
			f.scratch.moves.chunks = append(f.scratch.moves.chunks, MovedChunk{Root: child, Leaves: below})
		}
		leaves += below
	}
	return leaves
}
