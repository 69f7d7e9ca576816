package fallback

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/kernel"
	"github.com/broadside/broadside/internal/query"
)

// Walk walks a tree for one query.
func Walk[T broadside.Float, V broadside.Vec[T]](s *kernel.Walk, blocks []block.Block[T, V], q *query.Params[T, V]) {
	for more(&s.Queue) && step(walker{Walk: s}, blocks, q) {
		s.Head++
	}
}

// Batch walks a tree for the members of qs in the queue.
func Batch[T broadside.Float, V broadside.Vec[T]](s *kernel.Walk, blocks []block.Block[T, V], qs []query.Params[T, V]) {
	for more(&s.Queue) {
		member := s.Entries[kernel.Partner+s.Head]
		if !step(walker{s, true, member}, blocks, &qs[member]) {
			return
		}
		s.Head++
	}
}

// more reports whether the queue has an entry, and starts a new level if this one is used up.
func more(q *kernel.Queue) bool {
	if q.Head == q.End {
		q.End = q.Tail
	}
	return q.Head < q.Tail
}

type walker struct {
	*kernel.Walk
	batch  bool
	member uint32
}

func (w walker) enqueue(ref block.Ref) {
	w.Entries[w.Tail] = uint32(ref)
	if w.batch {
		w.Entries[kernel.Partner+w.Tail] = w.member
	}
	w.Tail++
}

func (w walker) output(value uint32) {
	if w.batch {
		w.Out[2*w.N], w.Out[2*w.N+1] = w.member, value
	} else {
		w.Out[w.N] = value
	}
	w.N++
}

// step handles the first entry of the queue, or returns false if there is no room to.
func step[T broadside.Float, V broadside.Vec[T]](w walker, blocks []block.Block[T, V], q *query.Params[T, V]) bool {
	ref := block.Ref(w.Entries[w.Head])
	// A leaf waits for the blocks before it, unless it is only counted.
	open := ref.IsLeaf() && (w.Tail == w.End || w.Mode&kernel.Count != 0)
	switch {
	case w.N >= w.Want, !open && w.Tail >= w.Limit:
		return false
	case ref.IsLeaf() && !open:
		w.enqueue(ref)
		return true
	}
	b := &blocks[ref.Index()]
	pass, inside, mask := uint(1<<lanes-1), uint(1<<lanes-1), broadside.All
	if ref&block.Inside == 0 {
		pass, inside, mask = passing(q, b, new([lanes]T)), 0, q.Mask
		if !open && w.Mode&kernel.Whole != 0 && q.Kind != query.Slab {
			inside = whole(q, b)
		}
	}
	for ; pass != 0; pass &= pass - 1 {
		lane := bits.TrailingZeros(pass) % lanes
		switch value := b.Refs[lane]; {
		case b.Cats[lane]&mask == 0:
		case open:
			if int32(value) != q.Skip {
				w.found(value, ref.Slot(lane))
			}
		case inside>>lane&1 == 0:
			w.enqueue(block.Ref(value))
		case w.Mode&kernel.Count != 0 && q.Skip < 0: // a subtree's size would count a skipped item
			w.output(value)
		default:
			w.enqueue(block.Ref(value) | block.Inside)
		}
	}
	return true
}

func (w walker) found(id uint32, slot block.Slot) {
	switch {
	case w.Mode&kernel.Count != 0:
		w.Counts[w.member]++
	case w.Mode&kernel.Slots != 0:
		w.output(uint32(slot))
	default:
		w.output(id)
	}
}
