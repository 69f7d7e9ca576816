// Package block is the storage of every index: eight-lane blocks in a pointer-free slab.
package block

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/query"
)

// Lanes is the number of boxes in a block.
const Lanes = 8

// Ref names a block: its index times eight, plus flags. Block 0 is never referred to by a lane,
// so the zero Ref means none.
type Ref uint32

// The flags of a Ref.
const (
	Leaf   Ref = 1 // the block's lanes are items, not blocks
	Inside Ref = 2 // in a walk's queue only: everything below matches
	Flags  Ref = Lanes - 1
)

// Index returns the block's position in its slab.
func (r Ref) Index() uint32 { return uint32(r) / Lanes }

// IsLeaf reports whether the block holds items.
func (r Ref) IsLeaf() bool { return r&Leaf != 0 }

// Addr returns the address of one of the block's lanes.
func (r Ref) Addr(lane int) Addr { return Addr(r&^Flags) | Addr(lane) }

// Addr is the address of a lane: its block's index times eight, plus the lane.
type Addr uint32

// Index returns the position of the address's block in its slab.
func (s Addr) Index() uint32 { return uint32(s) / Lanes }

// Lane returns the address's lane.
func (s Addr) Lane() int { return int(s % Lanes) }

// Inner returns the Ref of the address's block, which the caller knows not to be a leaf.
func (s Addr) Inner() Ref { return Ref(s) &^ Flags }

// Leaf returns the Ref of the address's block, which the caller knows to be a leaf.
func (s Addr) Leaf() Ref { return Ref(s)&^Flags | Leaf }

// Block is eight boxes as rows: the minima axis by axis, then the maxima. A lane holds an item and
// its id, or a box around a child block, its Ref and the union of its categories.
//
// An empty lane has category 0, which every query checks. Its box is inverted and infinite, so it adds
// nothing to a union. But its first minimum is NaN, which fails every comparison. So the lane does not
// overlap even an infinite box, and the pair kernel need not read categories.
type Block[T broadside.Float, V broadside.Vec[T]] struct {
	rows [2 * Lanes]V // only the size is right: Go cannot spell [2*len(V)][Lanes]T
	Refs [Lanes]uint32
	Cats [Lanes]uint32
}

// Row returns row r, which must be under twice the dimension.
func (b *Block[T, V]) Row(r int) *[Lanes]T {
	return (*[Lanes]T)(unsafe.Add(unsafe.Pointer(&b.rows), r*int(unsafe.Sizeof([Lanes]T{}))))
}

// Box reads the box in a lane. It writes through a pointer because reading back a copy that was
// stored piece by piece stalls the CPU.
func (b *Block[T, V]) Box(lane int, to *broadside.Box[T, V]) {
	dims, lane := len(to.Min), lane&(Lanes-1)
	to.Min[0], to.Max[0] = b.Row(0)[lane], b.Row(dims)[lane]
	to.Min[1], to.Max[1] = b.Row(1)[lane], b.Row(dims + 1)[lane]
	if dims == 3 {
		to.Min[dims-1], to.Max[dims-1] = b.Row(2)[lane], b.Row(5)[lane]
	}
}

// SetBox writes the box in a lane.
func (b *Block[T, V]) SetBox(lane int, box *broadside.Box[T, V]) {
	dims, lane := len(box.Min), lane&(Lanes-1)
	b.Row(0)[lane], b.Row(dims)[lane] = box.Min[0], box.Max[0]
	b.Row(1)[lane], b.Row(dims + 1)[lane] = box.Min[1], box.Max[1]
	if dims == 3 {
		b.Row(2)[lane], b.Row(5)[lane] = box.Min[dims-1], box.Max[dims-1]
	}
}

// Extend makes the box in a lane take in another, and reports whether it had to grow.
func (b *Block[T, V]) Extend(lane int, box *broadside.Box[T, V]) bool {
	dims, z, lane := len(box.Min), len(box.Min)-1, lane&(Lanes-1)
	x0, y0, z0 := &b.Row(0)[lane], &b.Row(1)[lane], &b.Row(z)[lane]
	x1, y1, z1 := &b.Row(dims)[lane], &b.Row(dims + 1)[lane], &b.Row(dims + z)[lane]
	// One branch mispredicts less often than one for each face.
	beyond := query.Bit(box.Min[0] < *x0) | query.Bit(box.Min[1] < *y0) | query.Bit(box.Max[0] > *x1) | query.Bit(box.Max[1] > *y1)
	if dims == 3 {
		beyond |= query.Bit(box.Min[z] < *z0) | query.Bit(box.Max[z] > *z1)
	}
	if beyond == 0 {
		return false
	}
	*x0, *y0, *x1, *y1 = min(*x0, box.Min[0]), min(*y0, box.Min[1]), max(*x1, box.Max[0]), max(*y1, box.Max[1])
	if dims == 3 {
		*z0, *z1 = min(*z0, box.Min[z]), max(*z1, box.Max[z])
	}
	return true
}

// Take moves some lanes of from to the same ones of b, and empties the others of b.
func (b *Block[T, V]) Take(from *Block[T, V], lanes uint8) {
	*b = *from
	for rest := lanes; rest != 0; rest &= rest - 1 {
		from.ClearLane(bits.TrailingZeros8(rest))
	}
	for rest := ^lanes; rest != 0; rest &= rest - 1 {
		b.ClearLane(bits.TrailingZeros8(rest))
	}
}

// Gather sets each lane to boxes[sources[lane]-1]. A lane whose source is 0 keeps its box.
func (b *Block[T, V]) Gather(boxes []broadside.Box[T, V], sources *[Lanes]uint32) {
	dims := len(b.rows[0])
	x0, y0, z0, x1, y1, z1 := b.Row(0), b.Row(1), b.Row(dims-1), b.Row(dims), b.Row(dims+1), b.Row(2*dims-1)
	for lane, source := range sources {
		if at := uint(source) - 1; at < uint(len(boxes)) {
			box := &boxes[at]
			x0[lane], y0[lane], x1[lane], y1[lane] = box.Min[0], box.Min[1], box.Max[0], box.Max[1]
			if dims == 3 {
				z0[lane], z1[lane] = box.Min[dims-1], box.Max[dims-1]
			}
		}
	}
}

// SetItem writes an item to a lane of a leaf.
func (b *Block[T, V]) SetItem(lane int, item *broadside.Item[T, V]) {
	b.Refs[lane], b.Cats[lane] = uint32(item.ID), item.Category
	b.SetBox(lane, &item.Box)
}

// GatherItems makes b a leaf of the items at some positions.
func (b *Block[T, V]) GatherItems(items []broadside.Item[T, V], positions *[Lanes]uint32) {
	dims := len(b.rows[0])
	x0, y0, z0, x1, y1, z1 := b.Row(0), b.Row(1), b.Row(dims-1), b.Row(dims), b.Row(dims+1), b.Row(2*dims-1)
	for lane, at := range positions {
		item := &items[at]
		b.Refs[lane], b.Cats[lane] = uint32(item.ID), item.Category
		x0[lane], y0[lane], x1[lane], y1[lane] = item.Box.Min[0], item.Box.Min[1], item.Box.Max[0], item.Box.Max[1]
		if dims == 3 {
			z0[lane], z1[lane] = item.Box.Min[dims-1], item.Box.Max[dims-1]
		}
	}
}

// Items reads the items in some lanes of a leaf, one for each element of to.
func (b *Block[T, V]) Items(lanes uint8, to []broadside.Item[T, V]) {
	dims := len(b.rows[0])
	x0, y0, z0, x1, y1, z1 := b.Row(0), b.Row(1), b.Row(dims-1), b.Row(dims), b.Row(dims+1), b.Row(2*dims-1)
	for i := range to {
		item, lane := &to[i], bits.TrailingZeros32(uint32(lanes))%Lanes
		lanes &= lanes - 1
		item.ID, item.Category = int32(b.Refs[lane]), b.Cats[lane]
		item.Box.Min[0], item.Box.Min[1], item.Box.Max[0], item.Box.Max[1] = x0[lane], y0[lane], x1[lane], y1[lane]
		if dims == 3 {
			item.Box.Min[dims-1], item.Box.Max[dims-1] = z0[lane], z1[lane]
		}
	}
}

// Child returns the block in a lane of an inner block, or 0.
func (b *Block[T, V]) Child(lane int) Ref { return Ref(b.Refs[lane]) }

// Categories returns the union of the lanes' categories.
func (b *Block[T, V]) Categories() uint32 {
	c := &b.Cats
	return c[0] | c[1] | c[2] | c[3] | c[4] | c[5] | c[6] | c[7]
}

// ClearLane empties a lane.
func (b *Block[T, V]) ClearLane(lane int) {
	dims, inf := len(b.rows[0]), query.Inf[T]()
	for k := range dims {
		b.Row(k)[lane], b.Row(dims + k)[lane] = inf, -inf
	}
	b.Row(0)[lane] = T(math.NaN())
	b.Refs[lane], b.Cats[lane] = 0, 0
}

// Clear empties every lane.
func (b *Block[T, V]) Clear() {
	for lane := range Lanes {
		b.ClearLane(lane)
	}
}

// Storable is Box.Err() == nil, without the message.
func Storable[T broadside.Float, V broadside.Vec[T]](b *broadside.Box[T, V]) bool {
	// A difference is NaN if a face is, or if both lie at the same infinity.
	z := len(b.Min) - 1
	return b.Max[0]-b.Min[0] >= 0 && b.Max[1]-b.Min[1] >= 0 && b.Max[z]-b.Min[z] >= 0
}
