package fallback

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// Walk walks a tree for one query.
func Walk[T broadside.Float, V broadside.Vec[T]](s *abi.Walk, blocks []block.Block[T, V], q *query.Params[T, V]) {
	for more(&s.Queue) && step(walker{Walk: s}, blocks, q) {
		s.Head++
	}
}

// walker is a walk, and in a batch the member whose entry is first.
type walker struct {
	*abi.Walk
	batch  bool
	member uint32
}

// pack copies the values that pass to the start of dst, and returns their number. It may write a
// whole row, and in return has no branch that could be mispredicted.
func pack(dst []uint32, values *[lanes]uint32, pass uint) int {
	row := (*[lanes]uint32)(dst)
	n := uint(0)
	row[n%lanes] = values[0]
	n += pass & 1
	row[n%lanes] = values[1]
	n += pass >> 1 & 1
	row[n%lanes] = values[2]
	n += pass >> 2 & 1
	row[n%lanes] = values[3]
	n += pass >> 3 & 1
	row[n%lanes] = values[4]
	n += pass >> 4 & 1
	row[n%lanes] = values[5]
	n += pass >> 5 & 1
	row[n%lanes] = values[6]
	n += pass >> 6 & 1
	row[n%lanes] = values[7]
	n += pass >> 7 & 1
	return int(n)
}

func (w walker) enqueue(refs *[lanes]uint32, pass uint) {
	if w.batch {
		m := w.member
		*(*[lanes]uint32)(w.Entries[abi.Partner+w.Tail:]) = [lanes]uint32{m, m, m, m, m, m, m, m}
	}
	w.Tail += pack(w.Entries[w.Tail:], refs, pass)
}

func (w walker) output(values *[lanes]uint32, pass uint) {
	if !w.batch || w.Mode&abi.Grouped != 0 {
		w.added(pack(w.Out[w.N:], values, pass))
		return
	}
	for ; pass != 0; pass &= pass - 1 {
		w.Out[2*w.N] = w.member
		w.Out[2*w.N+1] = values[bits.TrailingZeros(pass)%lanes]
		w.N++
	}
}

// added counts n more outputs that have no member beside them.
func (w walker) added(n int) {
	w.N += n
	if w.batch {
		w.Counts[w.member] += n
	}
}

// measure opens a leaf in mode Distances.
func measure[T broadside.Float, V broadside.Vec[T]](w walker, leaf block.Ref, b *block.Block[T, V], q *query.Params[T, V]) {
	var dist [lanes]T
	pass := passing(q, b, &dist) & sharing(&b.Cats, q.Mask)
	out := (*[lanes]abi.Neighbor[T])(abi.Outputs[abi.Neighbor[T]](w.Out)[w.N:])
	n := uint(0)
	for lane, id := range &b.Refs {
		value := id
		if w.Mode&abi.Addrs != 0 {
			value = uint32(leaf.Addr(lane))
		}
		out[n%lanes] = abi.Neighbor[T]{ID: int32(value), Dist: dist[lane]}
		n += pass >> lane & bit(int32(id) != q.Skip)
	}
	w.added(int(n))
}

// step handles the first entry of the queue, or returns false if there is no room to.
func step[T broadside.Float, V broadside.Vec[T]](w walker, blocks []block.Block[T, V], q *query.Params[T, V]) bool {
	ref := block.Ref(w.Entries[w.Head])
	// A leaf waits for the blocks before it, unless it is only counted.
	open := ref.IsLeaf() && (w.Tail == w.End || w.Mode&abi.Count != 0)
	switch {
	case w.N >= w.Want, !open && w.Tail >= w.Limit:
		return false
	case ref.IsLeaf() && !open:
		w.enqueue(&[lanes]uint32{uint32(ref)}, 1)
		return true
	}
	b := &blocks[ref.Index()]
	if open && w.Mode&abi.Distances != 0 {
		measure(w, ref, b, q)
		return true
	}
	var pass, inside uint
	switch dims := len(q.A); {
	case ref&block.Inside != 0:
		pass = sharing(&b.Cats, broadside.All)
		inside = pass
	case q.Shape == query.Box && q.Mask == broadside.All: // no box meets an empty lane
		pass = meeting(b.Row(0), b.Row(dims), q.A[0], q.B[0]) & meeting(b.Row(1), b.Row(dims+1), q.A[1], q.B[1])
		if z := dims - 1; z == 2 {
			pass &= meeting(b.Row(z), b.Row(dims+z), q.A[z], q.B[z])
		}
	default:
		pass = passing(q, b, new([lanes]T)) & sharing(&b.Cats, q.Mask)
	}
	if inside == 0 && !open && w.Mode&abi.Whole != 0 && q.Shape != query.Slab {
		inside = pass & whole(q, b)
	}
	switch {
	case open && q.Skip < 0 && w.Mode&(abi.Count|abi.Addrs) == 0:
		w.output(&b.Refs, pass)
	case open:
		w.found(ref, &b.Refs, pass, q.Skip)
	case inside == 0:
		w.enqueue(&b.Refs, pass)
	case w.Mode&abi.Count != 0 && q.Skip < 0: // a subtree's size would count a skipped item
		w.output(&b.Refs, inside)
		w.enqueue(&b.Refs, pass&^inside)
	default:
		refs := b.Refs
		for lane := range refs {
			refs[lane] |= uint32(inside>>lane&1) * uint32(block.Inside)
		}
		w.enqueue(&refs, pass)
	}
	return true
}

// found reports the items of a leaf that pass, except one.
func (w walker) found(leaf block.Ref, ids *[lanes]uint32, pass uint, skip int32) {
	var addrs [lanes]uint32
	for lane, id := range ids {
		addrs[lane] = uint32(leaf.Addr(lane))
		pass &^= bit(int32(id) == skip) << lane
	}
	switch {
	case w.Mode&abi.Count != 0:
		w.Counts[w.member] += bits.OnesCount(pass)
	case w.Mode&abi.Addrs != 0:
		w.output(&addrs, pass)
	default:
		w.output(ids, pass)
	}
}
