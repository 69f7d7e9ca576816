package forest

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
)

// Changed reports whether there is anything to publish.
func (f *Forest[T, V]) Changed() bool { return f.journal == nil || len(f.journal.changed) > 0 }

// Publish returns a copy of the tree that never changes. It is copy-on-write: it shares with the
// copy before it all but the changed blocks and the paths to them, which go at the end of a slab.
// When the slab is full, about half of it is garbage, and the whole tree moves to a new one.
func (f *Forest[T, V]) Publish() *block.Tree[T, V] {
	if f.journal == nil || f.journal.shrunk {
		return f.Republish()
	}
	j := f.journal
	for k := 0; k < len(j.changed); k++ {
		if i := j.changed[k]; int(i) < len(f.meta) && f.meta[i].role != free {
			f.record(f.meta[i].parent.Index())
		}
	}
	if room := cap(j.public.Blocks) - len(j.public.Blocks); room < len(j.changed) {
		return f.Republish()
	}
	return f.publish(f.copyChanged(Top))
}

// Republish is Publish into a new slab, for the first time or after CopyFrom.
func (f *Forest[T, V]) Republish() *block.Tree[T, V] {
	if f.journal == nil || f.journal.shrunk {
		f.journal = new(journal[T, V])
	}
	j := f.journal
	room := 2*f.BlockCount() + min(publicFloor, 4*f.BlockCount()) + 1
	f.record(uint32(len(f.Blocks) - 1)) // sizes the journal
	// Block 0 stays unused, so that no child's Ref is 0.
	j.public = block.Tree[T, V]{Blocks: block.Grow[T, V](nil, room)[:1], Sizes: make([]int32, 1, room), LeastIDs: make([]uint32, 1, room)}
	// Breadth first, which puts the upper levels side by side.
	for queue := []block.Ref{f.copyOne(Top)}; len(queue) > 0; queue = queue[1:] {
		b := j.public.Block(queue[0])
		for lane := range block.Lanes {
			child := b.Child(lane)
			if child == 0 {
				continue
			}
			b.Refs[lane] = uint32(f.copyOne(child))
			if !child.IsLeaf() {
				queue = append(queue, b.Child(lane))
			}
		}
	}
	return f.publish(j.copies[0])
}

// copyOne appends a block to the public slab. The lanes of the copy still name the originals.
func (f *Forest[T, V]) copyOne(r block.Ref) block.Ref {
	p := &f.journal.public
	copied := block.Ref(len(p.Blocks)*block.Lanes) | r&block.Leaf
	p.Blocks = append(p.Blocks, f.Blocks[r.Index():r.Index()+1]...)
	p.Sizes = append(p.Sizes, f.Sizes[r.Index()])
	p.LeastIDs = append(p.LeastIDs, f.LeastIDs[r.Index()])
	f.journal.copies[r.Index()] = copied
	return copied
}

// copyChanged returns the copy of a block, and makes a new one if the block has changed.
func (f *Forest[T, V]) copyChanged(r block.Ref) block.Ref {
	j := f.journal
	if !j.dirty[r.Index()] {
		return j.copies[r.Index()]
	}
	copied := f.copyOne(r)
	if r.IsLeaf() {
		return copied
	}
	for lane := range block.Lanes {
		if child := f.Block(r).Child(lane); child != 0 {
			j.public.Block(copied).Refs[lane] = uint32(f.copyChanged(child))
		}
	}
	return copied
}

func (f *Forest[T, V]) publish(top block.Ref) *block.Tree[T, V] {
	version := f.journal.public
	version.Root = top
	version.Len = f.Len
	if f.Root != Top {
		version.Root = f.journal.copies[f.Root.Index()]
	}
	f.journal.forget()
	return &version
}

// ValidateCopy checks that the last published copy is the tree.
func (f *Forest[T, V]) ValidateCopy(public *block.Tree[T, V]) error {
	if f.Len > 0 && (public.Len != f.Len || !f.sameAs(f.Root, public, public.Root)) {
		return Corrupt("the published copy differs", 0)
	}
	return nil
}

func (f *Forest[T, V]) sameAs(r block.Ref, public *block.Tree[T, V], copied block.Ref) bool {
	same := r.IsLeaf() == copied.IsLeaf() && f.Sizes[r.Index()] == public.Sizes[copied.Index()]
	same = same && f.LeastIDs[r.Index()] == public.LeastIDs[copied.Index()]
	var a, b broadside.Item[T, V]
	for lane := 0; same && lane < block.Lanes; lane++ {
		f.Item(r.Addr(lane), &a)
		public.Item(copied.Addr(lane), &b)
		switch {
		case a.Category == 0 || r.IsLeaf():
			same = a == b || a.Category|b.Category == 0
		default:
			same = a.Box == b.Box && a.Category == b.Category && f.sameAs(block.Ref(a.ID), public, block.Ref(b.ID))
		}
	}
	return same
}
