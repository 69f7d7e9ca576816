package forest

import (
	"math/bits"

	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/reuse"
)

// linksPerCall bounds a call of the kernel, which the collector must wait for.
const linksPerCall = 1024

// refitAll refits in order. Leaves do not depend on each other, so workers can share them.
func (f *Forest[T, V]) refitAll(links []abi.Link, leaves bool) {
	if parts := par.Parts(f.Workers, len(links), leafGrain); leaves && parts > 1 {
		par.Do(parts, parts, func(i int) {
			from, to := par.Range(len(links), parts, i)
			f.refitSome(links[from:to], true)
		})
		return
	}
	f.refitSome(links, leaves)
}

func (f *Forest[T, V]) refitSome(links []abi.Link, leaves bool) {
	for len(links) > 0 {
		n := min(len(links), linksPerCall)
		dispatch.Refit(&abi.Refit{Links: links[:n]}, f.enclosed(leaves), f.Blocks)
		links = links[n:]
	}
}

// Refit makes a lane that is in use, and every lane below it, tight.
func (f *Forest[T, V]) Refit(s block.Slot) {
	buffers := &f.scratch.moveBuffers
	buffers.leaves = reuse.Resize(buffers.leaves, f.SizeAt(s)/2)[:0]
	buffers.inner = reuse.Resize(buffers.inner, f.SizeAt(s)/block.Lanes)[:0]
	f.listAll(s)
	f.refitAll(buffers.leaves, true)
	f.refitAll(buffers.inner, false)
}

// listAll lists a lane and those below it, each after its children.
func (f *Forest[T, V]) listAll(s block.Slot) {
	buffers := &f.scratch.moveBuffers
	link := abi.Link{Child: f.At(s), Slot: s}
	f.touch(s.Index())
	if link.Child.IsLeaf() {
		buffers.leaves = append(buffers.leaves, link)
		return
	}
	for live := f.Live(link.Child); live != 0; live &= live - 1 {
		f.listAll(link.Child.Slot(bits.TrailingZeros8(live)))
	}
	buffers.inner = append(buffers.inner, link)
}

// refitAbove refits every lane above some leaves, whose own lanes are tight already.
func (f *Forest[T, V]) refitAbove(leaves []abi.Link) {
	last := Top
	for _, link := range leaves {
		if r := link.Slot.Inner(); r != last && r != Top {
			f.markStale(f.Parent(r))
			last = r
		}
	}
	f.scratch.inner = reuse.Resize(f.scratch.inner, len(leaves)/2)[:0]
	f.scratch.inner = f.listStale(f.scratch.inner, Top)
	f.refitAll(f.scratch.inner, false)
}

// listStale appends the stale lanes of r and below, each after its children, and clears their marks.
func (f *Forest[T, V]) listStale(list []abi.Link, r block.Ref) []abi.Link {
	m := &f.meta[r.Index()]
	for ; m.stale != 0; m.stale &= m.stale - 1 {
		s := r.Slot(bits.TrailingZeros8(m.stale))
		child := f.At(s)
		if f.meta[child.Index()].stale != 0 {
			list = f.listStale(list, child)
		}
		list = append(list, abi.Link{Child: child, Slot: s})
	}
	return list
}
