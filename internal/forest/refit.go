package forest

import (
	"math/bits"
	"slices"

	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/par"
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

// Refit makes a lane, and every lane below it, tight.
func (f *Forest[T, V]) Refit(s block.Slot) {
	buffers := &f.scratch.moveBuffers
	leaves, inner := buffers.leaves[:0], buffers.inner[:0]
	enlist := func(s block.Slot) {
		link := abi.Link{Child: f.At(s), Slot: s}
		f.touch(s.Index())
		if link.Child.IsLeaf() {
			leaves = append(leaves, link)
		} else {
			inner = append(inner, link)
		}
	}
	if f.At(s) != 0 {
		enlist(s)
	}
	for i := 0; i < len(inner); i++ {
		r := inner[i].Child
		for live := f.Live(r); live != 0; live &= live - 1 {
			enlist(r.Slot(bits.TrailingZeros8(live)))
		}
	}
	slices.Reverse(inner)
	f.refitAll(leaves, true)
	f.refitAll(inner, false)
	buffers.leaves, buffers.inner = leaves, inner
}
